"""Any shape, by the number of a face: one for each sphere, then six for each box, then one for each quad.

`has` holds the features that the face may have, so that a kernel has no code for the others.
"""

from typing import Any

from tirt.components.flats import Box, Quad, hit_box, hit_quad, place_in
from tirt.components.rays import Surface, rounding_error
from tirt.components.spheres import Sphere, at_time, hit_sphere, onto_sphere, power_of, sphere_uv
from tirt.runtime.prelude import Record, Several, Template, ti, vec2, vec3


@ti.dataclass
class Face(Record):
    normal: vec3  # of a flat face's front; its plane is normal·p = distance
    distance: ti.f32
    material: ti.i32
    lamp_density: ti.f32  # the chance that lamp sampling picks this sphere, or per area this quad


@ti.func
def is_sphere(world: Template, has: Template, face: ti.i32) -> ti.u1:
    if ti.static(has.spheres and has.flats):
        return face < world.spheres.count
    else:
        return has.spheres


@ti.func
def sphere_of(world: Template, has: Template, face: ti.i32, time: ti.f32) -> Sphere:
    sphere = world.spheres[face]
    sphere.face = face  # saves a load
    return at_time(world, has, sphere, time)


@ti.func
def box_of(world: Template, face: ti.i32) -> Box:
    return world.boxes[ti.raw_div(face - world.first_box, 6)]


@ti.func
def quad_of(world: Template, face: ti.i32) -> Quad:
    return world.quads[face - world.first_quad]


@ti.func
def hit_shape(
    world: Template, has: Template, first_face: ti.i32, ray: Template, t_max: ti.f32, skin: Template
) -> Several:
    """Whether the ray meets the shape in (0, t_max], at which t, and on which face. `flats.py` explains `skin`."""
    found, t, face = False, 0.0, first_face
    if is_sphere(world, has, face):
        if ti.static(has.spheres):
            found, t = hit_sphere(sphere_of(world, has, face, ray.time), ray, t_max)
    elif ti.static(not has.quads) or (ti.static(has.boxes) and face < world.first_quad):
        if ti.static(has.boxes):
            found, t, face = hit_box(box_of(world, face), ray, t_max, skin)
    elif ti.static(has.quads):
        found, t = hit_quad(quad_of(world, face), ray, t_max, skin)
    return found, t, face


@ti.func
def surface_at(world: Template, has: Template, face: Template, ray: Template, hit: Template) -> Surface:
    """The point is put back on its surface, because its t is only as precise as the ray is short."""
    above = ray.origin + hit.t * ray.direction  # on a flat shape's skin
    point, front, error, is_front = above, face.normal, rounding_error(above), face.normal.dot(ray.direction) < 0
    height = front.dot(point) - face.distance
    if not is_sphere(world, has, hit.face):
        point -= height * front
    elif ti.static(has.spheres):
        sphere = sphere_of(world, has, hit.face, ray.time)
        point, front, error = onto_sphere(sphere, point)
        is_front = power_of(sphere, ray.origin) > 0  # by its direction, a ray that grazes could seem to be inside
        height = ti.select(is_front, error, -error)
        above = point + height * front
    normal = ti.select(is_front, front, -front)
    return Surface(point, normal, is_front, error, hit.face, above, ti.abs(height) + error)


@ti.func
def front_of(surface: Template) -> Any:
    return ti.select(surface.is_front, surface.normal, -surface.normal)


@ti.func
def uv_of(world: Template, has: Template, surface: Template) -> vec2:
    """Packing has opened any box that needs these into quads."""
    uv = vec2(0)
    if is_sphere(world, has, surface.face):
        uv = sphere_uv(front_of(surface))
    elif ti.static(has.quads):
        quad = quad_of(world, surface.face)
        uv = place_in(quad, surface.point) / (2 * quad.half_size) + 0.5
    return uv
