"""What is known of a render besides its pixels."""

from dataclasses import dataclass, field

import msgspec
import numpy as np

from tirt.base.arrays import Array
from tirt.base.errors import quoted
from tirt.rendering.options import Options
from tirt.rendering.rare_light import RareLight

METHOD = ("sampler", "integrator")


@dataclass(frozen=True)
class Identity:
    """Tells whether two renders show the same scene."""

    name: str = field(compare=False)
    digest: str
    code: str = ""  # the digest of a user's own kinds in it


@dataclass(frozen=True)
class Position:
    """How far a render has come. It sweeps the image, so the first pixels may be ahead of the others."""

    spp: int = 0
    pixels_ahead: int = 0
    spp_ahead: int = 0

    def samples(self, pixels: int) -> int:
        return self.spp * pixels + (self.spp_ahead - self.spp) * self.pixels_ahead

    def by_pixel(self, pixels: int) -> Array:
        return np.repeat(
            np.array([self.spp_ahead, self.spp], np.int32), [self.pixels_ahead, pixels - self.pixels_ahead]
        )


class RenderRecord(msgspec.Struct):
    """The attribute `tirt` of an .exr file's header, as JSON."""

    format: int
    version: str
    scene: Identity
    options: Options
    seeds: tuple[int, ...]
    position: Position
    seconds: float
    backend: str
    non_finite: int
    finished: bool
    time_left: float | None
    rare_light: RareLight = RareLight()


def difference(render: RenderRecord, scene: Identity, options: Options, *more: str) -> str | None:
    """What keeps a render's samples from joining those of this scene: its size, its depth, or `more` options."""
    if render.scene.digest != scene.digest:
        changed = render.scene.name == scene.name
        return "another version of the scene" if changed else f"another scene, {quoted(render.scene.name)}"
    if render.scene.code != scene.code:
        return "other code in the classes of the scene's own kinds"
    for name in ("size", "max_depth", *more):
        if (its := getattr(render.options, name)) != (wanted := getattr(options, name)):
            return f"{name.replace('_', ' ')} {its}, not {wanted}"
        if name in METHOD and getattr(render.options, f"{name}_code") != getattr(options, f"{name}_code"):
            return f"other code in the class of its {name}, {its}"
    return None
