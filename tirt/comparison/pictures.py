"""An image to compare, from a file, an array or a `Result`."""

import contextlib
import functools
import io
import math
import os
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from tokenize import TokenError
from typing import Any, Self, TypeAlias

import numpy as np

from tirt.comparison.ppm import at_pixel, read_ppm
from tirt.host import files, images, limits
from tirt.host.arrays import Array
from tirt.host.errors import InputError, quoted, unknown
from tirt.renders import exr, render_files
from tirt.renders.result import Result

ImageSource: TypeAlias = str | os.PathLike[str] | Result | Array
Encoding: TypeAlias = tuple[str | float, ...]  # the gammas that were applied, each "srgb" or a number

MOST_SMOOTHING = 4  # measured: noise on a red wall shows only faintly in the brightness, which is what JPEG keeps


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    values: Array  # (height, width, 3): linear floats, or levels from 0 to `maxval`
    maxval: int | None = None
    encoding: Encoding = ()
    jpeg_step: float = 0  # how coarsely JPEG rounded the mean of a block, in levels
    jpeg_smoothing: float = 0  # the variance that it may have removed, over the variance that is left
    stderr: Array | None = None
    by_tirt: bool = False
    factor: float = 1

    @property
    def size(self) -> tuple[int, int]:
        return self.values.shape[1], self.values.shape[0]

    def viewed(self, *index: slice) -> Self:
        return replace(self, values=self.values[index], stderr=None if self.stderr is None else self.stderr[index])

    def thinning(self, most_pixels: int) -> tuple[slice, slice]:
        """The rows and columns to keep, so that about that many pixels are left at most."""
        every = slice(None, None, math.ceil(math.sqrt(math.prod(self.size) / most_pixels)))
        return every, every

    def linear(self) -> Array:
        if self.maxval:
            return np.asarray(self.factor * _levels(self.maxval, self.encoding)[0].take(self.values))
        return self.factor * _decoded(self.values.astype(float), self.encoding)

    def rounding(self) -> Array:
        """How far rounding to levels may have moved each value, on average: by any convention, dithered or not."""
        assert self.maxval
        _, between_conventions, level = _levels(self.maxval, self.encoding)
        undithered = self.values == np.roll(self.values, 1, axis=1)
        return np.asarray(
            between_conventions.take(self.values) + level.take(self.values) * (undithered / 2 + self.jpeg_step)
        )


def _decoded(values: Array, encoding: Encoding) -> Array:
    for gamma in encoding:
        values = images.from_srgb(values.clip(0)) if gamma == "srgb" else values.clip(0) ** float(gamma)
    return values


@functools.cache
def _levels(maxval: int, encoding: Encoding) -> tuple[Array, Array, Array]:
    """Each level's linear value, how far conventions differ about that, and the distance to the next."""
    levels = np.arange(maxval + 1.0)
    middles = [levels / maxval, (levels + 0.5) / (maxval + 1), (levels + 0.5) / maxval]  # round, the book's, floor
    low, high = _decoded(np.min(middles, axis=0), encoding), _decoded(np.max(middles, axis=0), encoding)
    value = np.append((low + high)[:-1] / 2, 1)
    return value, (high - low) / 2, np.gradient(value)


def load_picture(source: ImageSource | None, role: str) -> Picture:
    if isinstance(source, Result):
        return _from_result(source, role)
    if isinstance(source, np.ndarray):
        return _from_array(source, role)
    if not isinstance(source, str | os.PathLike):
        raise InputError(role, f"must be a path, a Result or a NumPy array, not {quoted(source)}")
    path = Path(os.path.expanduser(source))
    name, extension = str(path), path.suffix.lower()
    if extension in ("", ".toml"):
        raise InputError(path, "is not the name of an image; a scene goes after --scene")
    if extension not in images.EXTENSIONS:
        raise InputError(path, unknown("extension", path.suffix, images.EXTENSIONS))
    if extension == ".exr":
        return _from_exr(path)
    with files.reading(path) as file:
        if os.fstat(file.fileno()).st_size > limits.MAX_IMAGE_FILE_BYTES:
            raise InputError(path, f"the file is past the limit of {limits.MAX_IMAGE_FILE_BYTES // 2**30} GiB")
        if not file.peek(1):
            raise InputError(path, "the file is empty")
        if extension == ".ppm":
            return Picture(name, *read_ppm(file.read(limits.MAX_IMAGE_FILE_BYTES), name), encoding=(2.0,))
        return _from_npy(file, name) if extension == ".npy" else _from_pillow(file, name)


def _from_result(result: Result, name: str) -> Picture:
    stderr = result.stderr if np.isfinite(result.stderr).all() else None
    return replace(_from_array(result.mean, name), stderr=stderr, by_tirt=True)


def _check_layout(shape: tuple[int, ...], kind: np.dtype[Any], name: str) -> None:
    if len(shape) < 2 or shape[2:] not in ((), (3,), (4,)) or min(shape) < 1:
        raise InputError(name, f"must have the shape (height, width, 3), not {shape}")
    if cause := limits.image_too_large(shape[1], shape[0]):
        raise InputError(name, cause)
    if not (kind.kind == "f" or (kind.kind == "u" and kind.itemsize <= 2)):
        raise InputError(name, f"must hold linear floats, or levels as uint8 or uint16, not {kind}")


def _from_array(values: Array, name: str) -> Picture:
    _check_layout(values.shape, values.dtype, name)
    values = values[..., :3] if values.ndim == 3 else values[..., None].repeat(3, axis=-1)
    if values.dtype.kind == "u":
        return Picture(name, values, int(np.iinfo(values.dtype).max), ("srgb",))
    if not (usable := np.abs(values) <= min(np.finfo(values.dtype).max, np.finfo(np.float32).max)).all():
        first, others = int(usable.argmin()), int((~usable).any(axis=-1).sum()) - 1
        value = values[np.unravel_index(first, values.shape)]
        cause = f"is {'NaN' if np.isnan(value) else value}" + (
            f", and {others:,} more are not finite" if others else ""
        )
        raise InputError(at_pixel(name, first, values.shape[1]), cause)
    return Picture(name, values)


def _from_npy(file: io.BufferedReader, name: str) -> Picture:
    """Unlike `np.load`, this refuses a huge image before reading it, and says where a short one ends."""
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
    values = np.fromfile(file, kind, math.prod(shape))
    if len(values) < math.prod(shape):
        place = at_pixel(name, 3 * (len(values) // math.prod(shape[2:])), shape[1])
        raise InputError(
            name if is_by_columns else place, f"the file ends here, short of {shape[1]} x {shape[0]} pixels"
        )
    return _from_array(values.reshape(shape, order="F" if is_by_columns else "C"), name)


def _from_exr(path: Path) -> Picture:
    header, channels = exr.read(path)
    result = None
    with contextlib.suppress(InputError):  # another program's, or edited by one: then its colours are all that count
        result = render_files.result_from(path, header, channels)
    if result:
        return _from_result(result, str(path))
    names = render_files.MEAN if "R" in channels else ["Y"] * 3
    if any(name not in channels or channels[name].shape != channels[names[0]].shape for name in names):
        raise InputError(path, f"has no channels R, G and B, but {quoted(sorted(channels))}")
    return _from_array(np.stack([channels[name] for name in names], axis=-1), str(path))


def _from_pillow(file: io.BufferedReader, name: str) -> Picture:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=("PNG", "JPEG")) as image:
            if cause := limits.image_too_large(*image.size):
                raise InputError(name, cause)
            losses = _jpeg_losses(image) if image.format in ("JPEG", "MPO") else {}
            _load(image, file, name)
            values = np.asarray(image, np.uint16) if image.mode.startswith("I") else np.asarray(image.convert("RGB"))
    except Image.DecompressionBombError:
        raise InputError(name, f"is past the limit of {limits.MAX_PIXELS:,} pixels") from None
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError):
        raise InputError(name, "is damaged, or is neither PNG nor JPEG") from None
    except MemoryError:  # as when a chunk claims to be gigabytes long
        raise InputError(name, "is damaged, or too large for the memory that is left") from None
    return replace(_from_array(values, name), **losses)


def _jpeg_losses(image: Any) -> dict[str, Any]:
    tables = np.array(list(image.quantization.values()))
    halves_colours = len({layer[1:3] for layer in image.layer}) > 1
    smoothing = MOST_SMOOTHING if halves_colours else min((tables.mean() / 25) ** 2, MOST_SMOOTHING)
    return {"jpeg_step": 1 + tables[:, 0].max() / 8, "jpeg_smoothing": smoothing}


def _load(image: Any, file: io.BufferedReader, name: str) -> None:
    from PIL import Image, ImageFile

    try:
        image.load()
    except (OSError, SyntaxError, ValueError) as error:
        # Told to go on, Pillow fills what it could not read with one colour.
        before, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, True
        try:
            rows = np.asarray(Image.open(file).convert("RGB"))
        finally:
            ImageFile.LOAD_TRUNCATED_IMAGES = before
        reached = np.flatnonzero((rows != rows[-1, -1]).any(axis=(1, 2))).max(initial=0)
        place = at_pixel(name, 3 * image.width * reached, image.width)
        raise InputError(place, f"the file is cut short or damaged from about this row on: {error}") from None
