"""A digest of users' code, so that neither a compiled kernel nor a stored render outlives a change in it."""

import ast
import contextlib
import dis
import functools
import hashlib
import inspect
import pickle
import sys
import sysconfig
import textwrap
from collections.abc import Iterable
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import msgspec

from tirt.kinds.kind import Kind, is_built_in
from tirt.runtime.prelude import ti

LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


class Fingerprint(NamedTuple):
    digest: str = ""  # the same in any process, whatever the comments and the layout of the files
    objects: tuple[int, ...] = ()  # the ids of what a kernel is bound to, such as a Taichi field


def fingerprint(kinds: Iterable[type[Kind]]) -> Fingerprint:
    """Covers the classes' code, and every function, class and value that it names, outside installed libraries."""
    if not (kinds := [kind for kind in kinds if not is_built_in(kind)]):
        return Fingerprint()
    walk = _Walk({kind.__module__.partition(".")[0] for kind in kinds})
    walk.dump(kinds)
    return Fingerprint(walk.hash.hexdigest(), tuple(walk.objects))


class _Walk(pickle.Pickler):
    """Pickle finds all that an object holds. Here it stores the user's code by its text, and not by its name."""

    def __init__(self, packages: set[str]) -> None:
        self.packages, self.hash = packages, hashlib.sha256()
        self.objects: list[int] = []
        self._seen: dict[int, tuple[int, object]] = {}
        super().__init__(SimpleNamespace(write=self.hash.update), protocol=4)
        self.fast = True  # else the bytes would depend on which equal values are one object

    def reducer_override(self, value: Any) -> Any:
        if value is tuple:
            return NotImplemented
        if id(value) in self._seen:
            return tuple, (("as before", self._seen[id(value)][0]),)
        self._seen[id(value)] = len(self._seen), value
        return tuple, (self._parts(value),)

    def persistent_id(self, value: Any) -> Any:
        return sorted(map(repr, value)) if type(value) in (set, frozenset) else None  # whose order varies

    def _parts(self, value: Any) -> Any:
        if inspect.isfunction(value) or inspect.isclass(value):
            if not self._is_users(sys.modules.get(value.__module__)):
                return value.__qualname__
            return self._function(inspect.unwrap(value)) if inspect.isfunction(value) else self._class(value)
        if isinstance(value, property | functools.cached_property | staticmethod | classmethod):
            return [getattr(value, name, None) for name in ("fget", "func", "__func__")]
        if hasattr(value, "__wrapped__") or isinstance(value, ModuleType):
            return getattr(value, "__wrapped__", "module")
        if hasattr(value, "tobytes") and hasattr(value, "dtype") and value.dtype != object:
            return str(value.dtype), value.shape, value.tobytes()
        if isinstance(value, ti.Field):
            self.objects.append(id(value))
            return [value.to_numpy()]
        if isinstance(value, ti.Matrix):
            return value.to_list()
        if self._is_users(sys.modules.get(type(value).__module__)) or not type(value).__module__.startswith("taichi"):
            with contextlib.suppress(TypeError, pickle.PicklingError):
                return [list(part) if hasattr(part, "__next__") else part for part in value.__reduce_ex__(4)]
        self.objects.append(id(value))
        return type(value).__qualname__

    def _class(self, kind: type) -> Any:
        """What a class adds to its bases, without its docstring and Python's own records."""
        members = {
            name: member
            for name, member in vars(kind).items()
            if (inspect.isfunction(member) or not name.startswith("__")) and not inspect.ismemberdescriptor(member)
            if name != "defined_at" and member is not getattr(super(kind, kind), name, NotImplemented)
        }
        fields = msgspec.structs.fields(kind) if issubclass(kind, Kind) else ()
        return kind.__name__, kind.__bases__, sorted(members.items()), [(key.name, key.default) for key in fields]

    def _function(self, function: Any) -> Any:
        text, names, attributes = _read(function.__code__)
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        values = {name: function.__globals__[name] for name in names if name in function.__globals__}
        values |= {name: cell.cell_contents for name, cell in cells}
        for name, value in list(values.items()):
            if isinstance(value, ModuleType) and self._is_users(value):
                values[name] = {each: vars(value)[each] for each in attributes if each in vars(value)}
        return text, function.__defaults__, values

    def _is_users(self, module: ModuleType | None) -> bool:
        if module is None or (package := module.__name__.partition(".")[0]) in self.packages:
            return True
        is_installed = (getattr(module, "__file__", None) or "").startswith(LIBRARIES)
        return not is_installed and package not in {"tirt", "taichi", *sys.stdlib_module_names}


@functools.lru_cache(1024)
def _read(code: CodeType) -> tuple[str, list[str], list[str]]:
    """A function's text without its comments and docstring, the global names in it, and all its names."""
    inner = [_read(each) for each in code.co_consts if inspect.iscode(each)]
    loads = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    names = sorted({*loads, *(name for each in inner for name in each[1])})
    attributes = sorted({*code.co_names, *(name for each in inner for name in each[2])})
    try:
        tree: Any = ast.parse(textwrap.dedent(inspect.getsource(code)))
    except (OSError, SyntaxError):  # typed at a prompt, or a lambda within a longer statement
        return repr((code.co_code, [each for each in code.co_consts if not inspect.iscode(each)])), names, attributes
    if isinstance(function := tree.body[0], ast.FunctionDef) and ast.get_docstring(function):
        del function.body[0]
    return ast.unparse(tree), names, attributes
