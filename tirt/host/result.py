"""What a render returns."""

import os
from dataclasses import dataclass, field

from tirt.host import images
from tirt.host.geometry import Array
from tirt.host.options import Options


@dataclass(frozen=True, eq=False)
class Result:
    mean: Array = field(repr=False)
    """Linear radiance, float32 (height, width, 3), top row first. NaN in a pixel that has no sample."""
    spp: int
    """The samples taken in every pixel."""
    seconds: float
    """Render time, without start-up, compilation and read-back."""
    backend: str
    non_finite: int
    """How many samples were NaN or infinite. They are left out of the mean."""
    options: Options

    def save(self, path: str | os.PathLike[str], gamma: str | float | None = None) -> None:
        """Writes a .png, .jpg, .ppm or .npy file atomically. `gamma` is "srgb" or a number."""
        images.save(self.mean, path, gamma)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a render. `result` holds the samples taken until then."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result
