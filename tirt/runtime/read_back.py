"""Gets a kernel's output into a NumPy array."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from tirt.base import machine
from tirt.base.arrays import Array
from tirt.runtime import backend, internals
from tirt.runtime.prelude import ti

SMALLEST_CAPACITY = 3 * 2**20
HELPERS, BYTES_A_HELPER = 4, 2**22


@contextlib.contextmanager
def blank(shape: tuple[int, ...]) -> Iterator[Callable[[], Array]]:
    """Gives a function that returns a new array of floats, for `filling`.

    The first touch of fresh memory takes as long as a short render on a GPU, so other threads see to it meanwhile.
    """
    floats = np.empty(shape, np.float32)
    if backend.name() != "cuda" or floats.nbytes < 2**18:
        yield lambda: floats
        return
    helpers, pinning = _helpers(), contextlib.ExitStack()
    first, *others = np.array_split(floats.reshape(-1), min(floats.nbytes // BYTES_A_HELPER + 1, HELPERS))
    touched = [helpers.submit(_touch, part) for part in others]

    def prepare() -> Array:
        _touch(first)
        wait(touched)
        pinning.enter_context(machine.pinned(floats))
        return floats

    prepared = helpers.submit(prepare)
    try:
        yield prepared.result
    finally:
        wait([prepared])
        pinning.close()


def _touch(floats: Array) -> None:
    floats[::1024] = 0  # once in each page


@backend.once_per_runtime
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(HELPERS)


@contextlib.contextmanager
def filling(floats: Array) -> Iterator[Any]:
    """A flat array for a kernel to write, whose start ends up in `floats`.

    Given `floats` itself, Taichi would first copy it to the GPU, which doubles the time.
    """
    if backend.name() != "cuda":
        yield floats.reshape(-1)
        return
    buffer = _buffer(backend.capacity_for(_buffer, floats.size, SMALLEST_CAPACITY))
    yield buffer
    backend.wait()
    machine.copy_from_cuda(floats.ctypes.data, internals.address_of(buffer), floats.nbytes)


@backend.once_per_runtime
def _buffer(capacity: int) -> Any:
    return ti.ndarray(ti.f32, capacity)
