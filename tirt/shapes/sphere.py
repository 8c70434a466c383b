"""Spheres. The book's quadratic is rearranged so that single precision is enough for any radius and distance."""

import math

import numpy as np

from tirt.base.arrays import Array, dot
from tirt.kinds.keys import Length, Point
from tirt.kinds.kind import Stacked
from tirt.runtime.maths import fast_sqrt, greater, lesser, unit
from tirt.runtime.prelude import OnDevice, Ref, Several, ti, vec2, vec3
from tirt.runtime.tables import Columns
from tirt.sampling.warps import pdf_cone, sample_cone, turn_to
from tirt.shapes.rays import ROUNDING, Ray, Surface, curved_surface, front_of, rounding_error
from tirt.shapes.shape import Shape

NO_POWER = 3e38


class Sphere(Shape):
    """A sphere, which with `center2` moves there while the shutter is open. Its front is its outside."""

    center: Point
    radius: Length
    material: str
    center2: Point | None = None

    def motion(self: Stacked) -> Array:
        return np.where(np.isnan(self.center2), 0, self.center2 - self.center)

    def bounds(self: Stacked) -> tuple[Array, Array]:
        return np.fmin(self.center, self.center2) - self.radius, np.fmax(self.center, self.center2) + self.radius

    def may_reach(self: Stacked, centres: Array, half_side: Array) -> Array:
        half_way = self.motion() / 2
        gap = np.maximum(np.abs(self.center + half_way - centres) - half_side - np.abs(half_way), 0)
        return dot(gap, gap) <= self.radius[:, 0] ** 2

    def surface_area(self: Stacked) -> Array:
        return 4 * np.pi * self.radius**2

    def pack(self: Stacked) -> Columns:
        """`power` is that of the origin, worked out in double precision, if the sphere stays near there."""
        centre_squared, radius_squared = dot(self.center, self.center), self.radius[:, 0] ** 2
        is_near = (centre_squared < 4 * radius_squared) & (dot(self.motion(), self.motion()) == 0)
        power = np.where(is_near, centre_squared - radius_squared, NO_POWER)
        return {"center": self.center, "radius": self.radius, "power": power}

    @ti.func
    def move(self: OnDevice, by: vec3) -> None:
        self.center += by

    @ti.func
    def intersect(self: OnDevice, ray: Ref[Ray], t_max: ti.f32) -> Several:
        discriminant, found, t = self._discriminant(ray), False, 0.0
        if discriminant > 0:
            # The sphere that a ray has just left lies behind it, and is not worth a square root.
            if ((self.center - ray.origin).dot(ray.direction) > 0) | (self._power_of(ray.origin) < 0):
                enter, leave = self._roots(ray, discriminant)
                t = ti.select(enter > 0, enter, leave)
                found = (t > 0) & (t <= t_max)
        return found, t, 0

    @ti.func
    def span(self: OnDevice, ray: Ref[Ray]) -> Several:
        discriminant, enter, leave = self._discriminant(ray), 0.0, 0.0
        if discriminant > 0:
            enter, leave = self._roots(ray, discriminant)
        return enter, leave

    @ti.func
    def surface_at(self: OnDevice, ray: Ref[Ray], t: ti.f32, error: ti.f32) -> Surface:
        """The point is put back on the sphere, because its t is only as precise as the ray is short."""
        point = ray.origin + t * ray.direction
        outward, error = unit(point - self.center), rounding_error(point)
        error += ti.select(self.power < NO_POWER, error, ROUNDING * self.radius)
        point -= self._power_of(point) / (outward.dot(point - self.center) + self.radius) * outward
        # By its direction, a ray that grazes could seem to be inside.
        return curved_surface(point, outward, self._power_of(ray.origin) > 0, error)

    @ti.func
    def uv_at(self: OnDevice, surface: Ref[Surface], face: ti.i32) -> vec2:
        outward = front_of(surface)
        around, up = ti.atan2(-outward.z, outward.x), ti.atan2(outward.xz.norm(), -outward.y)
        return vec2(around / math.tau + 0.5, up / math.pi)

    @ti.func
    def sample_towards(self: OnDevice, ray: Ref[Ray], u: vec2) -> Several:
        """Uniform in the cone of directions that the sphere fills."""
        axis, height = self._cone_from(ray.origin)
        local = sample_cone(u, height)
        aimed = Ray(ray.origin, turn_to(axis, local))
        # From the sample, not by a test, which rounding could make miss a small lamp.
        enter, leave = self._roots(aimed, self.radius**2 - (self.center - ray.origin).norm_sqr() * local.xy.norm_sqr())
        return aimed.direction, ti.select(enter > 0, enter, leave)

    @ti.func
    def pdf_towards(self: OnDevice, ray: Ref[Ray]) -> ti.f32:
        return pdf_cone(self._cone_from(ray.origin)[1])

    @ti.func
    def _power_of(self: OnDevice, point: Ref[vec3]) -> ti.f32:
        """|point - center|² - radius², which is negative inside.

        For a ground of radius 1,000 that difference would lose every digit of a height below 0.0001.
        """
        about_origin = point.dot(point - 2 * self.center) + self.power
        return ti.select(self.power < NO_POWER, about_origin, (point - self.center).norm_sqr() - self.radius**2)

    @ti.func
    def _discriminant(self: OnDevice, ray: Ref[Ray]) -> ti.f32:
        """The book's h² - power, in a form that does not cancel from afar."""
        return self.radius**2 - (self.center - ray.origin).cross(ray.direction).norm_sqr()

    @ti.func
    def _roots(self: OnDevice, ray: Ref[Ray], discriminant: ti.f32) -> Several:
        """The two t, lesser first. Their product is the origin's power, whose sign tells whether it is inside."""
        h, power = (self.center - ray.origin).dot(ray.direction), self._power_of(ray.origin)
        half_chord = fast_sqrt(ti.max(ti.select(power < self.radius**2, h * h - power, discriminant), 1e-30))
        larger = h + ti.select(h < 0, -half_chord, half_chord)
        return lesser(larger, power / larger), greater(larger, power / larger)

    @ti.func
    def _cone_from(self: OnDevice, point: Ref[vec3]) -> Several:
        """The axis and the height, 1 - cos θ, of the directions in which a point sees the sphere: all, from inside."""
        axis, height, power = vec3(0, 0, 1), 2.0, self._power_of(point)
        if power > 0:
            distance_squared = power + self.radius**2
            axis = unit(self.center - point)
            height = ti.max(self.radius**2 / distance_squared / (1 + fast_sqrt(power / distance_squared)), 1e-30)
        return axis, height
