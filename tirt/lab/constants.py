"""Finds the Python values that a `@ti.func` reads.

Taichi bakes them into a kernel when it compiles. Left at that, a loop over a global `k`, or a helper redefined in a
notebook, would silently go on integrating the first function.
"""

import inspect
import numbers
from collections.abc import Hashable
from types import CodeType
from typing import Any

import numpy as np

from tirt.device.prelude import ti


def is_taichi_function(value: object) -> bool:
    return hasattr(value, "_is_taichi_function")


def baked_in(*functions: object) -> Hashable:
    """A key that changes when anything that these functions read does."""
    return _frozen(functions, set(), set())


def _frozen(value: Any, names: set[str], seen: set[Hashable]) -> Hashable:
    """`names` are those that the function being read mentions; of an object, only such attributes count."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, numbers.Number | np.generic | str | None):
        return repr(value)
    if isinstance(value, list | tuple | dict):
        return tuple(_frozen(entry, names, seen) for entry in (value.items() if isinstance(value, dict) else value))
    if isinstance(value, ti.Matrix | ti.Struct):
        return _frozen(value.entries, names, seen)
    if isinstance(value, ti.Field) or (inspect.isroutine(value) and not is_taichi_function(value)):
        return value
    if value is ti or (visit := (id(value), frozenset(names))) in seen:
        return None
    seen.add(visit)
    if not is_taichi_function(value):
        attributes = {name: inspect.getattr_static(value, name, None) for name in sorted(names)}
        methods = [entry for entry in attributes.values() if is_taichi_function(entry)]
        more = names.union(*(_names_in(inspect.unwrap(method).__code__) for method in methods))
        return _frozen(attributes, names, seen) if more == names else _frozen(value, more, seen)
    function = inspect.unwrap(value)
    names = _names_in(function.__code__)
    read = [function.__globals__.get(name) for name in sorted(names)]
    read += [cell.cell_contents for cell in function.__closure__ or ()]
    return function, _frozen([*read, getattr(value, "__self__", None)], names, seen)


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
