"""A whole `Result` in an .exr file. docs/long-renders.md states the format; every released one must open."""

import json
import os
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

import tirt
from tirt.base.arrays import Array
from tirt.base.errors import InputError
from tirt.description.digest import Identity
from tirt.images import exr
from tirt.images.sizes import bands
from tirt.rendering.options import Options
from tirt.rendering.rare_light import RareLight
from tirt.rendering.result import Bookmark, Position, Result

FORMAT = 1
MEAN, STDERR = ["R", "G", "B"], ["stderr.R", "stderr.G", "stderr.B"]
SAMPLES = "samples.count"
SPREAD = ["variance.R", "variance.G", "variance.B", "mean.R", "mean.G", "mean.B", "taken"]
SPREADS = [f"resume.{batches}.{member}" for batches in ("small", "large") for member in SPREAD]


class NewerFormatError(InputError):
    """A render by a later tirt, which may hold anything."""


class Record(msgspec.Struct):
    """The header's attribute `tirt`, as JSON."""

    format: int
    version: str
    scene: Identity
    options: Options
    seeds: tuple[int, ...]
    position: Position
    seconds: float
    backend: str
    non_finite: int
    finished: bool
    time_left: float | None
    rare_light: RareLight = RareLight()


def write_render(result: Result, file: BinaryIO) -> None:
    bookmark = result.bookmark
    facts = {name: getattr(result, name) for name in Record.__struct_fields__ if hasattr(result, name)}
    record = Record(FORMAT, tirt.__version__, **facts, time_left=bookmark.time_left if bookmark else None)
    channels = _planes(MEAN, result.mean) | _planes(STDERR, result.stderr)
    channels[SAMPLES] = result.samples.astype(np.uint32, order="C")
    if bookmark:
        channels |= _planes(SPREADS, bookmark.spreads)
    text = json.dumps(msgspec.to_builtins(record))
    exr.write(file, {"tirt": text, "tirt.checksum": _checksum(text, channels)}, channels)


def load_render(path: str | os.PathLike[str]) -> Result:
    """The render in an .exr file that tirt wrote."""
    path = Path(os.path.expanduser(path))
    read_record(path)  # before the pixels, which may be many
    return _result_from(path, *exr.read(path))


def read_record(path: Path) -> Record:
    return _record(path, exr.read_header(path))


def _result_from(path: Path, header: dict[str, Any], channels: dict[str, Array]) -> Result:
    record = _record(path, header)
    if header.get("tirt.checksum") != _checksum(header["tirt"], channels):
        raise InputError(path, "is damaged, or another program changed it: its checksum is wrong")
    bookmark = None
    if SPREADS[0] in channels:
        spreads = _stacked(SPREADS, channels)
        bookmark = Bookmark(record.position, record.time_left, spreads.reshape(*spreads.shape[:2], 2, len(SPREAD)))
    arrays = _stacked(MEAN, channels), _stacked(STDERR, channels), channels[SAMPLES].view(np.int32)
    facts = {name: getattr(record, name) for name in Record.__struct_fields__ if name in Result.__dataclass_fields__}
    return Result(*arrays, record.position.spp, **facts, bookmark=bookmark, path=path)


def _record(path: Path, header: dict[str, Any]) -> Record:
    if "tirt" not in header:
        raise InputError(path, "was not written by tirt, so it holds no errors or sample counts")
    try:
        data = json.loads(header["tirt"])
        if (found := data["format"]) <= FORMAT:
            return msgspec.convert(data, Record)
    except (ValueError, TypeError, KeyError, RecursionError, msgspec.ValidationError):
        raise InputError(path, "is damaged: its record of the render cannot be read") from None
    raise NewerFormatError(path, f"has format {found}, and this tirt knows up to {FORMAT}; upgrade tirt")


def _planes(names: list[str], pixels: Array) -> dict[str, Array]:
    pixels = pixels.reshape(*pixels.shape[:2], -1)
    planes = np.empty((len(names), *pixels.shape[:2]), pixels.dtype)
    for rows in bands(*pixels.shape[:2]):  # or each channel would be a pass over all the memory
        planes[:, rows] = np.moveaxis(pixels[rows], -1, 0)
    return dict(zip(names, planes, strict=True))


def _stacked(names: list[str], channels: dict[str, Array]) -> Array:
    return np.stack([channels.pop(name) for name in names], axis=-1)


def _checksum(text: str, channels: dict[str, Array]) -> str:
    checksum = zlib.crc32(text.encode())
    for name in sorted(channels):
        checksum = zlib.crc32(channels[name].data, zlib.crc32(name.encode(), checksum))
    return f"{checksum:08x}"
