"""Boxes, turned about the y axis. One slab test stands for the book's six quads."""

import functools
from collections.abc import Iterator

import numpy as np

from tirt.base import limits
from tirt.base.arrays import Array, dot
from tirt.kinds.keys import Coordinate, Point, Vector
from tirt.kinds.kind import Stacked
from tirt.kinds.views import Stack
from tirt.runtime.prelude import OnDevice, Ref, Several, ti, vec2, vec3
from tirt.runtime.tables import Columns
from tirt.shapes.quad import Quad
from tirt.shapes.rays import ROUNDING, Ray, Surface, rounding_along
from tirt.shapes.shape import Shape
from tirt.shapes.slabs import BOX_SKIN, Slabs, crossing, slabs_between

# The faces of the unit cube as the book's quads: low x, high x, low y, high y, low z, high z.
CORNERS = np.array([(0, 0, 0), (1, 0, 1), (0, 0, 0), (0, 1, 1), (1, 0, 0), (0, 0, 1)], float)
U = np.array([(0, 0, 1), (0, 0, -1), (1, 0, 0), (1, 0, 0), (-1, 0, 0), (1, 0, 0)], float)
V = np.array([(0, 1, 0), (0, 1, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0), (0, 1, 0)], float)


class Box(Shape):
    """The box from `min` to `max`, turned `rotate_y` degrees about the y axis, then moved by `translate`."""

    min: Vector
    max: Vector
    material: str
    rotate_y: Coordinate = 0.0
    translate: Point = (0.0, 0.0, 0.0)

    faces = 6

    def faults(self: Stacked) -> Iterator[tuple[Array, str]]:
        is_flat = (np.abs(self.max - self.min) < limits.MIN_LENGTH).any(axis=1)
        yield is_flat, "has no volume: min and max share a coordinate; use a quad for a flat shape"

    @functools.cached_property
    def _frame(self: Stacked) -> tuple[Array, Array, Array]:
        """Each box holds the points p with low <= axes @ p <= high. As in the book, any opposite corners will do."""
        angle = np.radians(self.rotate_y[:, 0] % 360)
        cos, sin, zero = np.cos(angle).round(15), np.sin(angle).round(15), 0 * angle  # quarter turns are exact
        axes = np.array([[cos, zero, -sin], [zero, zero + 1, zero], [sin, zero, cos]]).transpose(2, 0, 1)
        shift = dot(axes, self.translate[:, None])
        return axes, np.minimum(self.min, self.max) + shift, np.maximum(self.min, self.max) + shift

    def bounds(self: Stacked) -> tuple[Array, Array]:
        axes, low, high = self._frame
        centre = np.einsum("ni,nij->nj", (low + high) / 2, axes)
        reach = np.einsum("ni,nij->nj", (high - low) / 2, np.abs(axes))
        return centre - reach, centre + reach

    def planes(self: Stacked) -> tuple[Array, Array]:
        axes, low, high = self._frame
        return np.stack([-axes, axes], 2).reshape(-1, 3), np.stack([-low, high], 2).ravel()

    def may_reach(self: Stacked, centres: Array, half_side: Array) -> Array:
        axes, low, high = self._frame
        along, reach = dot(axes, centres[:, None]), dot(np.abs(axes), half_side)
        return ((along + reach >= low) & (along - reach <= high)).all(axis=1)

    def lamp_parts(self: Stacked) -> Stack:
        axes, low, high = self._frame
        edges = axes * (high - low)[..., None]
        keys = {"corner": np.einsum("ni,nij->nj", low, axes)[:, None] + CORNERS @ edges, "u": U @ edges, "v": V @ edges}
        return Stack(Quad, 6 * len(axes), {name: each.reshape(-1, 3) for name, each in keys.items()}, self.origin)

    def pack(self: Stacked) -> Columns:
        axes, low, high = self._frame
        return {"cos": axes[:, 2, 2], "sin": axes[:, 2, 0], "low": low, "high": high}

    @ti.func
    def intersect(self: OnDevice, ray: Ref[Ray], t_max: ti.f32) -> Several:
        slabs, face = self._slabs(ray), 0
        found, t = self._first_crossing(slabs)
        if found:
            x, y, z = BOX_SKIN * rounding_along(ray, t)
            cos, sin = ti.abs(self.cos), ti.abs(self.sin)
            t, face = crossing(slabs, slabs.enter <= 0, vec3(cos * x + sin * z, y, sin * x + cos * z))
        return found & (t <= t_max), t, face

    @ti.func
    def blocks(self: OnDevice, ray: Ref[Ray], t_max: ti.f32) -> Several:
        found, t = self._first_crossing(self._slabs(ray))
        t *= 1 + ROUNDING  # so that a quad in the same plane comes first
        return found & (t <= t_max), t

    @ti.func
    def span(self: OnDevice, ray: Ref[Ray]) -> Several:
        slabs = self._slabs(ray)
        return slabs.enter, slabs.leave

    @ti.func
    def uv_at(self: OnDevice, surface: Ref[Surface], face: ti.i32) -> vec2:
        """Each face shows the whole texture, as seen from outside."""
        x, y, z = (self._unturn(surface.point) - self.low) / (self.high - self.low)
        along_z = ti.select(face & 1, 1 - z, z)
        return vec2(ti.select(face < 2, along_z, ti.select(face == 4, 1 - x, x)), ti.select(face >> 1 == 1, along_z, y))

    @ti.func
    def _slabs(self: OnDevice, ray: Ref[Ray]) -> Slabs:
        return slabs_between(self.low, self.high, self._unturn(ray.origin), self._unturn(ray.direction))

    @ti.func
    def _first_crossing(self: OnDevice, slabs: Ref[Slabs]) -> Several:
        t = ti.select(slabs.enter <= 0, slabs.leave, slabs.enter)
        return (slabs.enter <= slabs.leave * (1 + ROUNDING)) & (t > 0), t

    @ti.func
    def _unturn(self: OnDevice, v: Ref[vec3]) -> vec3:
        return vec3(self.cos * v.x - self.sin * v.z, v.y, self.sin * v.x + self.cos * v.z)
