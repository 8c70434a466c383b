"""Gets a kernel's output into a NumPy array."""

import contextlib
from collections.abc import Iterator
from typing import Any

from tirt.device import backend
from tirt.device.prelude import ti
from tirt.host import limits, machine
from tirt.host.geometry import Array

SMALLEST_CAPACITY = 3 * 2**20


@contextlib.contextmanager
def filling(floats: Array) -> Iterator[Any]:
    """A flat array for a kernel to write, whose start ends up in `floats`.

    Given `floats` itself, Taichi would first copy it to the GPU, which doubles the time.
    """
    if backend.name() != "cuda":
        yield floats.reshape(-1)
        return
    buffer = _buffer(min(backend.capacity_for(floats.size, SMALLEST_CAPACITY), 6 * limits.MAX_PIXELS))
    yield buffer
    ti.sync()
    address = ti.lang.impl.get_runtime().prog.get_ndarray_data_ptr_as_int(buffer.arr)
    machine.copy_from_cuda(floats.ctypes.data, address, floats.nbytes)


@backend.once_per_runtime
def _buffer(capacity: int) -> Any:
    return ti.ndarray(ti.f32, capacity)
