"""Warps: uniform numbers in, points and directions out, by inversion. Each `sample_x` has its `pdf_x`.

Directions have unit length, hemispheres lie about +z, and a direction's pdf is per solid angle. A warp keeps the
precision of its argument, so it builds a `ti.Vector`, not a `vec3`.
"""

import math
from typing import Any

from tirt.runtime.maths import fast_sqrt, on_unit_circle
from tirt.runtime.prelude import Numeric, Ref, Several, ti, vec2, vec3
from tirt.runtime.tables import Table


@ti.func
def sample_disk(u: vec2) -> vec2:
    return fast_sqrt(u.x) * on_unit_circle(u.y)


@ti.func
def sample_sphere(u: vec2) -> vec3:
    around = 2 * fast_sqrt(u.x * (1 - u.x)) * on_unit_circle(u.y)
    return ti.Vector([around.x, around.y, 1 - 2 * u.x])


@ti.func
def pdf_sphere(direction: vec3) -> Any:
    return 1 / (4 * math.pi)


@ti.func
def sample_hemisphere(u: vec2) -> vec3:
    """Heights are uniform on a sphere, so the upper half of them is the hemisphere."""
    return sample_sphere(ti.Vector([u.x / 2, u.y]))


@ti.func
def pdf_hemisphere(direction: vec3) -> Any:
    return ti.select(direction.z >= 0, 1 / (2 * math.pi), 0.0)


@ti.func
def sample_cone(u: vec2, height: Numeric) -> vec3:
    """Uniform in the cap of the unit sphere that has this height, 1 - cos θ: 1 for the hemisphere, 2 for all."""
    drop = u.x * height
    around = fast_sqrt(drop * (2 - drop)) * on_unit_circle(u.y)
    return ti.Vector([around.x, around.y, 1 - drop])


@ti.func
def pdf_cone(height: Numeric) -> Any:
    """Of a direction within the cone."""
    return 1 / (2 * math.pi * height)


@ti.func
def sample_cosine(u: vec2) -> vec3:
    """A point of the disk, lifted to the hemisphere."""
    on_disk = sample_disk(u)
    return ti.Vector([on_disk.x, on_disk.y, fast_sqrt(1 - u.x)])


@ti.func
def pdf_cosine(cos_theta: Numeric) -> Any:
    return ti.max(cos_theta, 0) * (1 / math.pi)


@ti.func
def pick(cdf: Ref[Table], count: ti.i32, u: ti.f32) -> ti.i32:
    """The first of `count` entries whose `cdf` exceeds u, by bisection."""
    low, high = 0, count - 1
    while low < high:
        middle = (low + high) >> 1
        if u < cdf[middle]:
            high = middle
        else:
            low = middle + 1
    return low


@ti.func
def tangents(normal: Ref[vec3]) -> Several:
    """The x and y axes of a frame whose z is `normal`, by Duff et al. (2017)."""
    x, y, z = normal.x, normal.y, normal.z
    sign = ti.select(z < 0, -1.0, 1.0)
    a = -1 / (sign + z)
    b = x * y * a
    return vec3(1 + sign * x * x * a, sign * b, -sign * x), vec3(b, sign + y * y * a, -y)


@ti.func
def turn_to(normal: vec3, local: vec3) -> vec3:
    """Turns `local` so that +z becomes `normal`."""
    tangent, bitangent = tangents(normal)
    return local.x * tangent + local.y * bitangent + local.z * normal


@ti.func
def turn_from(normal: vec3, direction: vec3) -> vec3:
    """The reverse of `turn_to`: the direction in the frame whose z is `normal`."""
    tangent, bitangent = tangents(normal)
    return vec3(tangent.dot(direction), bitangent.dot(direction), normal.dot(direction))
