"""Shapes as NumPy arrays, one row a shape, in double precision."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tirt.base.arrays import Array, cross, dot, length, triples, unit
from tirt.description.scene import Box, Quad, Sphere


def vectors_of(shapes: Sequence[object], name: str) -> Array:
    return triples(map(operator.attrgetter(name), shapes))


@dataclass(frozen=True)
class Rows:
    """Arrays of one length, selected from and joined together."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class Bounds(Rows):
    """Boxes along the axes."""

    low: Array
    high: Array

    def centres(self) -> Array:
        return np.asarray((self.low + self.high) / 2)

    def whole(self) -> "Bounds":
        """One box around them all."""
        # NumPy is slow along a short last axis.
        low, high = ([end(axis) for axis in side.T] for side, end in ((self.low, np.min), (self.high, np.max)))
        return Bounds(np.array(low), np.array(high))


@dataclass(frozen=True)
class Quads(Rows):
    corner: Array
    u: Array
    v: Array

    @classmethod
    def of(cls, quads: Sequence[Quad]) -> Self:
        return cls(*(vectors_of(quads, name) for name in ("corner", "u", "v")))

    def moved(self, by: Array) -> Self:
        return replace(self, corner=self.corner + by)

    def areas(self) -> Array:
        return length(cross(self.u, self.v))

    def bounds(self) -> Bounds:
        return Bounds(*(self.corner + end(self.u, 0) + end(self.v, 0) for end in (np.minimum, np.maximum)))

    def planes(self) -> tuple[Array, Array]:
        """The front normal n and the distance d of each plane n·p = d."""
        normal = unit(cross(self.u, self.v))
        return normal, dot(normal, self.corner)

    def may_reach(self, centres: Array, half_side: Array) -> Array:
        """Into a cell each: by their planes."""
        normal, distance = self.planes()
        return np.asarray(np.abs(dot(normal, centres) - distance) <= np.abs(normal) @ half_side)


@dataclass(frozen=True)
class Boxes(Rows):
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
        corners = vectors_of(boxes, "min"), vectors_of(boxes, "max")
        return cls(axes, np.minimum(*corners), np.maximum(*corners)).moved(vectors_of(boxes, "translate"))

    def moved(self, by: Array) -> Self:
        shift = dot(self.axes, by[..., None, :])
        return type(self)(self.axes, self.low + shift, self.high + shift)

    def bounds(self) -> Bounds:
        centre = np.einsum("ni,nij->nj", (self.low + self.high) / 2, self.axes)
        reach = np.einsum("ni,nij->nj", (self.high - self.low) / 2, np.abs(self.axes))
        return Bounds(centre - reach, centre + reach)

    def planes(self) -> tuple[Array, Array]:
        """Six a box, fronts outwards, in the order low x, high x, low y, high y, low z, high z."""
        return np.stack([-self.axes, self.axes], 2).reshape(-1, 3), np.stack([-self.low, self.high], 2).ravel()

    def may_reach(self, centres: Array, half_side: Array) -> Array:
        """Into a cell each: by their own axes."""
        along, reach = dot(self.axes, centres[:, None]), dot(np.abs(self.axes), half_side)
        return np.asarray(((along + reach >= self.low) & (along - reach <= self.high)).all(axis=1))

    def faces(self) -> Quads:
        """The same six as quads, each the way up that the book has it."""
        edges = self.axes * (self.high - self.low)[..., None]
        corner = np.einsum("ni,nij->nj", self.low, self.axes)[:, None] + _FACE_CORNERS @ edges
        return Quads(*(vectors.reshape(-1, 3) for vectors in (corner, _FACE_U @ edges, _FACE_V @ edges)))


_FACE_CORNERS = np.array([(0, 0, 0), (1, 0, 1), (0, 0, 0), (0, 1, 1), (1, 0, 0), (0, 0, 1)], float)
_FACE_U = np.array([(0, 0, 1), (0, 0, -1), (1, 0, 0), (1, 0, 0), (-1, 0, 0), (1, 0, 0)], float)
_FACE_V = np.array([(0, 1, 0), (0, 1, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0), (0, 1, 0)], float)


@dataclass(frozen=True)
class Spheres(Rows):
    centre: Array
    motion: Array
    radius: Array

    @classmethod
    def of(cls, spheres: Sequence[Sphere]) -> Self:
        centre, motion = vectors_of(spheres, "center"), np.zeros((len(spheres), 3))
        moving = [row for row, sphere in enumerate(spheres) if sphere.center2]
        motion[moving] = vectors_of([spheres[row] for row in moving], "center2") - centre[moving]
        return cls(centre, motion, np.array([sphere.radius for sphere in spheres], float))

    def moved(self, by: Array) -> Self:
        return replace(self, centre=self.centre + by)

    def areas(self) -> Array:
        return np.asarray(4 * np.pi * self.radius**2)

    def bounds(self) -> Bounds:
        """Over the whole of their motion."""
        radius = self.radius[:, None]
        return Bounds(
            self.centre + np.minimum(self.motion, 0) - radius, self.centre + np.maximum(self.motion, 0) + radius
        )

    def may_reach(self, centres: Array, half_side: Array) -> Array:
        """Into a cell each, at any time."""
        gap = np.maximum(np.abs(self.centre + self.motion / 2 - centres) - half_side - np.abs(self.motion) / 2, 0)
        return np.asarray(dot(gap, gap) <= self.radius**2)
