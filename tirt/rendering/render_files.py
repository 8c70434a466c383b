"""A whole render in an .exr file. docs/long-renders.md states the format; every released one must open."""

import json
import zlib
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np

from tirt.base.arrays import Array
from tirt.base.errors import InputError
from tirt.images import exr
from tirt.images.sizes import bands
from tirt.rendering.records import RenderRecord

FORMAT = 1
MEAN, STDERR = ["R", "G", "B"], ["stderr.R", "stderr.G", "stderr.B"]
SAMPLES = "samples.count"
SPREAD = ["variance.R", "variance.G", "variance.B", "mean.R", "mean.G", "mean.B", "taken"]
SPREADS = [f"resume.{batches}.{member}" for batches in ("small", "large") for member in SPREAD]


class NewerFormatError(InputError):
    """A render by a later tirt, which may hold anything."""


class Stored(NamedTuple):
    """What a file holds. The arrays are a `Result`'s and its `Bookmark`'s."""

    record: RenderRecord
    mean: Array
    stderr: Array
    samples: Array
    spreads: Array | None


def write_render(render: Stored, file: BinaryIO) -> None:
    channels = _planes(MEAN, render.mean) | _planes(STDERR, render.stderr)
    channels[SAMPLES] = render.samples.astype(np.uint32, order="C")
    if render.spreads is not None:
        channels |= _planes(SPREADS, render.spreads)
    text = json.dumps(msgspec.to_builtins(render.record))
    exr.write(file, {"tirt": text, "tirt.checksum": _checksum(text, channels)}, channels)


def read_record(path: Path) -> RenderRecord:
    return _record(path, exr.read_header(path))


def read_render(path: Path) -> Stored:
    read_record(path)  # before the pixels, which may be many
    header, channels = exr.read(path)
    record = _record(path, header)
    if header.get("tirt.checksum") != _checksum(header["tirt"], channels):
        raise InputError(path, "is damaged, or another program changed it: its checksum is wrong")
    mean, stderr = _stacked(MEAN, channels), _stacked(STDERR, channels)
    spreads = _stacked(SPREADS, channels).reshape(*mean.shape[:2], 2, -1) if SPREADS[0] in channels else None
    return Stored(record, mean, stderr, channels[SAMPLES].view(np.int32), spreads)


def _record(path: Path, header: dict[str, Any]) -> RenderRecord:
    if "tirt" not in header:
        raise InputError(path, "was not written by tirt, so it holds no errors or sample counts")
    try:
        data = json.loads(header["tirt"])
        if (found := data["format"]) <= FORMAT:
            return msgspec.convert(data, RenderRecord)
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
