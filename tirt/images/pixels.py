"""The types that the readers of all image formats return."""

from collections.abc import Callable
from dataclasses import dataclass

from tirt.base.arrays import Array


@dataclass(frozen=True, eq=False)
class Pixels:
    """A decoded image, oriented as a viewer shows it, top row first."""

    values: Array  # (height, width, 3): linear floats with sRGB's primaries, or levels from 0 to `maxval`
    maxval: int | None = None
    alpha: Array | None = None  # (height, width), on the same scale. Float values are premultiplied by it
    gamma: str | float = "srgb"  # the usual encoding of this format's levels
    jpeg_step: float = 0  # how coarsely JPEG rounded the mean of a block, in levels
    jpeg_smoothing: float = 0  # the variance that JPEG may have removed, divided by the variance that is left
    oddity: str | None = None  # a flaw that viewers ignore, but that the file's author should know about


@dataclass(frozen=True)
class Opened:
    """An image whose size is known but whose pixels are not read yet, so that a huge one can be refused first."""

    width: int
    height: int
    load: Callable[[], Pixels]


def at_pixel(name: str, index: int, width: int) -> str:
    """ "name: pixel (x, y)" for an error message, given an index into the flattened RGB array."""
    y, x = divmod(int(index) // 3, width)
    return f"{name}: pixel ({x}, {y})"
