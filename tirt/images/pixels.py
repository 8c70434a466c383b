"""What the reader of any format gives."""

from collections.abc import Callable
from dataclasses import dataclass

from tirt.base.arrays import Array


@dataclass(frozen=True, eq=False)
class Pixels:
    """An image the way up that a viewer shows it, top row first."""

    values: Array  # (height, width, 3): linear floats with sRGB's primaries, or levels from 0 to `maxval`
    maxval: int | None = None
    alpha: Array | None = None  # (height, width), on the same scale. Floats are multiplied by it already
    gamma: str | float = "srgb"  # that the format's levels usually have
    jpeg_step: float = 0  # how coarsely JPEG rounded the mean of a block, in levels
    jpeg_smoothing: float = 0  # the variance that it may have removed, over the variance that is left
    oddity: str | None = None  # what a viewer would pass over, but the file's author should know


@dataclass(frozen=True)
class Opened:
    """A file whose header has been read, so that a huge one can be refused in time."""

    width: int
    height: int
    load: Callable[[], Pixels]


def at_pixel(name: str, index: int, width: int) -> str:
    """The place of a value, counted as in a flat RGB array."""
    y, x = divmod(int(index) // 3, width)
    return f"{name}: pixel ({x}, {y})"
