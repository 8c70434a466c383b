"""Sampling the scene's lamps and lights on the device. One is picked by its power, and then samples itself."""

from typing import Any

from tirt.grid.traversal import scan_and_walk
from tirt.kinds.kind import provides
from tirt.lights import Sky
from tirt.lights.light_source import LightSample
from tirt.runtime.internals import inlined, record
from tirt.runtime.prelude import Record, Ref, ti, vec2, vec3
from tirt.sampling.warps import pick, turn_from
from tirt.shapes.rays import FAR, ROUNDING, Hit, Ray, rounding_error
from tirt.world.device_scene import World
from tirt.world.intersection import NO_FACE, blocked_by, is_curved, surface_at
from tirt.world.shading import Shading

LEAST_FACING = 1e-3  # or a lamp that is seen edge-on could lie anywhere along a shadow ray, even before a wall
MOST_CROSSINGS = 8  # of one lamp by one ray


@record
class PdfSum(Record):
    t: ti.f32
    pdf: ti.f32


def lights_with(world: World, *methods: str) -> list[Any]:
    return [kind for kind in world.program.lights if all(provides(kind, method) for method in methods)]


@inlined
def _may_hide_itself(world: World, face: Any) -> Any:
    """Whether a lamp is curved and sampled by area, so that a point of it can lie behind another."""
    kinds, found = world.program.lamps.shapes, False
    for kind in (kind for kind in kinds if is_curved(kind) and not provides(kind, "pdf_towards")):
        found = ti.select(world.owns(kind, face, kinds), True, found)
    return found


@ti.func
def sample_light(world: Ref[World], start: Ref[Ray], u_choice: ti.f32, u: vec2) -> LightSample:
    """Light that may arrive at the origin of `start`, at its time."""
    light, lamps = LightSample(), 0
    if ti.static(bool(world.light_cdf)):
        number = pick(world.light_cdf, world.light_cdf.count, u_choice)
        if ti.static(bool(world.lamps)):
            lamps = world.lamps.count
            if number < lamps:
                light = _sample_lamp(world, number, start, u)
        if ti.static(len(lights_with(world, "sample")) > 0):
            if number >= lamps:
                light = _sample_light_source(world, number - lamps, start, u)
    return light


@ti.func
def _sample_lamp(world: Ref[World], number: ti.i32, start: Ref[Ray], u: vec2) -> LightSample:
    features = world.program.lamps
    lamp = world.lamps[number]
    ray, hit = start, Hit(0, lamp.face)
    for kind in ti.static(features.shapes):
        if world.lamps.is_a(lamp, kind, features.shapes):
            shape = world.placed(world.lamps.view(lamp, kind), lamp.face, features, ray.time)
            ray.direction, hit.t = shape.sample_towards(start, u)
    target = Shading(world, features, ray, hit)
    facing = ti.max(ti.abs(target.normal.dot(ray.direction)), LEAST_FACING)
    return LightSample(
        ray.direction,
        hit.t,
        target.emitted_along(turn_from(target.normal, -ray.direction)),
        ti.select(hit.t > 0, pdf_lamp(world, ray, hit, target.normal), 0),
        face=ti.select(_may_hide_itself(world, hit.face), NO_FACE, hit.face),
        error=(rounding_error(ray.origin) + target.error) / facing,
    )


@ti.func
def _sample_light_source(world: Ref[World], number: ti.i32, start: Ref[Ray], u: vec2) -> LightSample:
    source, light = world.lights[number], LightSample()
    for kind in ti.static(lights_with(world, "sample")):
        if world.lights.is_a(source, kind, world.program.lights):
            light = world.lights.view(source, kind).sample(start.origin, u)
            light.pdf, light.is_delta = light.pdf * source.chance, ti.static(not provides(kind, "radiance_from"))
    if ti.static(len(lights_with(world, "pdf_from")) > 0):
        if (light.pdf > 0) and not light.is_delta:  # a ray that leaves sees all the lights at infinity as one
            light.radiance, light.pdf = sky_radiance(world, light.direction), sky_pdf(world, light.direction)
    light.face, light.error = NO_FACE, rounding_error(start.origin) + 2 * ROUNDING * ti.min(light.distance, 1e30)
    light.distance = ti.min(light.distance, 1e30)
    return light


@ti.func
def sky_radiance(world: Ref[World], direction: vec3) -> vec3:
    """What a ray sees that leaves the scene."""
    radiance = world.background.view(world.background[0], Sky).radiance_from(direction)
    for kind in ti.static(lights_with(world, "radiance_from")):
        for row in range(world.constants[0].first_at_infinity, world.lights.count):
            source = world.lights[row]
            if world.lights.is_a(source, kind, world.program.lights):
                radiance += world.lights.view(source, kind).radiance_from(direction)
    return radiance


@ti.func
def sky_pdf(world: Ref[World], direction: vec3) -> ti.f32:
    """The density per solid angle with which `sample_light` gives a light at infinity in this direction."""
    pdf = 0.0
    for kind in ti.static(lights_with(world, "pdf_from")):
        for row in range(world.constants[0].first_at_infinity, world.lights.count):
            source = world.lights[row]
            if world.lights.is_a(source, kind, world.program.lights):
                pdf += source.chance * world.lights.view(source, kind).pdf_from(direction)
    return pdf


@ti.func
def pdf_lamp(world: Ref[World], ray: Ref[Ray], hit: Ref[Hit], normal: Ref[vec3]) -> ti.f32:
    """The density per solid angle with which `sample_light` gives this ray and hit."""
    features = world.program.lamps
    pdf = (hit.t * hit.t) / ti.max(ti.abs(normal.dot(ray.direction)), 1e-12)
    for kind in ti.static(features.shapes):
        if ti.static(provides(kind, "pdf_towards")):
            if world.owns(kind, hit.face, world.kinds):
                pdf = world.shape(kind, hit.face, features, ray.time).pdf_towards(ray)
    return world.faces[hit.face].lamp_density * pdf


@ti.func
def pdf_any_light(world: Ref[World], ray: Ref[Ray]) -> ti.f32:
    """The density with which `sample_light` gives a direction, summed over every light along it, hidden or not."""
    total = PdfSum(FAR, sky_pdf(world, ray.direction))
    if ti.static(bool(world.lamps)):
        scan_and_walk(world, world.scanned_lamps, world.lamp_grids, ray, _add_pdf, total)
    return total.pdf


@ti.func
def _add_pdf(world: Ref[World], face: ti.i32, ray: Ref[Ray], since: ti.f32, until: ti.f32, total: Ref[PdfSum]) -> None:
    rest, passed = ray, 0.0
    for _ in range(ti.select(_may_hide_itself(world, face), MOST_CROSSINGS, 1)):
        found, t = blocked_by(world, world.program.lamps, face, rest, FAR)
        if not found:
            break
        surface = surface_at(world, world.program.lamps, world.faces[face], rest, Hit(t, face))
        if (since <= passed + t) & (passed + t < until):
            total.pdf += pdf_lamp(world, ray, Hit(passed + t, face), surface.normal)
        rest.origin = surface.above - surface.thickness * surface.normal
        passed = (rest.origin - ray.origin).dot(ray.direction)
