"""Opens files to read, and writes files so that they are whole or untouched."""

import contextlib
import io
import itertools
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from tirt.host.errors import InputError, unknown


@contextlib.contextmanager
def reading(path: Path, hint: Callable[[], str] = str) -> Iterator[io.BufferedReader]:
    """`hint` gives a clause to add if there is no such file."""
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise InputError(path, f"no such file{hint()}") from None
    except OSError as error:
        raise InputError(path, f"cannot read it: {error.strerror or error}") from None


def version(path: str) -> tuple[int, ...]:
    """Changes whenever the file does, for a cache's key."""
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_ctime_ns


def checked_target(path: str | os.PathLike[str], extensions: Sequence[str]) -> Path:
    """The path of a file that has one of these extensions, and that `replacing` will be able to write."""
    target = Path(os.path.expanduser(path))
    if not target.suffix:
        raise InputError(path, f"add an extension, such as {extensions[0]}")
    if target.suffix.lower() not in extensions:
        raise InputError(path, unknown("extension", target.suffix, extensions))
    with _staged(target):
        return target


def free_name(path: Path, stem: str) -> Path:
    """`path` if nothing has that name, and else the first free one of `stem` and a number."""
    others = (path.with_stem(f"{stem}{number}") for number in itertools.count(1))
    return next(name for name in itertools.chain([path], others) if not os.path.lexists(name))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` once it is complete."""
    with _staged(path) as (staged, target):
        with staged.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, staged)
        staged.replace(target)


def remove_leftovers(path: Path) -> None:
    """Of a process that was killed while it replaced this file."""
    target = Path(os.path.realpath(path))
    for folder in target.parent.glob(f"{_staging_prefix(target)}*"):
        shutil.rmtree(folder, ignore_errors=True)


def _staging_prefix(target: Path) -> str:
    return f".tirt-{zlib.crc32(os.fsencode(target.name)):08x}-"  # the name itself may be too long


@contextlib.contextmanager
def _staged(path: Path) -> Iterator[tuple[Path, Path]]:
    """An empty file on the same disk as `path`, and the file that `path` really names."""
    try:
        target = Path(os.path.realpath(path))
        if not target.parent.is_dir():
            raise InputError(path, f"cannot write it: there is no folder {path.parent}")
        if target.exists() and not target.is_file():
            raise InputError(path, "cannot write it: that is a folder or a device, not a file")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(path, "cannot write it: the file is read-only")
        with tempfile.TemporaryDirectory(prefix=_staging_prefix(target), dir=target.parent) as folder:
            staged = Path(folder, target.name)
            staged.touch()
            yield staged, target
    except OSError as error:
        raise InputError(path, f"cannot write it: {error.strerror or error}") from error
