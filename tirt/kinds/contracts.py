"""Holds a user's class to its contract, and reports a mistake in it at the user's own line."""

import contextlib
import functools
import inspect
import linecache
import re
import traceback
from collections.abc import Callable, Iterator
from typing import Any, get_args, get_origin

from tirt.base.errors import InputError
from tirt.kinds.keys import TYPES, keys_of
from tirt.kinds.kind import Kind, family_of, provides, users_kinds
from tirt.runtime.internals import inlined, is_taichi_function
from tirt.runtime.prelude import ti

RESERVED = ("keys", "origin", "about", "column", "packed", "surface", "face", "words")  # tirt puts these in `self`


class KindError(InputError):
    """A mistake in a user's class."""


def mistake(place: Any, cause: str) -> KindError:
    """The error for a line, which `place` gives as a file and a number, a kind, or a function."""
    if inspect.isfunction(place):
        code = inspect.unwrap(place).__code__
        place = (
            code.co_filename,
            code.co_firstlineno + linecache.getline(code.co_filename, code.co_firstlineno).count("@"),
        )
    file, line = getattr(place, "defined_at", place)
    text = linecache.getline(file, line).strip()
    return KindError(f"{file}:{line}", f"{cause}, at `{text}`" if text else cause)


@functools.cache
def verify(kind: type[Kind]) -> None:
    """Refuses a class whose keys or methods do not fit its contract."""
    family = family_of(kind)
    try:
        keys = keys_of(kind)
    except (NameError, TypeError) as error:
        raise mistake(kind, f"a key's type cannot be read: {error}") from None
    for key in keys:
        if key.role not in family.key_roles:
            types = ", ".join(TYPES[role] for role in family.key_roles)
            raise mistake(kind, f"the key {key.name} of a {family.__name__} must have one of the types {types}")
        if hasattr(family, key.name) or key.name in RESERVED:
            raise mistake(kind, f"{key.name} is part of the contract of a {family.__name__}, so it cannot be a key")
    for name in kind.required():
        if not provides(kind, name):
            raise mistake(kind, f"a {family.__name__} needs the method {_heading(getattr(family, name))}")
    for name, stated in inspect.getmembers(family, inspect.isfunction):
        if (written := getattr(kind, name)) is stated or name.startswith("_"):
            continue
        if not inspect.isfunction(written) or _count(written) != _count(stated):
            raise mistake(written if inspect.isfunction(written) else kind, f"the method must be {_heading(stated)}")
        if is_taichi_function(written) != _runs_on_device(stated):
            advice = "device, so it needs @ti.func" if _runs_on_device(stated) else "host, so it takes no @ti.func"
            raise mistake(written, f"{name} runs on the {advice}")


def _runs_on_device(stated: Any) -> bool:
    return is_taichi_function(stated) or getattr(stated, "missing_from", "") == "device"


def _count(method: Any) -> int:
    return len(inspect.signature(method).parameters)


def _heading(method: Any) -> str:
    return f"{method.__name__}({', '.join(inspect.signature(method).parameters)})"


def guarded(kind: type[Kind], method: Any) -> Callable[..., Any]:
    """A user's method, with what it raises explained, and on the device with what it returns checked."""
    stated = getattr(family_of(kind), method.__name__, None)
    wanted = stated.__annotations__["return"] if _runs_on_device(stated) else Any

    @inlined
    def call(*arguments: Any, **named: Any) -> Any:
        if not is_taichi_function(method):
            with explained():
                result = method(*arguments, **named)
                return list(result) if inspect.isgenerator(result) else result
        if not _fits(result := method(*arguments, **named), wanted):
            error = mistake(method.__func__, "")
            place = 'File "{}", line {},'.format(*error.place.rsplit(":", 1))  # as in Taichi's own messages
            raise ti.TaichiTypeError(f"{place}\n{method.__name__} must return {_in_words(wanted)}")
        return result

    return call


def _fits(value: Any, wanted: Any) -> bool:
    if wanted in (Any, None):
        return True
    if get_origin(wanted) is tuple:
        parts = get_args(wanted)
        return isinstance(value, tuple | list) and len(value) == len(parts) and all(map(_fits, value, parts))
    if hasattr(wanted, "members"):
        return isinstance(value, ti.Struct) and value.keys == list(wanted.members)
    shape = tuple(value.get_shape()) if hasattr(value, "is_tensor") and value.is_tensor() else ()
    is_number = hasattr(value, "is_tensor") or isinstance(value, int | float)
    return is_number and shape == ((wanted.n,) if hasattr(wanted, "n") else ())


def _in_words(wanted: Any) -> str:
    if get_origin(wanted) is tuple:
        return f"({', '.join(map(_in_words, get_args(wanted)))})"
    if hasattr(wanted, "members"):
        return f"a tirt.{wanted.__name__}"
    return f"a vec{wanted.n}" if hasattr(wanted, "n") else "a number"


@contextlib.contextmanager
def explained(*files: str) -> Iterator[None]:
    """Turns an error in a file that defines a kind, or in one of `files`, into a message with the line."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # Taichi puts the lines of device code into its message, and Python those of a syntax error.
        text = "".join(traceback.format_exception_only(error)).strip()
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        places += [(file, int(line)) for file, line in re.findall(r'File "(.*)", line (\d+)', text)]
        users_files = {*files, *(kind.defined_at[0] for kind in users_kinds())}
        if not (places := [place for place in places if place[0] in users_files]):
            raise
        cause = text.splitlines()[-1]
        raise mistake(places[-1], cause.rstrip(".")) from None
