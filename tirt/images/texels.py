"""Finds and reads the images that textures name."""

import contextlib
import functools
import os
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePath

import numpy as np

from tirt.base import files, limits
from tirt.base.arrays import Array
from tirt.base.errors import BACKSLASH_HINT, InputError, RenderWarning, did_you_mean, folded
from tirt.images import reading
from tirt.images.pixels import Opened, Pixels
from tirt.images.sizes import bands

CHANNEL_BITS, WHITE = 10, 4 * 255  # an 8-bit value stays exact


def found(written: str, folder: Path, place: str) -> str:
    """The absolute path. One typed on another system may differ in its slashes, its letter case or its accents."""
    path = folder.absolute() / os.path.expanduser(written)
    if not os.path.exists(path):
        path = folder.absolute()
        for part in PurePath(os.path.expanduser(written).replace("\\", "/")).parts:
            names = [] if os.path.exists(path / part) else _names_in(path)
            alike = [name for name in names if folded(name) == folded(part)]
            path /= alike[0] if len(alike) == 1 else part
    if not os.path.isfile(path):
        hint = did_you_mean(path.name, _names_in(path.parent)) if written.isprintable() else f"; {BACKSLASH_HINT}"
        raise InputError(place, f"there is no image file {path}{hint}")
    return os.path.realpath(path)


def _names_in(folder: Path) -> list[str]:
    with contextlib.suppress(OSError, ValueError):
        return os.listdir(folder)
    return []


def texel_count(path: str, place: str) -> int:
    """From the file's header alone."""
    with _opened(path, place) as image:
        return image.width * image.height


def read_texels(path: str) -> Array:
    """The image as a viewer shows it, laid over white, top row first.

    Floats stay linear, as (height, width, 3). Levels become words of red, green and blue, each from 0 to `WHITE`.
    """
    return _read_texels(path, *files.version(path))


@functools.lru_cache(4)
def _read_texels(path: str, *version: int) -> Array:
    with _opened(path, "texture") as image:
        pixels = image.load()
        return _words(pixels, pixels.maxval) if pixels.maxval else _floats(pixels, path)


def _words(pixels: Pixels, maxval: int) -> Array:
    words = np.empty(pixels.values.shape[:2], np.uint32)
    for rows in bands(*pixels.values.shape[:2]):
        levels: Array = pixels.values[rows] * np.float32(WHITE / maxval)
        if pixels.alpha is not None:
            levels = WHITE - (WHITE - levels) * (pixels.alpha[rows, :, None] / np.float32(maxval))
        red, green, blue = np.moveaxis((levels + 0.5).astype(np.uint32), -1, 0)
        words[rows] = red | green << CHANNEL_BITS | blue << 2 * CHANNEL_BITS
    return words


@np.errstate(over="ignore", invalid="ignore")
def _floats(pixels: Pixels, path: str) -> Array:
    colours = pixels.values.astype(np.float32)
    if pixels.alpha is not None:
        colours += 1 - pixels.alpha.clip(0, 1)[..., None]
    if (unusable := ~((colours >= 0) & (colours <= limits.MAX_RADIANCE))).any():
        colours[unusable] = 0
        message = f"{path}: {unusable.any(axis=-1).sum():,} pixels have a negative or infinite value or NaN, taken as 0"
        warnings.warn(message, RenderWarning, stacklevel=2)
    return colours


@contextlib.contextmanager
def _opened(path: str, place: str) -> Iterator[Opened]:
    try:
        with reading.opened(Path(path)) as image:
            if image.width * image.height > limits.MAX_TEXELS:
                raise InputError(path, f"is past the limit of {limits.MAX_TEXELS:,} pixels")
            yield image
    except InputError as error:
        raise InputError(place, f"{error.place}: {error.cause}") from None
