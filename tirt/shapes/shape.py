"""The contract of a shape."""

from typing import ClassVar

import numpy as np

from tirt.base.arrays import Array
from tirt.kinds.kind import Kind, Stacked, on_device, on_host, provides
from tirt.kinds.views import Stack
from tirt.runtime.maths import fast_sqrt, unit
from tirt.runtime.prelude import OnDevice, Ref, Several, ti, vec2, vec3
from tirt.runtime.tables import Columns
from tirt.shapes.rays import Ray, Surface, curved_surface


class Shape(Kind):
    """A surface that rays can hit. It has a key `material: str`, and is placed by keys of the type `Point`.

    Every shape has `bounds`, `intersect` and `normal_at`. To be a lamp it also needs `surface_area` and
    `sample_point`; to hold a medium, `span`. The other methods make it faster or more precise.
    """

    faces: ClassVar[int] = 1  # the primitives that each object is made of

    @classmethod
    def required(cls) -> list[str]:
        has_normal = provides(cls, "planes") or cls.surface_at is not Shape.surface_at
        needs = {"normal_at": not has_normal, "move": provides(cls, "motion")}
        needs["pdf_towards"] = cls.sample_towards is not Shape.sample_towards
        return ["bounds", "intersect", *(name for name, is_needed in needs.items() if is_needed)]

    @classmethod
    def can_be_lamp(cls) -> bool:
        is_sampled = provides(cls, "sample_point") or provides(cls, "pdf_towards")
        return provides(cls, "lamp_parts") or (is_sampled and provides(cls, "surface_area") and cls.faces == 1)

    @on_host
    def bounds(self: Stacked) -> tuple[Array, Array]:
        """The lowest and the highest corner of a box along the axes that holds each object, at every time."""

    @on_device
    def intersect(self: OnDevice, ray: Ref[Ray], t_max: ti.f32) -> tuple[ti.u1, ti.f32, ti.i32]:
        """Whether the ray meets the shape at some t in (0, t_max], the least such t, and the face, counted from 0."""

    @ti.func
    def blocks(self: OnDevice, ray: Ref[Ray], t_max: ti.f32) -> Several:
        """As `intersect` without the face, for shadow rays. A shape may have a quicker way."""
        found, t, _face = self.intersect(ray, t_max)
        return found, t

    @on_device
    def normal_at(self: OnDevice, point: vec3) -> vec3:
        """The unit normal of the front, at a point of the shape."""

    @on_host
    def planes(self: Stacked) -> tuple[Array, Array]:
        """In place of `normal_at`, for flat faces with the skin of `slabs.py`: each one's n and d in n·p = d."""

    @ti.func
    def surface_at(self: OnDevice, ray: Ref[Ray], t: ti.f32, error: ti.f32) -> Surface:
        """The geometry at a hit. `error` is a generous bound on rounding; a shape may know a closer one."""
        point = ray.origin + t * ray.direction
        front = self.normal_at(point)
        return curved_surface(point, front, front.dot(ray.direction) < 0, error)

    @ti.func
    def uv_at(self: OnDevice, surface: Ref[Surface], face: ti.i32) -> vec2:
        """The texture coordinates of `surface.point`."""
        return vec2(0)

    def may_reach(self: Stacked, centres: Array, half_side: Array) -> Array:
        """Given a grid's cell for each object, False where the object surely misses it. This only saves time."""
        return np.ones(len(centres), bool)

    @on_host
    def surface_area(self: Stacked) -> Array:
        """The area of each object."""

    @on_device
    def sample_point(self: OnDevice, u: vec2) -> vec3:
        """A point of the shape, uniform by area."""

    @ti.func
    def sample_towards(self: OnDevice, ray: Ref[Ray], u: vec2) -> Several:
        """The direction and distance from `ray.origin` to a random point of a lamp. Write it with `pdf_towards`."""
        to_lamp = self.sample_point(u) - ray.origin
        return unit(to_lamp), fast_sqrt(to_lamp.norm_sqr())

    @on_device
    def pdf_towards(self: OnDevice, ray: Ref[Ray]) -> ti.f32:
        """The density per solid angle of a ray that meets the lamp, if `sample_towards` does not go by area."""

    def pack_lamp(self: Stacked) -> Columns:
        """As `pack`, for `sample_point` and `sample_towards`."""
        return self.packed()

    @on_host
    def lamp_parts(self: Stacked) -> Stack:
        """Simpler shapes, one for each face, that stand in for the objects that are lamps."""

    @on_device
    def span(self: OnDevice, ray: Ref[Ray]) -> tuple[ti.f32, ti.f32]:
        """The t at which the ray's whole line enters a convex shape, and leaves it. For a miss, enter >= leave."""

    @on_host
    def motion(self: Stacked) -> Array:
        """How far each object moves while the shutter is open. Write it with `move`."""

    @on_device
    def move(self: OnDevice, by: vec3) -> None:
        """Shifts what is packed."""
