"""Tables of records in Taichi fields, and their upload from NumPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tirt.packing.tables import Columns
from tirt.runtime import backend
from tirt.runtime.prelude import Array, Template, ti


class Table:
    """In a kernel, `table[i]` is a record, or a number or a vector, for i below `table.count`.

    Rows are stored as plain words, on CUDA two to a u64. A field of records would take a load for each number,
    and Taichi compiles code for each of its members.
    """

    def __init__(self, record: Any, capacity: int) -> None:
        self.record = record
        members = getattr(record, "members", {"value": record})
        self.layout = {name: (getattr(kind, "dtype", kind), getattr(kind, "n", 1)) for name, kind in members.items()}
        words = sum(size for _, size in self.layout.values())
        self.paired = words > 1 and backend.name() == "cuda"
        self.columns = (words + 1) // 2 if self.paired else words
        self.words_a_row = 2 * self.columns if self.paired else words
        self.stored, self.stored_count = ti.field(ti.u64 if self.paired else ti.u32), ti.field(ti.i32, shape=())
        ti.root.dense(ti.i, capacity).dense(ti.j, self.columns).place(self.stored)

    @property
    def count(self) -> Any:
        return _load(self.stored_count, None)

    def __getitem__(self, row: Any) -> Any:
        row = ti.lang.impl.expr_init(row)
        stored = [_load(self.stored, row, column) for column in range(self.columns)]
        if self.paired:
            stored = [ti.cast(half, ti.u32) for pair in stored for half in (pair, pair >> 32)]
        words, members = iter(stored), {}
        for name, (dtype, size) in self.layout.items():
            numbers = [ti.bit_cast(next(words), dtype) for _ in range(size)]
            members[name] = ti.lang.impl.expr_init(ti.Vector(numbers)) if size > 1 else numbers[0]
        return members["value"] if "value" in members else self.record(**members)

    def fill(self, words: Any, columns: Columns) -> None:
        rows, start = words.reshape(-1, self.words_a_row), 0
        for name, (dtype, size) in self.layout.items():
            part = rows[:, start : start + size].view(np.float32 if dtype == ti.f32 else np.int32)
            part[:], start = columns[name].reshape(-1, size), start + size


def _load(field: Any, *index: Any) -> Any:
    """`field[index]`, from plain Python that runs while a kernel compiles."""
    return ti.lang.impl.expr_init(ti.lang.impl.subscript(None, field, *index))


def exists(table: Table | None) -> bool:
    """For `ti.static`, which has no `is`."""
    return table is not None


def length_of(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def upload(tables: Sequence[Table], contents: Sequence[Columns]) -> None:
    """Fills all tables in one launch, from one array that begins with each table's start and length."""
    lengths = list(map(length_of, contents))
    sizes = [length * table.words_a_row for table, length in zip(tables, lengths, strict=True)]
    starts = np.cumsum([2 * len(tables), *sizes]).tolist()
    words = np.zeros(starts[-1], np.uint32)
    words[: starts[0]] = starts[:-1] + lengths
    for table, columns, start, size in zip(tables, contents, starts, sizes, strict=False):
        table.fill(words[start : start + size], columns)
    _copy_cells(tuple(tables), words, max(sizes))


@ti.kernel
def _copy_cells(tables: Template, words: Array, most: ti.i32):  # type: ignore[no-untyped-def]
    """Every process compiles this, so it has no loop within a loop."""
    for cell in range(most + 1):
        for number, table in ti.static(enumerate(tables)):
            length, word = ti.i32(words[ti.static(len(tables) + number)]), ti.i32(words[number])
            row, column = ti.raw_div(cell, table.columns), ti.raw_mod(cell, table.columns)
            if cell == 0:
                table.stored_count[None] = length
            if row < length:
                if ti.static(table.paired):
                    table.stored[row, column] = ti.u64(words[word + 2 * cell + 1]) << 32 | words[word + 2 * cell]
                else:
                    table.stored[row, column] = words[word + cell]
