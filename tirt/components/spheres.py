"""Spheres. The book's quadratic is rearranged so that single precision is enough for any radius and distance."""

import math

from tirt.components.rays import ROUNDING, rounding_error
from tirt.packing.shapes import NO_POWER
from tirt.runtime.maths import fast_sqrt, greater, lesser, unit
from tirt.runtime.prelude import Record, Several, Template, ti, vec2, vec3


@ti.dataclass
class Sphere(Record):
    centre: vec3
    radius: ti.f32
    power: ti.f32  # of the origin, worked out in double precision; NO_POWER if the sphere is far from there
    face: ti.i32


@ti.func
def at_time(world: Template, has: Template, sphere: Template, time: ti.f32) -> Sphere:
    moved = sphere
    if ti.static(has.motion):
        moved.centre += time * world.motions[sphere.face]
    return moved


@ti.func
def power_of(sphere: Template, point: Template) -> ti.f32:
    """|point - centre|² - radius², which is negative inside.

    For a ground of radius 1,000 that difference would lose every digit of a height below 0.0001.
    """
    about_origin = point.dot(point - 2 * sphere.centre) + sphere.power
    return ti.select(sphere.power < NO_POWER, about_origin, (point - sphere.centre).norm_sqr() - sphere.radius**2)


@ti.func
def span_of_sphere(sphere: Template, ray: Template) -> Several:
    """The t at which the ray's line enters and leaves. Both are 0 for a miss."""
    discriminant, enter, leave = _discriminant(sphere, ray), 0.0, 0.0
    if discriminant > 0:
        enter, leave = roots(sphere, ray, discriminant)
    return enter, leave


@ti.func
def hit_sphere(sphere: Template, ray: Template, t_max: ti.f32) -> Several:
    discriminant, found, t = _discriminant(sphere, ray), False, 0.0
    if discriminant > 0:
        # The sphere that a ray has just left lies behind it, and is not worth a square root.
        if ((sphere.centre - ray.origin).dot(ray.direction) > 0) | (power_of(sphere, ray.origin) < 0):
            enter, leave = roots(sphere, ray, discriminant)
            t = ti.select(enter > 0, enter, leave)
            found = (t > 0) & (t <= t_max)
    return found, t


@ti.func
def _discriminant(sphere: Template, ray: Template) -> ti.f32:
    """The book's h² - power, which would cancel from afar."""
    return sphere.radius**2 - (sphere.centre - ray.origin).cross(ray.direction).norm_sqr()


@ti.func
def roots(sphere: Template, ray: Template, discriminant: ti.f32) -> Several:
    """Their product is the origin's power, so its sign alone decides whether the sphere lies behind a ray."""
    h, power = (sphere.centre - ray.origin).dot(ray.direction), power_of(sphere, ray.origin)
    half_chord = fast_sqrt(ti.max(ti.select(power < sphere.radius**2, h * h - power, discriminant), 1e-30))
    larger = h + ti.select(h < 0, -half_chord, half_chord)
    return lesser(larger, power / larger), greater(larger, power / larger)


@ti.func
def onto_sphere(sphere: Template, point: vec3) -> Several:
    """The point put back on the sphere, the outward normal, and the most that rounding can have left it off."""
    outward = unit(point - sphere.centre)
    height = power_of(sphere, point) / (outward.dot(point - sphere.centre) + sphere.radius)
    error = rounding_error(point) + ti.select(sphere.power < NO_POWER, rounding_error(point), ROUNDING * sphere.radius)
    return point - height * outward, outward, error


@ti.func
def sphere_uv(outward: vec3) -> vec2:
    around, up = ti.atan2(-outward.z, outward.x), ti.atan2(outward.xz.norm(), -outward.y)
    return vec2(around / math.tau + 0.5, up / math.pi)


@ti.func
def cone_towards(sphere: Template, point: Template) -> Several:
    """The axis and the height, 1 - cos θ, of the directions in which a point sees the sphere: all, from inside."""
    axis, height, power = vec3(0, 0, 1), 2.0, power_of(sphere, point)
    if power > 0:
        distance_squared = power + sphere.radius**2
        axis = unit(sphere.centre - point)
        height = ti.max(sphere.radius**2 / distance_squared / (1 + fast_sqrt(power / distance_squared)), 1e-30)
    return axis, height
