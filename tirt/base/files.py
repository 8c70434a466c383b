"""Reads files with clear errors, and writes them atomically so that a failure loses no work."""

import contextlib
import io
import itertools
import os
import shutil
import sys
import tempfile
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from tirt.base.errors import InputError, RenderWarning, unknown

type PathName = str | os.PathLike[str]


class TargetIsInput(InputError):
    """The file to write is one that the same command reads."""


class CannotReplace(InputError):
    """The new file was written, but could not be renamed over the old one."""


@contextlib.contextmanager
def reading(path: Path, hint: Callable[[], str] = str) -> Iterator[io.BufferedReader]:
    """Opens a file to read, turning OSError into InputError. `hint()` is appended to "no such file"."""
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise InputError(path, f"no such file{hint()}") from None
    except OSError as error:
        raise InputError(path, f"cannot read it: {error.strerror or error}") from None


def version(path: str) -> tuple[int, ...]:
    """A cache key that changes whenever the file does."""
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns  # Windows's ctime is the creation time


def checked_target(path: PathName, extensions: Sequence[str], inputs: Iterable[PathName]) -> Path:
    """Checks an output path: it must have one of `extensions`, be writable, and be none of `inputs`."""
    target = Path(os.path.expanduser(path))
    if not target.suffix:
        raise InputError(path, f"add an extension, such as {extensions[0]}")
    if target.suffix.lower() not in extensions:
        raise InputError(path, unknown("extension", target.suffix, extensions))
    with _writing(target) as real:
        _check_replaceable(real)
        with tempfile.TemporaryDirectory(prefix=_temp_prefix(real), dir=real.parent) as folder:
            Path(folder, real.name).touch()  # the file system may reject the name
    if target.exists() and any(os.path.exists(each) and target.samefile(each) for each in inputs):
        raise TargetIsInput(path, "is one of the files that are read, so it is not replaced; choose another name")
    return target


def free_name(path: Path, stem: str) -> Path:
    """An unused file name: `path` if it is free, or else `stem` followed by the lowest free number."""
    others = (path.with_stem(f"{stem}{number}") for number in itertools.count(1))
    return next(name for name in itertools.chain([path], others) if not os.path.lexists(name))


def write(path: Path, fill: Callable[[BinaryIO], object], or_beside: bool = True) -> Path:
    """Writes a file atomically: `fill` writes a temporary file, which then replaces `path`. Returns the final path.

    Windows cannot replace a file that a viewer holds open. With `or_beside`, the new file then gets another name.
    """
    with _writing(path) as real, contextlib.ExitStack() as cleanup:
        staged = real.with_name(f"{_temp_prefix(real)}{os.urandom(4).hex()}.part")
        cleanup.callback(staged.unlink, missing_ok=True)
        with staged.open("xb") as file:
            if real.is_file():
                _copy_permissions(real, staged)
            fill(file)
            file.flush()
            os.fsync(file.fileno())
        try:
            _check_replaceable(real)
            staged.replace(real)
        except OSError as error:
            cause = f"cannot replace it ({error.strerror or error})"
            if not or_beside:
                raise CannotReplace(path, cause) from error
            beside = free_name(path.with_stem(f"{path.stem[:60]}.new"), f"{path.stem[:60]}.new-")
            shutil.move(staged, beside)
            warnings.warn(f"{path}: {cause}, so the new file is {beside}", RenderWarning, stacklevel=2)
            return beside
    return path


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Locks a file against other processes and threads. The system releases the lock if this process is killed."""
    import filelock

    with _writing(path) as real:
        lock = filelock.FileLock(real.with_name(f"{_temp_prefix(real)}lock"), blocking=False, is_singleton=True)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(path, "another render is writing it; wait for that, or choose another name") from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with contextlib.suppress(OSError):
                os.unlink(lock.lock_file)
        lock.release()


def remove_leftovers(path: Path) -> None:
    """Deletes the temporary files left by a process that was killed while it wrote `path`."""
    real = Path(os.path.realpath(path))
    for leftover in real.parent.glob(f"{_temp_prefix(real)}*.part"):
        with contextlib.suppress(OSError):
            leftover.unlink()


def _temp_prefix(real: Path) -> str:
    return f".tirt-{zlib.crc32(os.fsencode(real.name.casefold())):08x}-"  # a hash, as the name may be too long


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[Path]:
    """Yields `path` with its links resolved, and turns an OSError in the block into an InputError."""
    try:
        real = Path(os.path.realpath(path))
        if not real.parent.is_dir():
            raise InputError(path, f"cannot write it: there is no folder {path.parent}")
        yield real
    except OSError as error:
        raise InputError(path, f"cannot write it: {error.strerror or error}") from error


def _check_replaceable(real: Path) -> None:
    if real.exists() and not real.is_file():
        raise OSError("that is a folder or a device, not a file")
    if real.exists() and not os.access(real, os.W_OK):
        raise OSError("the file is read-only")


def _copy_permissions(old: Path, new: Path) -> None:
    """Copies owner and mode, before private data is written. Only root may change owners; some disks lack modes."""
    if sys.platform != "win32":
        status = old.stat()
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with contextlib.suppress(OSError):
                os.chown(new, *owner)
        with contextlib.suppress(OSError):
            shutil.copystat(old, new)  # including access control lists
