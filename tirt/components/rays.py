"""Rays, what they hit, and how they leave it."""

from tirt.runtime.prelude import Record, Template, ti, vec3

FAR = 3e38
ROUNDING = 2.0**-21  # bounds the relative error of evaluating a plane's equation in single precision


@ti.dataclass
class Ray(Record):
    origin: vec3
    direction: vec3  # unit length
    time: ti.f32


@ti.dataclass
class Hit(Record):
    t: ti.f32
    face: ti.i32  # negative for a miss


@ti.dataclass
class Surface(Record):
    point: vec3
    normal: vec3  # on the side that the ray came from; zero in a medium
    is_front: ti.u1  # whether that side is the front
    error: ti.f32  # the most that rounding can have put the point off the surface
    face: ti.i32
    above: vec3  # the point, but surely on the side that the ray came from
    thickness: ti.f32  # from there to a point that is surely on the other side


@ti.func
def rounding_error(point: Template) -> ti.f32:
    return ROUNDING * ti.abs(point).sum()


@ti.func
def rounding_along(ray: Template, t: Template) -> vec3:
    """The most that rounding can put the ray's point at t off, along each axis."""
    return ROUNDING * (ti.abs(ray.origin) + t * ti.abs(ray.direction))


@ti.func
def lifted(surface: Template, side: Template) -> vec3:
    """Where rays leave from, with `side` 1 to go back and -1 to go through.

    The book's fixed offset would be too small for a large scene and too large for a small one.
    """
    return surface.above + ti.min(side, 0) * surface.thickness * surface.normal
