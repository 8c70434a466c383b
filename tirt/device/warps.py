"""Warps: uniform numbers in, points and directions out, by inversion. Each `sample_x` has its `pdf_x`.

Directions have unit length, hemispheres lie about +z, and a direction's pdf is per solid angle.
"""

import math

from tirt.device.prelude import ti, vec2, vec3


@ti.func
def fast_sqrt(x: ti.f32) -> ti.f32:
    """A GPU has an instruction for 1/√x; `ti.sqrt` spends ten on the last bit."""
    return x * ti.rsqrt(ti.max(x, 1e-30))


@ti.func
def _on_circle(radius: ti.f32, u: ti.f32) -> vec2:
    angle = math.tau * u - math.pi  # a GPU's fast sine is most accurate in [-π, π]
    return radius * vec2(ti.cos(angle), ti.sin(angle))


@ti.func
def sample_disk(u: vec2) -> vec2:
    return _on_circle(fast_sqrt(u.x), u.y)


@ti.func
def sample_sphere(u: vec2) -> vec3:
    return vec3(_on_circle(2 * fast_sqrt(u.x * (1 - u.x)), u.y), 1 - 2 * u.x)


@ti.func
def pdf_sphere(direction: vec3) -> ti.f32:
    return 1 / (4 * math.pi)


@ti.func
def sample_cosine(u: vec2) -> vec3:
    """A point of the disk, lifted to the hemisphere."""
    return vec3(sample_disk(u), fast_sqrt(1 - u.x))


@ti.func
def pdf_cosine(cos_theta: ti.f32) -> ti.f32:
    return ti.max(cos_theta, 0) / math.pi


@ti.func
def turn_to(normal: vec3, local: vec3) -> vec3:
    """Turns `local` so that +z becomes `normal`, by the orthonormal basis of Duff et al. (2017)."""
    x, y, z = normal.x, normal.y, normal.z
    sign = ti.select(z < 0, -1.0, 1.0)
    a = -1 / (sign + z)
    b = x * y * a
    tangent, bitangent = vec3(1 + sign * x * x * a, sign * b, -sign * x), vec3(b, sign + y * y * a, -y)
    return local.x * tangent + local.y * bitangent + local.z * normal
