"""Finds and reads the images that textures name."""

import contextlib
import functools
import os
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from tirt.host import files, limits
from tirt.host.arrays import Array
from tirt.host.errors import InputError, did_you_mean, folded

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "TGA")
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
        raise InputError(place, f"there is no image file {path}{did_you_mean(path.name, _names_in(path.parent))}")
    return os.path.realpath(path)


def _names_in(folder: Path) -> list[str]:
    with contextlib.suppress(OSError, ValueError):
        return os.listdir(folder)
    return []


def texel_count(path: str, place: str) -> int:
    """From the file's header alone."""
    with _opened(path, place) as image:
        return int(image.width * image.height)


def read_texels(path: str) -> Array:
    """The image as a viewer shows it, top row first. A word holds red, green and blue, each from 0 to `WHITE`."""
    return _read_texels(path, *files.version(path))


@functools.lru_cache(4)
def _read_texels(path: str, *version: int) -> Array:
    from PIL import Image, ImageOps

    with _opened(path, "texture") as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
            grey = np.asarray(image).clip(0, 65_535).astype(np.uint32)
            channels = iter([(grey * WHITE + 32_767) // 65_535] * 3)
        else:
            if image.has_transparency_data:
                image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            channels = (np.asarray(band, np.uint32) * (WHITE // 255) for band in image.convert("RGB").split())
        return np.asarray(sum(channel << CHANNEL_BITS * place for place, channel in enumerate(channels)), np.uint32)


@contextlib.contextmanager
def _opened(path: str, place: str) -> Iterator[Any]:
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > limits.MAX_TEXELS:
                raise Image.DecompressionBombError
            if image.mode == "F":
                raise ValueError("it holds floats, not 8 or 16 bits")
            yield image
    except Image.DecompressionBombError:
        raise InputError(place, f"{path} is past the limit of {limits.MAX_TEXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise InputError(place, f"{path} is damaged, or is none of {', '.join(FORMATS)}") from None
    except MemoryError:
        raise InputError(place, f"{path} is damaged, or too large for the memory that is left") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise InputError(place, f"cannot read {path}: {error}") from None
