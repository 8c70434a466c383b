"""The path loop: the book's `ray_color`, one bounce at a time. The integrators are variants of it.

naive        follows the material's pdf, and finds lamps by luck
random-walk  follows a uniform pdf over the sphere
mixture      aims half its rays at lamps, as in book 3
mis          as naive, plus a shadow ray at each hit, weighed against the lucky ones, and Russian roulette
"""

from tirt.components.camera import camera_ray
from tirt.components.lights import background_radiance, pdf_any_lamp, pdf_lamp, sample_lamps
from tirt.components.materials import emitted, has_pdf, is_diffuse, pdf_scattering, sample_scattering, scatters
from tirt.components.media import collide, transmittance
from tirt.components.rays import Hit, Ray, lifted, rounding_error
from tirt.description.scene import Medium
from tirt.packing.light_sources import HEAVY_PATH
from tirt.runtime import backend
from tirt.runtime.bits import BELOW_ONE, is_finite
from tirt.runtime.prelude import Record, Template, ti, vec2, vec3
from tirt.sampling.warps import pdf_sphere, sample_sphere
from tirt.transport.intersection import intersect, sees, shade

# What each of the sampler's dimensions is for. The last three repeat at every bounce.
PIXEL, LENS, DIRECTION, LAMP_POINT, LAMP_AND_FLIGHT = range(5)
DIMENSIONS_PER_BOUNCE = 3
TIME = 2**16 - 1  # past the last bounce

LEAST_FACING = 1e-3  # or a lamp that is seen edge-on could lie anywhere along a shadow ray, even before a wall
ROULETTE_FROM_HIT = 3
ROULETTE_BELOW = 0.25  # a path whose throughput falls below this either ends or is raised back to it
ROULETTE_BELOW_WITHOUT_LAMPS = 0.125  # there no shadow ray has gathered any light on the way


@ti.dataclass
class Path(Record):
    ray: Ray
    throughput: vec3
    radiance: vec3
    pdf: ti.f32  # of the ray's direction; 0 where no shadow ray could have taken it
    depth: ti.i32  # rays traced so far
    hit: Hit  # the latest; only `tirt trace` reads it, so a render compiles it away


@ti.func
def first_ray(world: Template, sampler: Template, sample: Template, pixel: vec2) -> Ray:
    camera, u_lens = world.camera[0], vec2(0)
    if camera.lens_slope > 0:
        u_lens = sampler.draw(sample, LENS)
    ray = camera_ray(camera, pixel + sampler.draw(sample, PIXEL), u_lens)
    if ti.static(world.has.motion):
        ray.time = sampler.draw(sample, TIME).x
    return ray


@ti.func
def start_path(world: Template, sampler: Template, sample: Template, pixel: vec2) -> Path:
    ray = first_ray(world, sampler, sample, pixel)
    ray.origin += world.camera[0].clearance * ray.direction  # rounding errors grow with a ray's length
    return Path(ray=ray, throughput=vec3(1))


@ti.func
def bounce(
    world: Template, integrator: Template, sampler: Template, sample: Template, path: Template, max_depth: ti.i32
) -> ti.u1:
    """Traces the path's ray, adds the light it finds and picks the next ray. Returns whether the path goes on."""
    goes_on = False
    dimension = DIMENSIONS_PER_BOUNCE * path.depth
    path.depth += 1
    hit = intersect(world, path.ray)
    if ti.static(world.has.uses(Medium)):
        hit = collide(world, path.ray, hit, sampler.draw(sample, dimension + LAMP_AND_FLIGHT).y)
    path.hit = hit
    if hit.face < 0:
        path.radiance += path.throughput * background_radiance(world.background[0], path.ray.direction)
    else:
        surface, material = shade(world, world.has, path.ray, hit)
        if not scatters(material):
            light = emitted(material, surface)
            if ti.static(integrator == "mis" and world.has_lamps):
                if path.pdf > 0:
                    light *= _power_heuristic(path.pdf, pdf_lamp(world, path.ray, hit))
            path.radiance += path.throughput * light
        elif path.depth < max_depth:
            path.ray.origin = surface.above
            path.throughput *= material.colour
            u = sampler.draw(sample, dimension + DIRECTION)
            if ti.static(integrator == "mis"):
                if ti.static(world.has_lamps):
                    light = _direct_light(world, sampler, sample, dimension, material, surface, path.ray)
                    path.radiance += path.throughput * light
                _play_roulette(world, path, u)

            # In fog, weights would multiply until nearly all the light lay in paths too rare to be found.
            is_heavy = path.throughput.max() > HEAVY_PATH
            if ti.static(integrator in ("mis", "naive")) or is_heavy or not is_diffuse(world.has, material):
                _follow_material(world.has, material, surface, path, u)
            elif ti.static(integrator == "mixture"):
                choices = sampler.draw(sample, dimension + LAMP_POINT)
                _aim_at_lamps_or_scatter(world, choices, material, surface, path, u)
            elif ti.static(integrator == "random-walk"):
                _take(sample_sphere(u), pdf_sphere(vec3(0)), world.has, material, surface, path)
            goes_on = path.throughput.sum() != 0
    if ti.static(backend.is_debug()):
        _assert_sound(path, goes_on)
    return goes_on


@ti.func
def _assert_sound(path: Template, goes_on: ti.u1) -> None:
    assert is_finite(path.radiance.sum()), "a path's radiance is not finite"
    assert path.radiance.min() >= 0, "a path's radiance is negative"
    if goes_on:
        assert ti.abs(path.ray.direction.norm() - 1) < 1e-3, "a ray's direction is not a unit vector"
        assert path.throughput.min() >= 0, "a path's throughput is negative"


@ti.func
def _follow_material(has: Template, material: Template, surface: Template, path: Template, u: vec2) -> None:
    """The pdf is the scattering pdf, and the two cancel."""
    direction, side = sample_scattering(has, material, surface, path.ray.direction, u)
    path.pdf = pdf_scattering(has, material, surface, path.ray.direction, direction)
    path.ray.origin, path.ray.direction = lifted(surface, side), direction
    path.throughput *= ti.abs(side)


@ti.func
def _take(direction: vec3, pdf: ti.f32, has: Template, material: Template, surface: Template, path: Template) -> None:
    """Goes on in a direction from some other pdf than the material's."""
    scattering = pdf_scattering(has, material, surface, path.ray.direction, direction)
    path.throughput *= ti.select(scattering > 0, scattering / pdf, 0)
    path.ray.direction, path.pdf = direction, pdf


@ti.func
def _direct_light(
    world: Template,
    sampler: Template,
    sample: Template,
    dimension: ti.i32,
    material: Template,
    surface: Template,
    arriving: Template,
) -> vec3:
    """The light that one shadow ray brings, before the albedo. It starts at `arriving.origin`, already moved on."""
    light = vec3(0)
    if (world.lamps.count > 0) & has_pdf(world.has, material):
        u_choice = 0.0
        if world.lamps.count > 1:
            u_choice = sampler.draw(sample, dimension + LAMP_AND_FLIGHT).x
        ray, hit = sample_lamps(world, arriving, u_choice, sampler.draw(sample, dimension + LAMP_POINT))
        target, lamp = shade(world, world.lamps_have, ray, hit)
        scattering = pdf_scattering(world.has, material, surface, arriving.direction, ray.direction)
        facing = ti.max(ti.abs(target.normal.dot(ray.direction)), LEAST_FACING)
        if (scattering > 0) & (hit.t > 0):
            if sees(world, ray, hit, (rounding_error(ray.origin) + target.error) / facing):
                pdf = pdf_lamp(world, ray, hit)
                light = _power_heuristic(pdf, scattering) * scattering / pdf * emitted(lamp, target)
                if ti.static(world.has.uses(Medium)):
                    light *= transmittance(world, ray, hit.t)
    return light


@ti.func
def _power_heuristic(pdf: ti.f32, other_pdf: ti.f32) -> ti.f32:
    """Veach's weight for a sample that another strategy could have drawn too."""
    ratio = other_pdf / ti.max(pdf, 1e-20)
    return 1 / (1 + ratio * ratio)


@ti.func
def _play_roulette(world: Template, path: Template, u: Template) -> None:
    """Ends dim paths at random and brightens the rest to make up for them.

    It decides by u.x and stretches that back over [0, 1), which keeps the survivors' directions stratified.
    """
    survival = path.throughput.max() / ti.static(ROULETTE_BELOW if world.has_lamps else ROULETTE_BELOW_WITHOUT_LAMPS)
    if (path.depth >= ROULETTE_FROM_HIT) & (survival < 1):
        boost = ti.select(u.x < survival, 1 / survival, 0)
        path.throughput *= boost
        u.x = ti.min(u.x * boost, BELOW_ONE)


@ti.func
def _aim_at_lamps_or_scatter(
    world: Template, choices: vec2, material: Template, surface: Template, path: Template, u: vec2
) -> None:
    ray = path.ray
    ray.direction, _ = sample_scattering(world.has, material, surface, path.ray.direction, u)
    lamp_share, lamp_pdf = 0.0, 0.0
    if ti.static(world.has_lamps):
        lamp_share = ti.select(world.lamps.count > 0, 0.5, 0.0)
        if choices.y < lamp_share:
            ray, _hit = sample_lamps(world, ray, choices.x, u)
        lamp_pdf = pdf_any_lamp(world, ray)
    scattering = pdf_scattering(world.has, material, surface, path.ray.direction, ray.direction)
    _take(ray.direction, lamp_share * lamp_pdf + (1 - lamp_share) * scattering, world.has, material, surface, path)
