"""Quads and boxes as NumPy arrays, one row a shape, in double precision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tirt.host.scene import Box, Quad

Array: TypeAlias = NDArray[Any]

# Testing every quad against every corner would take quadratic time, and walls are large.
MOST_WALLS = 32
CORNERS_AT_A_TIME = 4096

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def cross(a: Array, b: Array) -> Array:
    """As `np.cross`, whose overhead would be a large part of packing a small scene."""
    return np.asarray(a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT])


def length(a: Array) -> Array:
    return np.sqrt(dot(a, a))


def unit(a: Array) -> Array:
    return np.asarray(a / length(a)[..., None])


def _vectors(shapes: Sequence[object], name: str) -> Array:
    return np.array([getattr(shape, name) for shape in shapes], float).reshape(-1, 3)


@dataclass(frozen=True)
class Quads:
    corner: Array
    u: Array
    v: Array

    @classmethod
    def of(cls, quads: Sequence[Quad]) -> Self:
        return cls(*(_vectors(quads, name) for name in ("corner", "u", "v")))

    def __len__(self) -> int:
        return len(self.corner)

    def __getitem__(self, rows: Array) -> "Quads":
        return Quads(self.corner[rows], self.u[rows], self.v[rows])

    def __add__(self, other: "Quads") -> "Quads":
        return Quads(*map(np.concatenate, ((self.corner, other.corner), (self.u, other.u), (self.v, other.v))))

    def moved(self, by: Array) -> "Quads":
        return Quads(self.corner + by, self.u, self.v)

    def areas(self) -> Array:
        return length(cross(self.u, self.v))

    def centres(self) -> Array:
        return np.asarray(self.corner + (self.u + self.v) / 2)

    def corners(self) -> Array:
        return np.concatenate([self.corner + step for step in (0, self.u, self.v, self.u + self.v)])

    def planes(self) -> tuple[Array, Array]:
        """The front normal n and the distance d of each plane n·p = d."""
        normal = unit(cross(self.u, self.v))
        return normal, dot(normal, self.corner)


@dataclass(frozen=True)
class Boxes:
    """A box holds the points p with low <= axes @ p <= high."""

    axes: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, boxes: Sequence[Box]) -> Self:
        angle = np.radians([box.rotate_y % 360 for box in boxes])
        # Rounded so that quarter turns are exact.
        cos, sin, zero = np.cos(angle).round(15), np.sin(angle).round(15), np.zeros(len(boxes))
        axes = np.array([[cos, zero, -sin], [zero, zero + 1, zero], [sin, zero, cos]]).transpose(2, 0, 1)
        # As in the book, any two opposite corners will do.
        low, high = np.sort([_vectors(boxes, "min"), _vectors(boxes, "max")], axis=0)
        return cls(axes, low, high).moved(_vectors(boxes, "translate"))

    def __len__(self) -> int:
        return len(self.low)

    def __getitem__(self, rows: Array) -> "Boxes":
        return Boxes(self.axes[rows], self.low[rows], self.high[rows])

    def moved(self, by: Array) -> Self:
        shift = dot(self.axes, by[..., None, :])
        return type(self)(self.axes, self.low + shift, self.high + shift)

    def faces(self) -> Quads:
        """Six quads a box, fronts outwards, in the order low x, high x, low y, high y, low z, high z."""
        edges = self.axes * (self.high - self.low)[..., None]
        corner = np.einsum("ni,nij->nj", self.low, self.axes)[:, None].repeat(6, axis=1)
        corner[:, 1::2] += edges
        u, v = edges[:, [2, 1, 0, 2, 1, 0]], edges[:, [1, 2, 2, 0, 0, 1]]
        return Quads(*(vectors.reshape(-1, 3) for vectors in (corner, u, v)))


def can_cast_shadows(quads: Quads, surface_corners: Array, lamp_corners: Array) -> Array:
    """False for the quads, such as a room's walls, whose plane parts no surface from any lamp."""
    largest = np.argsort(-quads.areas(), kind="stable")[:MOST_WALLS]
    normal, distance = quads[largest].planes()

    def sides_reached(corners: Array) -> Array:
        reached = np.zeros((2, len(largest)), bool)
        for first in range(0, len(corners), CORNERS_AT_A_TIME):
            some = corners[first : first + CORNERS_AT_A_TIME]
            height = some @ normal.T - distance
            rounding = 1e-12 * (np.abs(some).sum(axis=1, keepdims=True) + np.abs(distance))
            reached |= [(height > rounding).any(axis=0), (height < -rounding).any(axis=0)]
        return reached

    surface_above, surface_below = sides_reached(surface_corners)
    lamp_above, lamp_below = sides_reached(lamp_corners)
    casts = np.ones(len(quads), bool)
    casts[largest] = (surface_above & lamp_below) | (surface_below & lamp_above)
    return casts


def walls_of(quads: Quads, low: Array, high: Array) -> Array:
    """For each side of an axis-aligned box, in the order of `Boxes.faces`, a quad that is that whole side, or -1."""
    corners = quads.corners().reshape(4, -1, 3)
    rounding = 1e-12 * (high - low)
    at_low, at_high = corners <= low + rounding, corners >= high - rounding
    # A parallelogram whose four corners are corners of the box, and lie in one of its sides, is that side.
    spans_box = (at_low | at_high).all(axis=(0, 2)) & (high - low > 0).all()
    walls = np.full(6, -1)
    rows, sides = np.nonzero(
        np.stack([at_low.all(axis=0), at_high.all(axis=0)], -1).reshape(-1, 6) & spans_box[:, None]
    )
    walls[sides] = rows
    return walls
