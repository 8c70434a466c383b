"""Writes linear images as PNG, JPEG, PPM and NPY."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tirt.base import files
from tirt.base.arrays import Array
from tirt.base.errors import OptionError, quoted
from tirt.images.sizes import bands

_JPEG = {"format": "JPEG", "quality": 95, "subsampling": 0}
# Noise hardly compresses, so a higher level would only cost time.
PILLOW_FORMATS: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG", "compress_level": 1},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
}
EXTENSIONS = (*PILLOW_FORMATS, ".ppm", ".exr", ".npy")
NO_SAMPLE_COLOUR = (255, 0, 255)
LOWEST_GAMMA, HIGHEST_GAMMA = 0.01, 100


def is_exr(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".exr"


def checked_output(path: files.PathName, gamma: str | float | None, inputs: Iterable[files.PathName]) -> Path:
    """Checks that `save` will accept this path and gamma, and returns the path."""
    target = files.checked_target(path, EXTENSIONS, inputs)
    _exponent(gamma, target.suffix.lower())
    return target


def optional_output(
    path: files.PathName | None, gamma: str | float | None, inputs: Iterable[files.PathName]
) -> Path | None:
    if path is None and gamma is not None:
        raise OptionError("gamma", "needs out, as a result is always linear; or pass it to result.save")
    return None if path is None else checked_output(path, gamma, inputs)


def save(linear: Array, path: files.PathName, gamma: str | float | None = None) -> Path:
    """Writes a linear image in the format of its extension. Returns the final path, as `files.write` does."""
    extension = Path(path).suffix.lower()

    def fill(file: BinaryIO) -> None:
        if extension == ".npy":
            np.save(file, linear)
        elif extension == ".ppm":
            _write_ppm(file, to_bytes(linear, _exponent(gamma, extension), like_the_book=True))
        else:
            write_pixels(to_bytes(linear, _exponent(gamma, extension)), file, extension)

    return files.write(Path(path), fill)


def write_pixels(pixels: Array, file: BinaryIO, extension: str) -> None:
    from PIL import Image

    Image.fromarray(pixels).save(file, **PILLOW_FORMATS[extension])


def checked_gamma(gamma: Any) -> str | float:
    if str(gamma).lower() == "srgb":
        return "srgb"
    if isinstance(gamma, str | bool) or not LOWEST_GAMMA <= gamma <= HIGHEST_GAMMA:
        cause = f"must be srgb or a number from {LOWEST_GAMMA} to {HIGHEST_GAMMA}, not {quoted(gamma)}"
        raise OptionError("gamma", cause)
    return float(gamma)


def from_srgb(encoded: Array) -> Array:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def _exponent(gamma: str | float | None, extension: str) -> float | None:
    """The power that encodes linear light, or None for the sRGB curve."""
    if gamma is None:
        return 0.5 if extension == ".ppm" else None
    exponent = None if (checked := checked_gamma(gamma)) == "srgb" else 1 / float(checked)
    if extension in (".exr", ".npy") and exponent != 1:
        raise OptionError("gamma", f"applies to 8-bit images; {extension} files are always linear")
    return exponent


def to_bytes(linear: Array, exponent: float | None = None, like_the_book: bool = False) -> Array:
    pixels = np.empty(linear.shape, np.uint8)
    for rows in bands(*linear.shape[:2]):
        x = np.fmin(np.fmax(linear[rows], 0), 1, dtype=float if like_the_book else None)
        encoded = (
            np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055) if exponent is None else x**exponent
        )
        pixels[rows] = 256 * np.minimum(encoded, 0.999) if like_the_book else 255 * encoded + 0.5
    pixels[np.isnan(linear[..., 0])] = NO_SAMPLE_COLOUR
    return pixels


def _write_ppm(file: BinaryIO, pixels: Array) -> None:
    """Writes a text (P3) PPM file, one pixel a line."""
    height, width, _ = pixels.shape
    file.write(f"P3\n{width} {height}\n255\n".encode())
    words = np.array([[f"{value}{end}" for end in "  \n"] for value in range(256)], "S4")
    for row in pixels:
        file.write(words[row, [0, 1, 2]].tobytes().replace(b"\0", b""))
