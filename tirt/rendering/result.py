"""What a render returns."""

import functools
import io
import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import tirt
from tirt.base.arrays import Array
from tirt.images import relmse, writing
from tirt.rendering import render_files, saving
from tirt.rendering.options import Options
from tirt.rendering.rare_light import RareLight
from tirt.rendering.records import Identity, Position, RenderRecord


@dataclass(frozen=True, eq=False)
class Bookmark:
    """What lets a render that stopped short of its spp go on as if it had not."""

    position: Position
    time_left: float | None
    spreads: Array = field(repr=False)  # (height, width, 2, 7): the members of the film's two `Spread`s


@dataclass(frozen=True, eq=False)
class Result:
    mean: Array = field(repr=False)
    """Linear radiance, float32 (height, width, 3), top row first. NaN in a pixel that has no sample."""
    stderr: Array = field(repr=False)
    """The standard error of `mean`. NaN where it cannot be known, as from one sample."""
    samples: Array = field(repr=False)
    """(height, width): how many samples are in each pixel's mean."""
    spp: int
    """The samples taken in every pixel."""
    seconds: float
    """Render time, without start-up, compilation and read-back."""
    backend: str
    non_finite: int
    """How many samples were NaN or infinite. They are left out of the mean."""
    options: Options
    scene: Identity
    seeds: tuple[int, ...]
    """More than one after a merge."""
    finished: bool = True
    bookmark: Bookmark | None = field(default=None, repr=False)
    rare_light: RareLight = field(default_factory=RareLight)
    """The brightest light that the samples may have missed."""
    path: Path | None = None
    """The file that it was written to, by `out`, or read from."""

    @functools.cached_property
    def relative_error(self) -> float:
        """The RMS of stderr / √(value² + 0.01), which is the square root of relMSE. NaN if it cannot be known."""
        return relmse.relative_error(self.mean, self.stderr)

    @functools.cached_property
    def error_bound(self) -> float:
        """The relative error, with what `rare_light` may add to it. This is what `target_error` waits for."""
        return math.hypot(self.relative_error, self.rare_light.hidden_error(self.mean, self.spp))

    @property
    def position(self) -> Position:
        return self.bookmark.position if self.bookmark else Position(self.spp)

    def options_to_resume(self) -> Options:
        time_left = self.bookmark.time_left if self.bookmark and not self.finished else 0
        return self.options if self.options.time is None else replace(self.options, time=time_left)

    def satisfies(self, options: Options) -> bool:
        """Whether it is finished, and a render with these options would add nothing."""
        precise = self.error_bound <= options.target_error if options.target_error else False
        return self.finished and (self.spp >= options.spp or options.time == 0 or precise)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """`np.asarray(result)` is `result.mean`."""
        return self.mean.astype(dtype or self.mean.dtype, copy=bool(copy))

    def _repr_png_(self) -> bytes:
        """How Jupyter shows it."""
        file = io.BytesIO()
        writing.write_pixels(writing.to_bytes(self.mean), file, ".png")
        return file.getvalue()

    def save(self, path: str | os.PathLike[str], gamma: str | float | None = None) -> Path:
        """Writes a .png, .jpg, .ppm, .exr or .npy file atomically. `gamma` is "srgb" or a number.

        Returns the path, which is another if the file there could not be replaced.
        """
        return self.write(writing.checked_output(path, gamma, ()), gamma)

    def write(self, path: Path, gamma: str | float | None = None, or_beside: bool = True) -> Path:
        """As `save`, to a path that is checked already."""
        if not writing.is_exr(path):
            return writing.save(self.mean, path, gamma)
        arrays = self.mean, self.stderr, self.samples, self.bookmark.spreads if self.bookmark else None
        return saving.save_render(render_files.Stored(self.record, *arrays), path, or_beside)

    @property
    def record(self) -> RenderRecord:
        facts = {name: getattr(self, name) for name in RenderRecord.__struct_fields__ if hasattr(self, name)}
        time_left = self.bookmark.time_left if self.bookmark else None
        return RenderRecord(render_files.FORMAT, tirt.__version__, **facts, time_left=time_left)


def load_render(path: str | os.PathLike[str]) -> Result:
    """The render in an .exr file that tirt wrote."""
    record, mean, stderr, samples, spreads = render_files.read_render(path := Path(os.path.expanduser(path)))
    bookmark = None if spreads is None else Bookmark(record.position, record.time_left, spreads)
    facts = {name: getattr(record, name) for name in record.__struct_fields__ if name in Result.__dataclass_fields__}
    return Result(mean, stderr, samples, record.position.spp, **facts, bookmark=bookmark, path=path)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a render. `result` holds the samples taken until then; with `out`, so does the file `path`."""

    def __init__(self, result: Result, path: Path | None = None) -> None:
        super().__init__(result, path)
        self.result, self.path = result, path
