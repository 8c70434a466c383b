"""A ray's flight through media of constant density. Where they overlap, their densities add."""

from tirt.grid.traversal import scan_and_walk
from tirt.runtime.bits import mix, to_unit_interval
from tirt.runtime.internals import record
from tirt.runtime.prelude import Record, Ref, Several, ti
from tirt.shapes.rays import Hit, Ray
from tirt.world.device_scene import World


@record
class Flight(Record):
    t: ti.f32
    face: ti.i32
    optical_depth: ti.f32


@ti.func
def collide(world: Ref[World], ray: Ref[Ray], surface: Hit, u: ti.f32) -> Hit:
    """The first particle that the ray meets before the surface, or else the surface."""
    flight = Flight(surface.t, surface.face, -ti.log(1 - u))
    scan_and_walk(world, world.scanned_media, world.medium_grids, ray, _use_up_depth, flight)
    return Hit(flight.t, flight.face)


@ti.func
def _use_up_depth(
    world: Ref[World], face: ti.i32, ray: Ref[Ray], since: ti.f32, until: ti.f32, flight: Ref[Flight]
) -> None:
    """Flies through one medium. An exponential has no memory, so what is left of the depth serves the next."""
    start, length, density = _passage(world, face, ray, since, ti.min(until, flight.t))
    if ti.max(flight.optical_depth, 0) < length * density:
        flight.t, flight.face = start + ti.max(flight.optical_depth, 0) / density, face
        # Another medium may still have a nearer particle, and needs a fresh number.
        bits = mix(ti.bit_cast(flight.optical_depth, ti.u32) ^ mix(face + 1))
        flight.optical_depth = -ti.log(1 - to_unit_interval(bits))
    else:
        flight.optical_depth -= length * density


@ti.func
def transmittance(world: Ref[World], ray: Ref[Ray], distance: ti.f32) -> ti.f32:
    flight = Flight(distance)
    scan_and_walk(world, world.scanned_media, world.medium_grids, ray, _add_depth, flight)
    return ti.exp(-flight.optical_depth)


@ti.func
def _add_depth(
    world: Ref[World], face: ti.i32, ray: Ref[Ray], since: ti.f32, until: ti.f32, flight: Ref[Flight]
) -> None:
    _, length, density = _passage(world, face, ray, since, ti.min(until, flight.t))
    flight.optical_depth += length * density


@ti.func
def _passage(world: Ref[World], face: ti.i32, ray: Ref[Ray], since: ti.f32, until: ti.f32) -> Several:
    """Where that part of the ray is first in the medium, for how long, and the density there."""
    features = world.program.media
    enter, leave, density = 0.0, 0.0, 0.0
    for kind in ti.static(features.shapes):
        if world.owns(kind, face, features.shapes):
            enter, leave = world.shape(kind, face, features, ray.time).span(ray)
    start, end, length = ti.max(enter, since), ti.min(leave, until), 0.0
    if start < end:
        length, density = end - start, world.extinction[world.faces[face].material]
    return start, length, density
