"""A scene's shapes on the host, sorted by kind and moved into the device's space.

Their faces are numbered in that order. Of faces that coincide, the device sees the one with the highest number.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tirt.base.arrays import Array, length, unit
from tirt.description.scene import Camera
from tirt.grid.bounds import Bounds
from tirt.kinds.contracts import mistake
from tirt.kinds.kind import provides
from tirt.kinds.views import Stack, by_kind, stack
from tirt.runtime.tables import Columns
from tirt.shapes import Box, Quad
from tirt.shapes.shape import Shape
from tirt.world.features import in_order

FLAT: tuple[type[Shape], ...] = (Box, Quad)


class Geometry:
    """Each array has a row for each shape, counted through the kinds."""

    def __init__(self, shapes: Sequence[Shape], camera: Camera, glows: Array, is_clear: Array) -> None:
        groups = {kind: (rows, stack(kind, objects)) for kind, (rows, objects) in by_kind(shapes).items()}
        # Single precision is finest at the origin, wherever the user put the scene, and coarsens only as pixels do.
        eye = np.array(camera.lookfrom)
        boxes = (bounds_of(each) for _, each in groups.values())
        self.clearance = float(min((length(np.clip(eye, b.low, b.high) - eye).min() for b in boxes), default=0))
        self.origin = eye + self.clearance * unit(camera.lookat - eye)
        self.is_flat = set(groups) <= set(FLAT)
        for kind in FLAT if self.is_flat else ():  # so that all such scenes share a kernel
            groups.setdefault(kind, (np.empty(0, int), stack(kind, [])))
        for kind in [kind for kind in groups if provides(kind, "lamp_parts")]:
            _open_lamps(groups, kind, glows)

        self.kinds, self.stacks, sources = in_order(groups), {}, []
        # A lamp shows in the wall that it is flush with, and a floor through the glass that stands on it.
        rank = glows.astype(np.int8) - is_clear
        for kind in self.kinds:
            rows, objects = groups[kind]
            order = np.argsort(rank[rows], kind="stable")
            self.stacks[kind] = objects[order].about(self.origin)
            sources.append(rows[order])
        self.source = np.concatenate(sources)  # where each stands among the scene's shapes
        self.first_row = dict(zip(self.kinds, np.cumsum([0, *map(len, sources)]).tolist(), strict=False))
        self.face_count = np.repeat([kind.faces for kind in self.kinds], list(map(len, sources)))
        self.face = self.face_count.cumsum() - self.face_count  # its first
        bounds = [bounds_of(each) for each in self.stacks.values()]
        self.bounds = Bounds(np.concatenate([b.low for b in bounds]), np.concatenate([b.high for b in bounds]))
        moving = (kind for kind in self.kinds if provides(kind, "motion"))
        self.motion = {kind: self.stacks[kind].column(self.stacks[kind].motion(), "motion", 3) for kind in moving}

    def split(self, rows: Array) -> Iterator[tuple[type[Shape], Array]]:
        """Sorted rows, as rows of each kind's own stack."""
        parts = np.split(rows, rows.searchsorted(list(self.first_row.values())[1:]))
        return ((kind, part - first) for (kind, first), part in zip(self.first_row.items(), parts, strict=True))

    def rows_of(self, kind: type[Shape]) -> Array:
        return self.first_row[kind] + np.arange(len(self.stacks[kind])) if kind in self.stacks else np.empty(0, int)

    def may_reach(self, rows: Array, centres: Array, half_side: Array) -> Array:
        """As `Shape.may_reach`, for sorted rows."""
        reaches, start = np.empty(len(rows), bool), 0
        for kind, own in self.split(rows):
            cells, start = slice(start, start + len(own)), start + len(own)
            reaches[cells] = np.ravel(self.stacks[kind][own].may_reach(centres[cells], half_side))
        return reaches

    def planes(self) -> Columns:
        """A row for each face. A curved one has no normal, and its `distance` is its largest coordinate."""
        normals, distances = [], []
        for kind, objects in self.stacks.items():
            if provides(kind, "planes"):
                normal, distance = objects.planes()
            else:
                own = self.bounds[self.rows_of(kind)]
                distance = np.maximum.reduce([*-own.low.T, *own.high.T]).repeat(kind.faces)
                normal = np.zeros((len(distance), 3), np.float32)
            normals.append(normal)
            distances.append(distance)
        return {"normal": np.concatenate(normals, dtype="f4"), "distance": np.concatenate(distances, dtype="f4")}


def bounds_of(objects: Stack) -> Bounds:
    if len(corners := objects.bounds()) != 2:
        raise mistake(objects.__class__.bounds, "bounds must return the lowest corners and the highest")
    bounds = Bounds(*(objects.column(corner, "bounds", 3) for corner in corners))
    if not (bounds.low <= bounds.high).all() or not np.isfinite(bounds.high.sum() - bounds.low.sum()):
        raise mistake(objects.__class__.bounds, "bounds must be finite, with the lowest corner first")
    return bounds


def _open_lamps(groups: dict[type[Shape], tuple[Array, Stack]], kind: type[Shape], glows: Array) -> None:
    """Puts its `lamp_parts` in place of each lamp of a kind."""
    rows, objects = groups[kind]
    if len(lamps := np.flatnonzero(glows[rows])):
        parts, others = objects[lamps].lamp_parts(), np.flatnonzero(~glows[rows])
        groups[kind] = rows[others], objects[others]
        old_rows, old = groups.get(parts.__class__, (rows[:0], parts[rows[:0]]))
        keys = {name: np.concatenate([old.keys[name], column]) for name, column in parts.keys.items()}
        joined = Stack(parts.__class__, len(old) + len(parts), keys, parts.origin)
        groups[parts.__class__] = np.r_[old_rows, rows[lamps].repeat(kind.faces)], joined
