"""Opens NumPy arrays and .npy files as images."""

import io
import warnings
from collections.abc import Callable
from dataclasses import replace
from tokenize import TokenError

import numpy as np

from tirt.base.arrays import Array
from tirt.base.errors import InputError
from tirt.images.pixels import Opened, Pixels

DAMAGE = (ValueError, SyntaxError, TokenError, TypeError, OverflowError)


def open_array(values: Array, name: str) -> Opened:
    shape, kind = values.shape, values.dtype
    if len(shape) < 2 or shape[2:] not in ((), (3,), (4,)) or min(shape) < 1:
        raise InputError(name, f"must have the shape (height, width, 3), not {shape}")
    if not (kind.kind == "f" or (kind.kind == "u" and kind.itemsize <= 2)):
        raise InputError(name, f"must hold linear floats, or levels as uint8 or uint16, not {kind}")
    colours = values[..., :3] if values.ndim == 3 else np.broadcast_to(values[..., None], (*shape, 3))
    maxval = int(np.iinfo(kind).max) if kind.kind == "u" else None
    alpha = values[..., 3] if shape[2:] == (4,) else None
    return Opened(shape[1], shape[0], lambda: Pixels(colours, maxval, alpha))


def open_npy(file: io.BufferedReader, name: str) -> Opened:
    """A memory map gives only the size. Reading pixels through it would crash if the file were being rewritten."""

    def opened(read: Callable[[], Array]) -> Opened:
        try:
            with warnings.catch_warnings(action="ignore"):
                values = read()
        except DAMAGE:
            raise InputError(name, "is damaged or cut short, or is no NumPy file of numbers") from None
        return open_array(values, name)

    mapped = opened(lambda: np.lib.format.open_memmap(name, mode="r"))
    return replace(mapped, load=lambda: opened(lambda: np.lib.format.read_array(file, allow_pickle=False)).load())
