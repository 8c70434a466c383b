"""An image to compare, from a file, an array or a `Result`."""

import contextlib
import functools
import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from tirt.base import limits
from tirt.base.arrays import Array
from tirt.base.errors import InputError, quoted, unknown
from tirt.images import reading, writing
from tirt.images.npy import open_array
from tirt.images.pixels import Opened, at_pixel
from tirt.rendering.rare_light import RareLight
from tirt.rendering.result import Result, load_render

UNCLIPPED = 0.9  # brightness is compared in pixels below this

type ImageSource = str | os.PathLike[str] | Result | Array
type Encoding = tuple[str | float, ...]  # the gammas that were applied, each "srgb" or a number


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    values: Array  # (height, width, 3): linear floats, or levels from 0 to `maxval`
    maxval: int | None = None
    encoding: Encoding = ()
    jpeg_step: float = 0  # `Pixels` explains this and `jpeg_smoothing`
    jpeg_smoothing: float = 0
    stderr: Array | None = None
    by_tirt: bool = False
    rare_light: RareLight = field(default_factory=RareLight)
    spp: int = 1
    factor: float = 1

    @property
    def size(self) -> tuple[int, int]:
        return self.values.shape[1], self.values.shape[0]

    def viewed(self, *index: slice) -> Self:
        return replace(self, values=self.values[index], stderr=None if self.stderr is None else self.stderr[index])

    def thinning(self, most_pixels: int) -> tuple[slice, slice]:
        """Slices that subsample the rows and columns evenly, to about `most_pixels` at most."""
        every = slice(None, None, math.ceil(math.sqrt(math.prod(self.size) / most_pixels)))
        return every, every

    def linear(self) -> Array:
        if self.maxval:
            return np.asarray(self.factor * _levels(self.maxval, self.encoding)[0].take(self.values))
        return self.factor * _decoded(self.values.astype(float), self.encoding)

    def rounding(self) -> Array:
        """A bound on each value's mean quantisation error, under any rounding convention, dithered or not."""
        assert self.maxval
        _, between_conventions, level = _levels(self.maxval, self.encoding)
        undithered = self.values == np.roll(self.values, 1, axis=1)
        return np.asarray(
            between_conventions.take(self.values) + level.take(self.values) * (undithered / 2 + self.jpeg_step)
        )


def _decoded(values: Array, encoding: Encoding) -> Array:
    for gamma in encoding:
        values = writing.from_srgb(values.clip(0)) if gamma == "srgb" else values.clip(0) ** float(gamma)
    return values


@functools.cache
def _levels(maxval: int, encoding: Encoding) -> tuple[Array, Array, Array]:
    """Tables by level: its linear value, how far rounding conventions disagree on that, and the step to the next."""
    levels = np.arange(maxval + 1.0)
    middles = [levels / maxval, (levels + 0.5) / (maxval + 1), (levels + 0.5) / maxval]  # round, the book's, floor
    low, high = _decoded(np.min(middles, axis=0), encoding), _decoded(np.max(middles, axis=0), encoding)
    value = np.append((low + high)[:-1] / 2, 1)
    return value, (high - low) / 2, np.gradient(value)


def load_picture(source: ImageSource | None, role: str) -> Picture:
    if isinstance(source, Result):
        return _from_result(source, role)
    if isinstance(source, np.ndarray):
        return _picture_of(open_array(source, role), role)
    if not isinstance(source, str | os.PathLike):
        raise InputError(role, f"must be a path, a Result or a NumPy array, not {quoted(source)}")
    path = Path(os.path.expanduser(source))
    name, extension = str(path), path.suffix.lower()
    if extension in ("", ".toml"):
        raise InputError(path, "is not the name of an image; a scene goes after --scene")
    if extension not in writing.EXTENSIONS:
        raise InputError(path, unknown("extension", path.suffix, writing.EXTENSIONS))
    if extension == ".exr":
        result = None
        with contextlib.suppress(InputError):  # another program's, or edited by one: then only its colours count
            result = load_render(path)
        if result:
            return _from_result(result, name)
    with reading.opened(path) as image:
        return _picture_of(image, name)


def _from_result(result: Result, name: str) -> Picture:
    stderr = result.stderr if np.isfinite(result.stderr).all() else None
    picture = _picture_of(open_array(result.mean, name), name)
    return replace(picture, stderr=stderr, by_tirt=True, rare_light=result.rare_light, spp=max(result.spp, 1))


def _picture_of(image: Opened, name: str) -> Picture:
    """Loads an image, and refuses any flaw in it, as that may be the very bug that its author is looking for."""
    if cause := limits.image_too_large(image.width, image.height):
        raise InputError(name, cause)
    pixels = image.load()
    if pixels.oddity:
        raise InputError(name, pixels.oddity)
    if pixels.maxval:
        return Picture(name, pixels.values, pixels.maxval, (pixels.gamma,), pixels.jpeg_step, pixels.jpeg_smoothing)
    values = pixels.values
    if not (usable := np.abs(values) <= min(np.finfo(values.dtype).max, np.finfo(np.float32).max)).all():
        first, others = int(usable.argmin()), int((~usable).any(axis=-1).sum()) - 1
        value = values[np.unravel_index(first, values.shape)]
        more = f", and {others:,} more are not finite" if others else ""
        raise InputError(at_pixel(name, first, values.shape[1]), f"is {'NaN' if np.isnan(value) else value}{more}")
    return Picture(name, values)
