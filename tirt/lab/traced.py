"""Tells whether a `@ti.func` still computes what it did.

Taichi bakes the Python values that a function reads into each kernel. Left at that, a loop over a global `k`, or a
helper redefined in a notebook, would silently go on integrating the first function.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from tirt.device.prelude import ti


def is_taichi_function(value: object) -> bool:
    return hasattr(value, "_is_taichi_function")


def traced(calls: Sequence[tuple[Callable[..., Any], int]]) -> Hashable:
    """A key that is the same for the same code. Each function comes with the length of its vector, or 0 for a number.

    Taichi traces them again, into a kernel that never runs, and looks that up by the hash of all that it holds.
    """

    @ti.kernel
    def probe(x: float):  # type: ignore[no-untyped-def]
        for _ in range(1):  # or a function's own loop would become the parallel one
            for function, length in ti.static(calls):
                if ti.static(length):  # noqa: SIM108 (Taichi would broadcast both sides of a ternary)
                    _value = function(x + ti.Vector.zero(float, length))
                else:
                    _value = function(x)

    program, kernel = ti.lang.impl.get_runtime().prog, probe._primal
    tree = kernel.compiled_kernels[kernel.ensure_compiled(0.0)]
    kernel.runtime.kernels.remove(kernel)
    compiled: Hashable = program.compile_kernel(program.config(), program.get_device_caps(), tree)
    return compiled
