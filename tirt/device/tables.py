"""Tables of records in Taichi fields, and their upload from NumPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tirt.device.prelude import Array, Template, ti
from tirt.host.packing import Columns


@ti.data_oriented
class Table:
    """`rows[i]` is a record for i below `count[None]`."""

    def __init__(self, record: Any, capacity: int) -> None:
        self.rows = record.field(shape=capacity)
        self.count = ti.field(ti.i32, shape=())
        self.names = list(record.members)
        self.members = [self.rows.get_member_field(name) for name in self.names]
        self.widths = [getattr(member, "n", 1) for member in self.members]
        self.width = sum(self.widths)
        self.starts = [sum(self.widths[:column]) for column in range(len(self.widths))]


def upload(tables: Sequence[Table], contents: Sequence[Columns]) -> None:
    """Fills all tables in one launch: `from_numpy` would compile a kernel for every member.

    Integers travel as floats, which is exact up to 2²⁴.
    """
    blocks = [
        np.column_stack([columns[name] for name in table.names])
        for table, columns in zip(tables, contents, strict=True)
    ]
    starts = np.cumsum([0] + [block.size for block in blocks])
    layout = np.array([(start, len(block)) for start, block in zip(starts, blocks, strict=False)], np.int32)
    words = np.concatenate([block.ravel() for block in blocks], dtype=np.float32)
    _copy_rows(tuple(tables), words, layout, max(1, *(len(block) for block in blocks)))


@ti.kernel
def _copy_rows(tables: Template, words: Array, layout: Array, longest: ti.i32):  # type: ignore[no-untyped-def]
    for row in range(longest):
        for number, table in ti.static(enumerate(tables)):
            if row == 0:
                table.count[None] = layout[number, 1]
            if row < layout[number, 1]:
                first = layout[number, 0] + row * table.width
                for member, start, width in ti.static(zip(table.members, table.starts, table.widths)):  # noqa: B905
                    if ti.static(width == 1):
                        member[row] = ti.cast(words[first + start], member.dtype)
                    else:
                        member[row] = [
                            ti.cast(words[first + (start + i)], member.dtype) for i in ti.static(range(width))
                        ]
