"""Media of constant density. Where they overlap, each has its own particles, so their densities add."""

from tirt.components.faces import box_of, is_sphere, sphere_of
from tirt.components.flats import slabs_of_box
from tirt.components.rays import Hit
from tirt.components.spheres import span_of_sphere
from tirt.grid.traversal import scan_and_walk
from tirt.runtime.bits import mix, to_unit_interval
from tirt.runtime.prelude import Record, Several, Template, ti


@ti.dataclass
class Flight(Record):
    t: ti.f32
    face: ti.i32
    optical_depth: ti.f32


@ti.func
def collide(world: Template, ray: Template, surface: Hit, u: ti.f32) -> Hit:
    """The first particle that the ray meets before the surface, or else the surface."""
    flight = Flight(surface.t, surface.face, -ti.log(1 - u))
    scan_and_walk(world, world.scanned_media, world.medium_grids, ray, _use_up_depth, flight)
    return Hit(flight.t, flight.face)


@ti.func
def _use_up_depth(world: Template, face: ti.i32, ray: Template, since: ti.f32, until: ti.f32, flight: Template) -> None:
    """An exponential has no memory, so what one medium leaves of the depth serves the next, in any order."""
    start, length, density = _passage(world, face, ray, since, ti.min(until, flight.t))
    if ti.max(flight.optical_depth, 0) < length * density:
        flight.t, flight.face = start + ti.max(flight.optical_depth, 0) / density, face
        # Another medium may still have a nearer particle, and needs a fresh number.
        bits = mix(ti.bit_cast(flight.optical_depth, ti.u32) ^ mix(face + 1))
        flight.optical_depth = -ti.log(1 - to_unit_interval(bits))
    else:
        flight.optical_depth -= length * density


@ti.func
def transmittance(world: Template, ray: Template, distance: ti.f32) -> ti.f32:
    flight = Flight(distance)
    scan_and_walk(world, world.scanned_media, world.medium_grids, ray, _add_depth, flight)
    return ti.exp(-flight.optical_depth)


@ti.func
def _add_depth(world: Template, face: ti.i32, ray: Template, since: ti.f32, until: ti.f32, flight: Template) -> None:
    _, length, density = _passage(world, face, ray, since, ti.min(until, flight.t))
    flight.optical_depth += length * density


@ti.func
def _passage(world: Template, face: ti.i32, ray: Template, since: ti.f32, until: ti.f32) -> Several:
    """Where that part of the ray is first in the medium, for how long, and the density there."""
    enter, leave, density = 0.0, 0.0, 0.0
    if is_sphere(world, world.media_have, face):
        if ti.static(world.media_have.spheres):
            enter, leave = span_of_sphere(sphere_of(world, world.media_have, face, ray.time), ray)
    elif ti.static(world.media_have.boxes):
        slabs = slabs_of_box(box_of(world, face), ray)
        enter, leave = slabs.enter, slabs.leave
    start, end, length = ti.max(enter, since), ti.min(leave, until), 0.0
    if start < end:
        length, density = end - start, world.materials[world.faces[face].material].density
    return start, length, density
