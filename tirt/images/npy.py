"""NumPy's arrays and files, as images."""

import io
import math
import warnings
from tokenize import TokenError
from typing import Any

import numpy as np

from tirt.base.arrays import Array
from tirt.base.errors import InputError
from tirt.images.pixels import Opened, Pixels, at_pixel


def open_array(values: Array, name: str) -> Opened:
    _check_layout(values.shape, values.dtype, name)
    colours = values[..., :3] if values.ndim == 3 else np.broadcast_to(values[..., None], (*values.shape, 3))
    maxval = int(np.iinfo(values.dtype).max) if values.dtype.kind == "u" else None
    alpha = values[..., 3] if values.shape[2:] == (4,) else None
    return Opened(values.shape[1], values.shape[0], lambda: Pixels(colours, maxval, alpha))


def open_npy(file: io.BufferedReader, name: str) -> Opened:
    """Unlike `np.load`, this tells the size before it reads, and says where a short file ends."""
    try:
        with warnings.catch_warnings(action="ignore"):
            is_first_version = np.lib.format.read_magic(file) == (1, 0)
            read_header = (
                np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
            )
            shape, is_by_columns, kind = read_header(file)
    except (ValueError, SyntaxError, TokenError, TypeError):
        raise InputError(name, "is damaged, or is no NumPy file") from None
    _check_layout(shape, kind, name)
    height, width = shape[:2]

    def load() -> Pixels:
        values = np.fromfile(file, kind, math.prod(shape))
        if len(values) < math.prod(shape):
            place = name if is_by_columns else at_pixel(name, 3 * (len(values) // math.prod(shape[2:])), width)
            raise InputError(place, f"the file ends here, short of {width} x {height} pixels")
        return open_array(values.reshape(shape, order="F" if is_by_columns else "C"), name).load()

    return Opened(width, height, load)


def _check_layout(shape: tuple[int, ...], kind: np.dtype[Any], name: str) -> None:
    if len(shape) < 2 or shape[2:] not in ((), (3,), (4,)) or min(shape) < 1:
        raise InputError(name, f"must have the shape (height, width, 3), not {shape}")
    if not (kind.kind == "f" or (kind.kind == "u" and kind.itemsize <= 2)):
        raise InputError(name, f"must hold linear floats, or levels as uint8 or uint16, not {kind}")
