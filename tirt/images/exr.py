"""Reads and writes OpenEXR files as a header and named channels."""

import contextlib
import io
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import OpenEXR

from tirt.base import files, limits, machine
from tirt.base.arrays import Array
from tirt.base.errors import InputError

DAMAGE = (RuntimeError, ValueError, IndexError, KeyError)
_in_use = threading.Lock()


def write(file: BinaryIO, attributes: dict[str, str], channels: dict[str, Array]) -> None:
    header = {"compression": OpenEXR.RLE_COMPRESSION, **attributes}  # ZIP takes four times as long, and saves 6%
    with _in_use, _threads():
        OpenEXR.File(header, dict(channels)).write(file)


def read_header(path: Path) -> dict[str, Any]:
    """The header of the file's first part (an EXR file may hold several images, called parts)."""
    with files.reading(path) as file:
        return dict(parts(file, str(path), header_only=True)[0].header)


def read(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """The first part's header and channels, read together because a running render may replace its checkpoint."""
    read_header(path)  # refuses a huge image
    with files.reading(path) as file:
        part = parts(file, str(path))[0]
    return dict(part.header), {name: channel.pixels for name, channel in part.channels.items()}


def parts(file: BinaryIO, name: str, header_only: bool = False, threads: bool = True) -> list[Any]:
    found: list[Any] = []
    file.seek(0)
    with _in_use, _threads(threads and not header_only), _silence(), contextlib.suppress(*DAMAGE):
        read = OpenEXR.File(file, separate_channels=True, header_only=header_only).parts
        found = read if all(channel.name for part in read for channel in part.header["channels"]) else []
    if not found:
        raise InputError(name, "is damaged or cut short, or is no OpenEXR file")
    for width, height in (size_of(part.header["dataWindow"]) for part in found):
        if width * height > limits.MAX_TEXELS:
            raise InputError(name, f"{width} x {height} is past the limit of {limits.MAX_TEXELS:,} pixels")
    return list(found)


def size_of(window: Any) -> tuple[int, int]:
    (left, top), (right, bottom) = (map(int, corner) for corner in window)
    return right - left + 1, bottom - top + 1


def is_deep(header: dict[str, Any]) -> bool:
    return header["type"] in (OpenEXR.deepscanline, OpenEXR.deeptile)


@contextlib.contextmanager
def _threads(are_needed: bool = True) -> Iterator[None]:
    """Runs OpenEXR's thread pool for this block only: a forked child would hang on a pool inherited from its parent."""
    before = OpenEXR.global_thread_count()
    OpenEXR.set_global_thread_count(machine.cpu_cores() if are_needed else 0)
    try:
        yield
    finally:
        OpenEXR.set_global_thread_count(before)


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    """Mutes stdout and stderr, because OpenEXR prints a line for every damaged row and has no switch for that."""
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(io.StringIO()):
        before = {stream: os.dup(stream) for stream in (1, 2)}
        try:
            for stream in before:
                os.dup2(nowhere.fileno(), stream)
            yield
        finally:
            for stream, copy in before.items():
                os.dup2(copy, stream)
                os.close(copy)
