"""Parallelograms."""

from collections.abc import Iterator

import numpy as np

from tirt.base import limits
from tirt.base.arrays import PARALLEL, Array, cross, dot, length, unit
from tirt.kinds.keys import Point, Vector
from tirt.kinds.kind import Stacked
from tirt.runtime import backend
from tirt.runtime.maths import greater, lesser
from tirt.runtime.prelude import OnDevice, Ref, Several, ti, vec2, vec3
from tirt.runtime.tables import Columns
from tirt.shapes.rays import FAR, ROUNDING, Ray, Surface, rounding_along, rounding_error
from tirt.shapes.shape import Shape
from tirt.shapes.slabs import AT_ONCE, QUAD_SKIN

MOST_SECANT = 2**15  # of the angle of incidence; a ray that grazes more than this is not held up any sooner


class Quad(Shape):
    """The parallelogram `corner + a·u + b·v` for a, b in [0, 1]. Its front is `u × v`."""

    corner: Point
    u: Vector
    v: Vector
    material: str

    def faults(self: Stacked) -> Iterator[tuple[Array, str]]:
        u, v = length(self.u), length(self.v)
        yield self.surface_area() <= PARALLEL * u * v, "has no area: u and v are parallel, or one is zero"
        yield np.minimum(u, v) < limits.MIN_LENGTH, f"has an edge shorter than the limit of {limits.MIN_LENGTH}"

    def bounds(self: Stacked) -> tuple[Array, Array]:
        low, high = (self.corner + end(self.u, 0) + end(self.v, 0) for end in (np.minimum, np.maximum))
        return low, high

    def planes(self: Stacked) -> tuple[Array, Array]:
        normal = unit(cross(self.u, self.v))
        return normal, dot(normal, self.corner)

    def may_reach(self: Stacked, centres: Array, half_side: Array) -> Array:
        normal, distance = self.planes()
        return np.abs(dot(normal, centres) - distance) <= np.abs(normal) @ half_side

    def surface_area(self: Stacked) -> Array:
        return length(cross(self.u, self.v))

    def pack(self: Stacked) -> Columns:
        """The book's plane coordinates, but as lengths from the middle: alpha_axis·p - alpha_centre, and beta."""
        normal, distance = self.planes()
        alpha, beta = unit(cross(self.v, normal)), unit(cross(normal, self.u))
        centre, size = self.corner + (self.u + self.v) / 2, np.stack([dot(alpha, self.u), dot(beta, self.v)], -1)
        return {
            "normal": normal,
            "distance": distance,
            "alpha_axis": alpha,
            "alpha_centre": dot(alpha, centre),
            "beta_axis": beta,
            "beta_centre": dot(beta, centre),
            "half_size": size / 2 * (1 + ROUNDING),  # their values at the rim
        }

    def pack_lamp(self: Stacked) -> Columns:
        return {"corner": self.corner, "u": self.u, "v": self.v}

    @ti.func
    def sample_point(self: OnDevice, u: vec2) -> vec3:
        return self.corner + u.x * self.u + u.y * self.v

    @ti.func
    def intersect(self: OnDevice, ray: Ref[Ray], t_max: ti.f32) -> Several:
        found, t = self._meet(ray, t_max, True)
        return found, t, 0

    @ti.func
    def blocks(self: OnDevice, ray: Ref[Ray], t_max: ti.f32) -> Several:
        return self._meet(ray, t_max, False)

    @ti.func
    def uv_at(self: OnDevice, surface: Ref[Surface], face: ti.i32) -> vec2:
        return self._place_of(surface.point) / (2 * self.half_size) + 0.5

    @ti.func
    def _meet(self: OnDevice, ray: Ref[Ray], t_max: ti.f32, has_skin: Ref[bool]) -> Several:
        """The ray-plane test, with the skin that `slabs.py` explains. `&`, unlike `and`, does not branch."""
        inverse = 1 / (self.normal.dot(ray.direction) + 1e-25)  # finite, even for a ray along the plane
        t = (self.distance - self.normal.dot(ray.origin)) * inverse
        error, secant = rounding_error(ray.origin) + ROUNDING * t, lesser(ti.abs(inverse), MOST_SECANT)
        drift = vec2(self.alpha_axis.dot(ray.direction), self.beta_axis.dot(ray.direction))
        outside = ti.abs(self._place_of(ray.origin) + t * drift) - self.half_size
        found = (t > 0) & (t <= FAR)  # fast math may still have made it infinite
        if ti.static(backend.name() == "cpu"):  # most rays miss by far. On a GPU they would wait for those that do not
            found &= greater(outside.x, outside.y) <= (QUAD_SKIN + 1) * error * secant
        if ti.static(backend.name() != "cpu") or found:
            way = error * secant  # through the skin
            if ti.static(has_skin):
                way = QUAD_SKIN * ti.abs(self.normal).dot(rounding_along(ray, t)) * secant
                t = greater(t - way, AT_ONCE)
            # A ray that is over the quad anywhere on that way meets it, so that none slips through a shared edge.
            outside -= way * ti.abs(drift)
            found &= greater(outside.x, outside.y) <= error
        return found & (t <= t_max), t

    @ti.func
    def _place_of(self: OnDevice, point: vec3) -> vec2:
        return vec2(self.alpha_axis.dot(point) - self.alpha_centre, self.beta_axis.dot(point) - self.beta_centre)
