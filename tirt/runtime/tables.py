"""Tables in Taichi fields, and their upload from NumPy."""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from tirt.base.arrays import Array
from tirt.runtime import backend
from tirt.runtime.internals import ByReference, inlined, load, variable
from tirt.runtime.prelude import DeviceArray, Ref, ti

type Columns = dict[str, Array]  # a table on the host: a number or a vector in each row of each column
type Layout = tuple[tuple[str, str, int], ...]  # each column's name, NumPy's letter for its type, and its width


def layout_of(columns: Columns) -> Layout:
    return tuple((name, column.dtype.kind, math.prod(column.shape[1:])) for name, column in columns.items())


def length_of(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def width_of(columns: Columns) -> int:
    return sum(width for *_, width in layout_of(columns))


def write_words(columns: Columns, words: Array) -> None:
    """Lays the columns side by side in rows of 32-bit words."""
    start = 0
    for name, letter, width in layout_of(columns):
        part = words[:, start : start + width].view(np.float32 if letter == "f" else np.int32)
        part[:], start = columns[name].reshape(part.shape), start + width


def read_words(words: Sequence[Any], layout: Layout) -> dict[str, Any]:
    """The reverse, for one row in a kernel. A column called "words" stays a list of them."""
    rest, members = iter(words), {}
    for name, letter, width in layout:
        members[name] = [next(rest) for _ in range(width)]
        if name != "words":
            numbers = [ti.bit_cast(word, ti.f32 if letter == "f" else ti.i32) for word in members[name]]
            members[name] = variable(variable(ti.Vector(numbers)) if width > 1 else numbers[0])
    return members


class Storage(ByReference):
    """Rows of plain words, on CUDA two to a u64. A field of structs would take a load for each number."""

    def __init__(self, width: int, capacity: int) -> None:
        self.paired = width > 1 and backend.name() == "cuda"
        self.columns = (width + 1) // 2 if self.paired else width
        self.width = 2 * self.columns if self.paired else width
        self.cells, self.count = ti.field(ti.u64 if self.paired else ti.u32), ti.field(ti.i32, shape=())
        ti.root.dense(ti.i, capacity).dense(ti.j, self.columns).place(self.cells)


@inlined
class Members(SimpleNamespace, ByReference):
    """Variables of a kernel under one name. Unlike a struct, it is passed by reference."""


class Table(ByReference):
    """In a kernel, `table[i]` has a member for each column, for i below `table.count`. A lone column is given bare."""

    def __init__(self, storage: Storage, layout: Layout) -> None:
        self.storage, self.layout = storage, layout

    @property
    def count(self) -> Any:
        return load(self.storage.count, None)

    def __getitem__(self, row: Any) -> Any:
        row = variable(row)
        words = [load(self.storage.cells, row, column) for column in range(self.storage.columns)]
        if self.storage.paired:
            words = [ti.cast(half, ti.u32) for pair in words for half in (pair, pair >> 32)]
        members = read_words(words, self.layout)
        return members.popitem()[1] if len(members) == 1 else Members(**members)


def upload(storages: Sequence[Storage], contents: Sequence[Columns]) -> None:
    """Fills all tables in one launch, from one array that begins with each table's start and length."""
    lengths = list(map(length_of, contents))
    sizes = [length * storage.width for storage, length in zip(storages, lengths, strict=True)]
    starts = np.cumsum([2 * len(storages), *sizes]).tolist()
    words = np.zeros(starts[-1], np.uint32)
    words[: starts[0]] = starts[:-1] + lengths
    for storage, columns, start, size in zip(storages, contents, starts, sizes, strict=False):
        write_words(columns, words[start : start + size].reshape(-1, storage.width))
    _copy_cells(tuple(storages), words, max(sizes))


@ti.kernel
def _copy_cells(storages: Ref[tuple[Storage]], words: DeviceArray, most: ti.i32):  # type: ignore[no-untyped-def]
    """Every process compiles this, so it has no loop within a loop."""
    for cell in range(most + 1):
        for number, storage in ti.static(enumerate(storages)):
            length, word = ti.i32(words[ti.static(len(storages) + number)]), ti.i32(words[number])
            row, column = ti.raw_div(cell, storage.columns), ti.raw_mod(cell, storage.columns)
            if cell == 0:
                storage.count[None] = length
            if row < length:
                if ti.static(storage.paired):
                    storage.cells[row, column] = ti.u64(words[word + 2 * cell + 1]) << 32 | words[word + 2 * cell]
                else:
                    storage.cells[row, column] = words[word + cell]
