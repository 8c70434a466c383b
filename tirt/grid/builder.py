"""Builds flat uniform grids. Each cell lists the shapes that may reach into it."""

from typing import Protocol

import numpy as np

from tirt.base.arrays import Array
from tirt.grid.bounds import Bounds
from tirt.grid.grouping import grouped
from tirt.grid.resolution import cells_of, finest_of, longest_sides, places_of, possible_sizes, sample_of
from tirt.runtime.tables import Columns

STEP_COST = 1.0  # of moving on one cell, in shape tests
CROWDED = 16  # shapes in the cell where a ray starts
PADDING = 2.0**-17  # of the largest coordinate: a ray that rounding moves into the next cell still finds its shape
# These keep memory in proportion to the shapes, whatever their layout.
CELLS_PER_SHAPE, MOST_CELLS, ITEMS_PER_SHAPE, FREE_ITEMS = 64, 2**24, 8, 2**14
MOST_ITEMS_TRIMMED = 2**18  # by the shapes themselves; for more, that takes longer than most renders gain


class Gridded(Protocol):
    """What the builder needs of a scene's shapes, each array with a row for each."""

    bounds: Bounds
    face: Array

    def may_reach(self, rows: Array, centres: Array, half_side: Array) -> Array: ...


class Grids:
    """All the grids of a scene, which share one table of entries."""

    def __init__(self, shapes: Gridded, camera: Array) -> None:
        self.shapes, self.camera, self.cost = shapes, camera, 0
        self._grids: dict[str, list[tuple[Array, Array, Array, int]]] = {}
        self._counts: list[Array] = []
        self._items: list[Array] = []

    def add(self, name: str, rows: Array) -> Array:
        """Puts these shapes into the grids of the table `name`. Returns the rows of those that are left to scan."""
        scanned, groups = grouped(self.shapes.bounds[rows])
        self.cost += len(scanned)
        for group in groups:
            self._add_grid(name, np.sort(rows[group]), len(group) * min(CELLS_PER_SHAPE, MOST_CELLS // len(rows)))
        return np.asarray(rows[scanned])

    def _add_grid(self, name: str, rows: Array, most_cells: int) -> None:
        bounds = self.shapes.bounds[rows]
        whole = bounds.whole()
        padding = PADDING * np.abs([whole.low, whole.high, self.camera]).max()
        bounds, whole = (Bounds(box.low - padding, box.high + padding) for box in (bounds, whole))
        size, most_items = _best_size(bounds, whole, most_cells), ITEMS_PER_SHAPE * len(bounds) + FREE_ITEMS
        while True:
            first = places_of(bounds.low, whole, size)
            spans = places_of(bounds.high, whole, size) - first + 1
            if np.sum(spans[:, 0].astype(int) * spans[:, 1] * spans[:, 2]) <= most_items:
                break
            size = np.maximum(size * 3 // 4, 1)
        cell, shape = _overlaps(first, spans, size)
        if len(cell) <= MOST_ITEMS_TRIMMED:
            side = (whole.high - whole.low) / size
            centres = whole.low + (np.stack(np.unravel_index(cell, size), -1) + 0.5) * side
            reaches = self.shapes.may_reach(rows[shape], centres, side / 2 + padding)
            cell, shape = cell[reaches], shape[reaches]
        counts = np.bincount(cell, minlength=size.prod()).astype(np.int32)
        first_cell = sum(map(len, self._counts))
        self._grids.setdefault(name, []).append((whole.low, size / (whole.high - whole.low), size * 1.0, first_cell))
        self._counts.append(counts)
        self._items.append(np.sort(cell.astype(np.int64) << 32 | self.shapes.face[rows][shape]).astype(np.int32))
        self.cost += int(counts.max() + size.max() * (STEP_COST + counts.mean()))

    def tables(self) -> dict[str, Columns]:
        if not self._grids:
            return {}
        tables = {"entries": _chained(np.concatenate(self._counts), np.concatenate(self._items))}
        for name, rows in self._grids.items():
            columns = map(np.array, zip(*rows, strict=True))
            tables[name] = dict(zip(("low", "cells_per_unit", "size", "first_cell"), columns, strict=True))
        return tables


def _chained(counts: Array, faces: Array) -> Columns:
    """The table of entries, from faces sorted by cell. Each is a face, negative for none, and the next entry's row.

    Each cell has an entry at its own row, with those of any further shapes chained to it.
    """
    full = np.flatnonzero(counts)
    end = counts[full].cumsum()
    is_later = np.ones(len(faces), bool)
    is_later[end - counts[full]] = False
    rows = len(counts) - 1 + is_later.cumsum(dtype=np.int32)
    following = rows + 1
    following[end - 1], rows[~is_later] = -1, full
    table = np.full((2, len(counts) + len(faces) - len(full)), -1, np.int32)
    table[0, rows], table[1, rows] = faces, following
    return {"face and next": table.T}


def _best_size(bounds: Bounds, whole: Bounds, most_cells: int) -> Array:
    """The cell counts that cost a random line least: it crosses a cell in proportion to that cell's area."""
    extent, some = whole.high - whole.low, sample_of(bounds, 128)
    sizes = possible_sizes(extent, most_cells)
    x, y, z = cell = (extent / sizes).T
    spans = np.minimum(1 + (some.high - some.low)[..., None] / cell, sizes.T)
    items = len(bounds) * spans.prod(axis=1).mean(axis=0)
    size: Array = sizes[np.argmin((x * y + y * z + z * x) * (STEP_COST * sizes.prod(axis=1) + items))]
    # But rays start from shapes, so where those lie close together, finer cells pay.
    finest, centres = finest_of(sizes, extent, float(np.median(longest_sides(some)))), bounds.centres()
    while size.max() < finest.max():
        counts = np.bincount(cells_of(centres, whole, size))
        if counts @ counts <= CROWDED * len(bounds):
            break
        size = sizes[sizes.max(axis=1) <= min(2 * size.max(), finest.max())][-1]
    return size


def _overlaps(first: Array, spans: Array, size: Array) -> tuple[Array, Array]:
    """A cell and a shape for each cell that each shape reaches, spread out one axis at a time."""
    cell, shape = np.zeros(len(first), np.int32), np.arange(len(first), dtype=np.int32)
    for axis in range(3):
        span = spans[shape, axis]
        start = cell * np.int32(size[axis]) + first[shape, axis] - (span.cumsum(dtype=np.int32) - span)
        cell, shape = start.repeat(span), shape.repeat(span)
        cell += np.arange(len(cell), dtype=np.int32)
    return cell, shape
