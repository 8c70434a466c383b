"""Queries the hardware and the operating system, without starting Taichi."""

import contextlib
import ctypes
import functools
import gc
import os
import platform
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tirt.base.errors import InputError


@functools.cache
def _cuda_driver() -> ctypes.CDLL | None:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    return None if driver.cuInit(0) else driver


@functools.cache
def cuda_device() -> str | None:
    """The name of the first NVIDIA GPU, if its driver answers."""
    driver, name = _cuda_driver(), ctypes.create_string_buffer(256)
    return name.value.decode() if driver and not driver.cuDeviceGetName(name, len(name), 0) else None


@functools.cache
def cuda_processors() -> int:
    """The number of streaming multiprocessors on the first NVIDIA GPU."""
    count = ctypes.c_int()
    _call_cuda("cuDeviceGetAttribute", ctypes.byref(count), 16, 0)
    return count.value


def missing_cuda_link() -> str | None:
    """Advice for the user if libcuda.so is missing. Taichi needs that name, which WSL and some containers lack."""
    if sys.platform == "linux":
        try:
            ctypes.CDLL("libcuda.so")
        except OSError:
            return (
                "Taichi needs libcuda.so, and there is only libcuda.so.1: link one to the other in a folder "
                "on LD_LIBRARY_PATH, or on WSL add /usr/lib/wsl/lib to that"
            )
    return None


def free_on_cuda() -> int:
    """The free GPU memory, in bytes."""
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    _call_cuda("cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
    return free.value


def wake_cuda(backend: str) -> None:
    """Creates the CUDA context on a background thread, so that it overlaps with importing Taichi."""
    if backend.lower() in ("auto", "cuda"):
        threading.Thread(target=_cuda_context).start()


def wait_for_cuda() -> None:
    _call_cuda("cuCtxSynchronize")


def copy_from_cuda(to_address: int, from_address: int, size: int) -> None:
    _call_cuda("cuMemcpyDtoH_v2", *map(ctypes.c_uint64, (to_address, from_address, size)))


@contextlib.contextmanager
def pinned(array: Any) -> Iterator[None]:
    """Page-locks a NumPy array, so GPU copies to it are four times as fast. If the driver declines, they still work."""
    address = ctypes.c_uint64(array.ctypes.data)
    with contextlib.ExitStack() as undo:
        with contextlib.suppress(RuntimeError):
            _call_cuda("cuMemHostRegister_v2", address, ctypes.c_uint64(array.nbytes), 0)
            undo.callback(_call_cuda, "cuMemHostUnregister", address)
        yield


@functools.cache
def _cuda_context() -> ctypes.c_void_p:
    """The GPU's primary context, which Taichi uses too."""
    context = ctypes.c_void_p()
    if driver := _cuda_driver():
        driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    return context


def _call_cuda(function: str, *arguments: object) -> None:
    driver = _cuda_driver()
    assert driver
    if error := driver.cuCtxSetCurrent(_cuda_context()) or getattr(driver, function)(*arguments):
        raise RuntimeError(f"CUDA error {error} in {function}")


def cpu_cores() -> int:
    """The cores that this process may use, which under a batch system are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def cpu_device() -> str:
    return f"{platform.machine()}, {cpu_cores()} cores"


def check_display(instead: str) -> None:
    """Raises InputError if there is no display for a window. `instead` tells the user what to do then."""
    if sys.platform == "linux":
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        if not (display := x11.XOpenDisplay(None)):
            raise InputError("display", f"there is none to open a window on; {instead}")
        x11.XCloseDisplay(ctypes.c_void_p(display))


def cache_folder() -> Path:
    """Where compiled kernels are kept."""
    if chosen := os.environ.get("XDG_CACHE_HOME"):
        return Path(chosen, "tirt")
    import platformdirs

    return platformdirs.user_cache_path("tirt", appauthor=False)


def path_for_taichi(path: str) -> str:
    """The path in ASCII on Windows, where Taichi crashes on others: its 8.3 short name, or OSError if it has none."""
    if sys.platform == "win32" and not path.isascii():
        short = ctypes.create_unicode_buffer(2**15)
        if not ctypes.windll.kernel32.GetShortPathNameW(path, short, len(short)) or not short.value.isascii():
            raise OSError(f"{path} has no name in ASCII")
        return short.value
    return path


def plain_temporary_folder() -> str | None:
    """A temporary folder whose path Taichi accepts. On Windows the usual one contains the user's name."""
    try:
        return path_for_taichi(tempfile.gettempdir())
    except OSError:
        return os.environ.get("PUBLIC")


@contextlib.contextmanager
def environment(**variables: str | None) -> Iterator[None]:
    """Sets environment variables, or with None removes them, for the length of a block."""

    def apply(values: dict[str, str | None]) -> None:
        for name, value in values.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value

    before = {name: os.environ.get(name) for name in variables}
    apply(variables)
    try:
        yield
    finally:
        apply(before)


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses the garbage collector, which would search for cycles again and again as millions of objects are made."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
