"""OpenEXR files as a header and named channels."""

import contextlib
import io
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import OpenEXR

from tirt.host import files, limits, machine
from tirt.host.arrays import Array
from tirt.host.errors import InputError

_streams_in_use = threading.Lock()


def write(file: BinaryIO, attributes: dict[str, str], channels: dict[str, Array]) -> None:
    header = {"compression": OpenEXR.RLE_COMPRESSION, **attributes}  # ZIP takes four times as long, and saves 6%
    OpenEXR.set_global_thread_count(machine.cpu_cores())
    OpenEXR.File(header, dict(channels)).write(file)


def read_header(path: Path) -> dict[str, Any]:
    header = dict(_first_part(path, header_only=True).header)
    (left, top), (right, bottom) = (map(int, corner) for corner in header["dataWindow"])
    if cause := limits.image_too_large(right - left + 1, bottom - top + 1):
        raise InputError(path, cause)
    return header


def read(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """Both from one opening, because a running render may replace its checkpoint at any time."""
    read_header(path)  # refuses a huge image
    OpenEXR.set_global_thread_count(machine.cpu_cores())
    part = _first_part(path, header_only=False)
    return dict(part.header), {name: channel.pixels for name, channel in part.channels.items()}


def _first_part(path: Path, header_only: bool) -> Any:
    with files.reading(path) as file, _silence(), contextlib.suppress(RuntimeError, ValueError, IndexError):
        return OpenEXR.File(file, separate_channels=True, header_only=header_only).parts[0]
    raise InputError(path, "is damaged or cut short, or is no OpenEXR file")


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    """OpenEXR prints a line for every damaged row, and has no switch for that."""
    with _streams_in_use, open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(io.StringIO()):
        before = {stream: os.dup(stream) for stream in (1, 2)}
        try:
            for stream in before:
                os.dup2(nowhere.fileno(), stream)
            yield
        finally:
            for stream, copy in before.items():
                os.dup2(copy, stream)
                os.close(copy)
