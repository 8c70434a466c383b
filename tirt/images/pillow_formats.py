"""PNG, JPEG and the other formats that Pillow reads."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tirt.base import limits
from tirt.base.errors import InputError
from tirt.images.npy import open_array
from tirt.images.pixels import Opened, Pixels, at_pixel

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "TGA")
MOST_SMOOTHING = 4  # measured: noise on a red wall shows only faintly in the luma, which is what JPEG keeps
DAMAGE = (OSError, SyntaxError, ValueError, EOFError)


def open_with_pillow(file: io.BufferedReader, name: str) -> Opened:
    from PIL import Image

    with _errors_in_words(name):
        image = Image.open(file, formats=FORMATS)

    def load() -> Pixels:
        with _errors_in_words(name):
            return _loaded(image, file, name)

    return Opened(*image.size, load)


@contextlib.contextmanager
def _errors_in_words(name: str) -> Iterator[None]:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise InputError(name, f"is past the limit of {limits.MAX_TEXELS:,} pixels") from None
    except InputError:
        raise
    except DAMAGE:
        raise InputError(name, f"is damaged, or is none of {', '.join(FORMATS)}, EXR and NPY") from None


def _loaded(image: Any, file: io.BufferedReader, name: str) -> Pixels:
    from PIL import ImageOps

    losses, clear = _jpeg_losses(image) if image.format in ("JPEG", "MPO") else {}, image.info.get("transparency")
    if clear and image.format == "PNG" and image.tile and image.tile[0][3] == "RGB;16B":
        image.info["transparency"] = tuple(level >> 8 for level in clear)  # as Pillow does to the pixels
    _decode(image, file, name)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "F":
        return open_array(np.asarray(image), name).load()
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
        grey = np.asarray(image).clip(0, 65_535).astype(np.uint16)
        alpha = None if clear is None else (grey != clear) * np.uint16(65_535)
        return replace(open_array(grey, name).load(), alpha=alpha)
    values = np.asarray(image.convert("RGBA" if image.has_transparency_data else "RGB"))
    return replace(open_array(values, name).load(), **losses)


def _jpeg_losses(image: Any) -> dict[str, Any]:
    tables = np.array(list(image.quantization.values()))
    halves_colours = len({layer[1:3] for layer in image.layer}) > 1
    smoothing = MOST_SMOOTHING if halves_colours else min((tables.mean() / 25) ** 2, MOST_SMOOTHING)
    return {"jpeg_step": 1 + tables[:, 0].max() / 8, "jpeg_smoothing": smoothing}


def _decode(image: Any, file: io.BufferedReader, name: str) -> None:
    from PIL import Image, ImageFile

    try:
        image.load()
    except DAMAGE as error:
        # Finds the first bad row: with this flag, Pillow fills what it could not read with one colour.
        before, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, True
        try:
            rows = np.asarray(Image.open(file, formats=FORMATS).convert("RGB"))
        finally:
            ImageFile.LOAD_TRUNCATED_IMAGES = before
        reached = np.flatnonzero((rows != rows[-1, -1]).any(axis=(1, 2))).max(initial=0)
        place = at_pixel(name, 3 * image.width * reached, image.width)
        raise InputError(place, f"the file is cut short or damaged from about this row on: {error}") from None
