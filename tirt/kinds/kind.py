"""The base of every material, texture, shape, light, sampler and integrator, and the list of those that exist."""

import functools
import inspect
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from msgspec import Struct

from tirt.base.arrays import Array
from tirt.runtime.tables import Columns

type Stacked = Any  # `self` in a kind's host code

_defined: list[type["Kind"]] = []
_numbers = itertools.count()


class Keys(Struct, forbid_unknown_fields=True, gc=False):
    """One table of a scene file. They form no cycles, so the collector need not track a million of them."""


def _without_default(place: str, method: Callable[..., Any]) -> Any:
    @functools.wraps(method)
    def missing(self: Any, *_: object) -> None:
        raise NotImplementedError(f"{self.__class__.__name__} has no method {method.__name__}")

    vars(missing)["missing_from"] = place
    return missing


# These mark a contract's methods that have no default. A kind writes the first as a `@ti.func`, the second in NumPy.
on_device, on_host = functools.partial(_without_default, "device"), functools.partial(_without_default, "host")


class Kind(Keys, tag=lambda _: str(next(_numbers))):  # the tag tells two classes of one name apart
    """A class whose annotated attributes are its keys, in Python and in a scene file. `OrenNayar` is "oren-nayar".

    Its methods run in one of two places.
    On the host, `self` stands for all the scene's objects of the kind. Each key is a NumPy array with a row for each
    object: (n, 3) for a vector or a colour, and (n, 1) for a number.
    On the device, in a `@ti.func`, `self` is one object and has what `pack` and `tables` gave.
    """

    kind_name: ClassVar[str]
    defined_at: ClassVar[tuple[str, int]]
    key_roles: ClassVar[tuple[str, ...]] = ("number", "vector", "point", "colour", "text", "array", "image")

    def __init_subclass__(cls) -> None:
        frame = inspect.currentframe()
        while frame and frame.f_code.co_name == "__init_subclass__":
            frame = frame.f_back
        assert frame
        cls.defined_at = frame.f_code.co_filename, frame.f_lineno
        cls.kind_name = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_", "-", cls.__name__).lower()
        _defined.append(cls)

    @classmethod
    def required(cls) -> list[str]:
        """The methods that this kind must have, given those that it has. Each family's base class says which."""
        return []

    def faults(self: Stacked) -> Iterator[tuple[Array, str]]:
        """Checks what the keys' own ranges cannot. Yields which objects are wrong, as booleans, and the reason."""
        yield from ()

    def pack(self: Stacked) -> Columns:
        """The numbers and vectors that device code finds in `self`, a row for each object. By default, the keys."""
        return {name: column for name, column in self.keys.items() if column.dtype != object}

    def tables(self: Stacked) -> Columns:
        """Arrays that all the objects share. Device code reads a row as `self.name[row]`."""
        return {}


def is_built_in(kind: type) -> bool:
    return kind.__module__.startswith("tirt.")


def provides(kind: type[Kind], method: str) -> bool:
    """Whether a kind has written a method of its contract that has no default."""
    return not hasattr(getattr(kind, method), "missing_from")


def users_kinds() -> list[type[Kind]]:
    return [kind for kind in _defined if not is_built_in(kind)]


def kinds_of[Family: Kind](family: type[Family]) -> dict[str, type[Family]]:
    """The kinds of a family by name. tirt's own keep their names; of a user's, the latest definition counts."""
    return _by_name(family, tuple(_defined))


@functools.lru_cache(16)
def _by_name(family: type[Kind], defined: tuple[type[Kind], ...]) -> Any:
    kinds = [kind for kind in defined if issubclass(kind, family) and kind is not family_of(kind)]
    ours = {kind.kind_name: kind for kind in kinds if is_built_in(kind)}
    return ours | {kind.kind_name: kind for kind in kinds} | ours


def family_of(kind: type[Kind]) -> type[Kind]:
    """The base class that states the kind's contract."""
    return next(base for base in kind.__mro__ if "required" in vars(base) and is_built_in(base))
