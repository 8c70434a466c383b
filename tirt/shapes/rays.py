"""Rays, what they hit, and how they leave it."""

from tirt.runtime.internals import record
from tirt.runtime.prelude import Numeric, Record, Ref, ti, vec3

FAR = 3e38
ROUNDING = 2.0**-21  # bounds the relative error of evaluating a plane's equation in single precision


@record
class Ray(Record):
    origin: vec3
    direction: vec3  # unit length
    time: ti.f32


@record
class Hit(Record):
    t: ti.f32
    face: ti.i32  # numbered through all the shapes; negative for a miss


@record
class Surface(Record):
    """The geometry at a hit."""

    point: vec3
    normal: vec3  # on the side that the ray came from
    is_front: ti.u1  # whether that side is the front
    error: ti.f32  # the most that rounding can have put the point off the surface
    above: vec3  # the point, but surely on the side that the ray came from
    thickness: ti.f32  # from there to a point that is surely on the other side
    is_curved: ti.u1


@ti.func
def rounding_error(point: Ref[vec3]) -> ti.f32:
    return ROUNDING * ti.abs(point).sum()


@ti.func
def rounding_along(ray: Ref[Ray], t: Numeric) -> vec3:
    """The most that rounding can put the ray's point at t off, along each axis."""
    return ROUNDING * (ti.abs(ray.origin) + t * ti.abs(ray.direction))


@ti.func
def curved_surface(point: Ref[vec3], front: Ref[vec3], is_front: ti.u1, error: ti.f32) -> Surface:
    """The `Surface` at a point that is within `error` of it.

    The book's fixed ray offset would be too small for a large scene and too large for a small one.
    """
    normal = ti.select(is_front, front, -front)
    return Surface(point, normal, is_front, error, point + error * normal, 2 * error, True)


@ti.func
def front_of(surface: Ref[Surface]) -> vec3:
    """The normal of the surface's front."""
    return ti.select(surface.is_front, surface.normal, -surface.normal)
