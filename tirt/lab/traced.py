"""Tells whether a `@ti.func` still computes what it did.

Taichi bakes the Python values that a function reads into each kernel. Left at that, a loop over a global `k`, or a
helper redefined in a notebook, would silently go on integrating the first function.
"""

from collections.abc import Callable, Hashable
from typing import Any

from tirt.runtime.prelude import Template, ti


def is_taichi_function(value: object) -> bool:
    return hasattr(value, "_is_taichi_function")


def traced(function: Callable[..., Any], length: int) -> Hashable:
    """A key that is the same for the same code. The function takes a vector of that length, or with 0 a number.

    Taichi traces it again, into a kernel that never runs, and looks that up by the hash of all that it holds.
    """
    kernel, key = _probe._primal, (_probe, "once")
    kernel.materialize(key, (function, ti.Vector([0.0] * length) if length else 0.0, 0.0), (None,) * 3)
    program, tree = kernel.runtime.prog, kernel.compiled_kernels.pop(key)
    compiled: Hashable = program.compile_kernel(program.config(), program.get_device_caps(), tree)
    return compiled


# Without its loop, one in the function would become the parallel one.
@ti.kernel
def _probe(function: Template, zero: Template, x: float):  # type: ignore[no-untyped-def]
    for _ in range(1):
        _value = function(x + zero)
