"""Everything that relies on Taichi's internals. They are those of version 1.7.4, which is why that is pinned."""

import contextlib
import copy
import functools
import linecache
import sys
import textwrap
from collections.abc import Callable, Hashable, Iterator
from types import SimpleNamespace
from typing import Any

from tirt.runtime.prelude import Template, ti

_impl, _kernels = ti.lang.impl, ti.lang.kernel_impl
_SOURCE_READERS = {
    name: functools.lru_cache(1024)(getattr(_kernels, name)) for name in ("getsourcefile", "getsourcelines")
}
_UNWRAPPED = SimpleNamespace(
    dedent=textwrap.dedent, fill=lambda line, tabsize, width: line.expandtabs(tabsize).rstrip()
)
variable = _impl.expr_init  # makes a kernel's variable from plain Python


def _is_inside_class(level_of_class_stackframe: int) -> bool:
    """As Taichi's own, which every decorator calls, and which searches all modules for the line."""
    try:
        frame = sys._getframe(level_of_class_stackframe)
    except ValueError:  # at the top level of a script
        return False
    line = linecache.getline(frame.f_code.co_filename, frame.f_lineno, frame.f_globals).strip()
    return any(pattern.match(line) for pattern in _kernels._KERNEL_CLASS_STACKFRAME_STMT_RES)


def _position(context: Any, node: Any) -> str:
    """The line of a kernel's node. Taichi writes one for every node, in case an error message needs it."""
    line, text = node.lineno + context.lineno_offset, context.src[node.lineno - 1]
    return f'File "{context.file}", line {line}, in {context.func.func.__name__}:\n{text}\n'


_kernels._inside_class = _is_inside_class


class ByReference:
    """A Python object that device code may assign and pass on. It is never copied."""

    _data_oriented = True


def inlined(function: Any) -> Any:
    """Lets device code call a Python function or class. It runs while the kernel compiles, and its maths goes in."""
    function._is_wrapped_kernel, function._is_classkernel = True, False
    return function


class _RecordType(ti.lang.struct.StructType):  # type: ignore[misc]
    def __call__(self, *values: Any, **named: Any) -> Any:
        """Unlike Taichi's, this refuses a misspelt member, and it builds one struct and not two."""
        if len(values) > len(self.members) or not named.keys() <= self.members.keys():
            raise ti.TaichiTypeError(f"a {self.__name__} has the members {', '.join(self.members)}")
        given = dict.fromkeys(self.members, 0) | dict(zip(self.members, values, strict=False)) | named
        for name, kind in self.members.items():
            if not isinstance(given[name], ti.Struct):
                given[name] = kind(given[name]) if hasattr(kind, "field") else ti.cast(given[name], kind)
        return ti.Struct(given)


def record[Described](described: type[Described]) -> type[Described]:
    """As `ti.dataclass`, for a struct that lives only within kernels."""
    made: Any = inlined(_RecordType(**described.__annotations__))
    made.__name__, made.__doc__ = described.__name__, described.__doc__
    return made


def is_taichi_function(value: object) -> bool:
    return hasattr(value, "_is_taichi_function")


def load(field: Any, *index: Any) -> Any:
    """`field[index]`, from plain Python that runs while a kernel compiles."""
    return variable(_impl.subscript(None, field, *index))


def is_started() -> bool:
    return _impl.get_runtime().prog is not None


def runtime_state() -> dict[object, Any]:
    """A dictionary that is kept on Taichi's runtime object, so that it goes when anyone restarts Taichi."""
    state: dict[object, Any] = vars(_impl.get_runtime()).setdefault("tirt", {})
    return state


def disown_runtime() -> None:
    """Makes Taichi forget its runtime without freeing it, which would hang a forked child as it ends."""
    import ctypes

    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_impl.get_runtime().prog))
    _impl.get_runtime().prog = None


def choose_vulkan_device(number: int) -> None:
    ti._lib.core.set_vulkan_visible_device(str(number))


def address_of(array: Any) -> int:
    """Where a `ti.ndarray` lies in the device's memory."""
    return int(_impl.get_runtime().prog.get_ndarray_data_ptr_as_int(array.arr))


def update_window(gui: Any) -> None:
    """As `gui.show`, which would also clear a canvas that nothing draws on."""
    gui.core.update()


@contextlib.contextmanager
def compiling(double: bool) -> Iterator[None]:
    """Sets how tirt's kernels are compiled, whoever started Taichi. The caller's settings come back afterwards."""
    runtime, config, syntax = _impl.get_runtime(), ti.cfg, ti.lang.ast.ast_transformer_utils
    settings = [
        *((owner, "default_fp", ti.f64 if double else ti.f32) for owner in (runtime, config)),
        *((owner, "default_ip", ti.i32) for owner in (runtime, config)),
        *([(config, "fast_math", False)] if double else []),
        # These passes double a compilation, which Ctrl-C must wait for, and LLVM does their work anyway.
        (config, "advanced_optimization", False),
        (config, "cfg_optimization", False),
        (syntax.ASTTransformerContext, "get_pos_info", _position),
        *((owner, "get_traceback", lambda stacklevel=1: "") for owner in (_impl, ti.lang.snode)),  # of each new field
        # Taichi reads a function's source anew for each call of it, and wraps its lines.
        *((_kernels, name, reader) for name, reader in _SOURCE_READERS.items()),
        (_kernels, "textwrap", _UNWRAPPED),
    ]
    with contextlib.ExitStack() as restore:
        for owner, setting, value in settings:
            old = getattr(owner, setting)  # for a type, a view of the setting itself
            restore.callback(setattr, owner, setting, copy.deepcopy(old) if isinstance(old, type(ti.f32)) else old)
            setattr(owner, setting, value)
        yield


def traced(function: Callable[..., Any], length: int) -> Hashable:
    """A key that is equal for equal code, with the Python values that Taichi bakes into it.

    The `@ti.func` takes a vector of that length, or with 0 a number. It is traced into a kernel that never runs.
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
