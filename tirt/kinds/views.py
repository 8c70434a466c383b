"""What `self` is in a kind's methods: all its objects on the host, and one of them on the device."""

import inspect
import itertools
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tirt.base.arrays import Array, triples
from tirt.kinds.contracts import guarded, mistake
from tirt.kinds.keys import Key, keys_of
from tirt.kinds.kind import Kind, is_built_in
from tirt.runtime.internals import ByReference
from tirt.runtime.tables import Columns, Layout, layout_of, width_of, write_words

NOWHERE = (np.nan,) * 3  # a vector that is None


class View(ByReference):
    """Has a kind's methods, and these values in place of its keys."""

    def __init__(self, kind: type[Kind], /, **values: Any) -> None:
        vars(self).update(values, _kind=kind)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """So that `super()` works in those methods."""
        return self._kind

    def __getattr__(self, name: str) -> Any:
        kind = self._kind
        owner = next((base for base in kind.__mro__ if name in vars(base)), None)
        if owner is None or name in kind.__struct_fields__:
            raise AttributeError(f"{kind.__name__} has no {name!r}" + " among what it packs" * bool(owner))
        member = vars(owner)[name]
        bound = member.__get__(self, kind) if hasattr(member, "__get__") else member
        return guarded(kind, bound) if inspect.isfunction(member) and not is_built_in(owner) else bound


class Stack(View):
    """Objects of one kind, as a column for each key. Its `origin` is where its zero lies in the user's space."""

    def __init__(self, kind: type[Kind], count: int, keys: Columns, origin: Array) -> None:
        super().__init__(kind, **keys, keys=keys, origin=origin, _count=count)

    def __len__(self) -> int:
        return int(self._count)

    def __getitem__(self, rows: Array) -> "Stack":
        return Stack(self._kind, len(rows), {name: column[rows] for name, column in self.keys.items()}, self.origin)

    def about(self, origin: Array) -> "Stack":
        """The same objects, with their points measured from another origin."""
        points = {key.name: self.keys[key.name] - (origin - self.origin) for key in keys_of(self._kind, "point")}
        return Stack(self._kind, len(self), self.keys | points, origin)

    def column(self, values: Any, method: str, *shape: int) -> Array:
        """What a method gave, as an array with a row for each object. One row will do for all."""
        array = np.asarray(values)
        array = array[:, None] if array.ndim == 1 and shape != (3,) else np.atleast_2d(array)
        if array.dtype.kind not in "fiub" or len(array) not in (1, len(self)) or shape not in ((), array.shape[1:]):
            wanted = f"({len(self)}, {shape[0] if shape else 'width'})"
            cause = f"{method} must give numbers in the shape {wanted}, a row for each object, not {array.shape}"
            raise mistake(getattr(self._kind, method), cause)
        return array if len(array) == len(self) else array.repeat(len(self), axis=0)

    def packed(self, method: str = "pack") -> Columns:
        if not isinstance(columns := getattr(self, method)(), dict):
            raise mistake(getattr(self._kind, method), f"{method} must return a dict of arrays")
        return {name: self.column(values, method) for name, values in columns.items()}


def stack(kind: type[Kind], objects: Sequence[Kind]) -> Stack:
    """A texture has no one colour, so it is given as NaN."""
    keys = {key.name: _column(key, values_of(objects, key.name)) for key in keys_of(kind) if key.name != "material"}
    return Stack(kind, len(objects), keys, np.zeros(3))


def values_of(objects: Iterable[object], key: str) -> list[Any]:
    return list(map(operator.attrgetter(key), objects))


def _column(key: Key, values: list[Any]) -> Array:
    if key.role in ("colour", "paint"):
        return rgb(values)
    if key.role == "point":
        return triples(value or NOWHERE for value in values) if any(values) else np.full((len(values), 3), np.nan)
    if key.role == "vector":
        return np.fromiter(itertools.chain.from_iterable(values), float).reshape(-1, len(values[0]) if values else 3)
    if key.role == "number":
        return np.array(values, float if None in values else key.base).reshape(-1, 1)
    return np.fromiter(values, object, len(values))


def rgb(colours: Iterable[Any]) -> Array:
    return triples(
        [each if type(each) is tuple else (np.nan if isinstance(each, Kind) else each,) * 3 for each in colours]
    )


def by_kind[Family: Kind](objects: Sequence[Family]) -> dict[type[Family], tuple[Array, Sequence[Family]]]:
    """For each kind, where its objects stand and which they are. Kinds come as they first appear."""
    if len(kinds := dict.fromkeys(types := list(map(type, objects)))) < 2:
        return {kind: (np.arange(len(objects)), objects) for kind in kinds}
    masks = {kind: bytes(map(operator.is_, types, itertools.repeat(kind))) for kind in kinds}
    return {
        k: (np.frombuffer(mask, bool).nonzero()[0], list(itertools.compress(objects, mask)))
        for k, mask in masks.items()
    }


def pooled(parts: Sequence[tuple[Array, Columns]]) -> tuple[Columns, tuple[Layout, ...]]:
    """Packs several kinds into one table, from each one's rows and columns. Returns it and each kind's layout.

    A row holds its kind's number, and words that each kind reads in its own way.
    """
    count = sum(len(rows) for rows, _ in parts)
    kinds = np.zeros(count, np.int32)
    words = np.zeros((count, max([1, *(width_of(columns) for _, columns in parts)])), np.uint32)
    for number, (rows, columns) in enumerate(parts):
        write_words(columns, own := words[rows])
        kinds[rows], words[rows] = number, own
    return {"kind": kinds, "words": words.view(np.int32)}, tuple(layout_of(columns) for _, columns in parts)
