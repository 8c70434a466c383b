"""The path loop: the book's `ray_color`, one bounce at a time. The integrators are variants of it.

naive        follows the material's pdf, and finds lamps by luck
random-walk  follows a uniform pdf over the sphere
mixture      aims half its rays at lamps, as in book 3
mis          as naive, plus a shadow ray at each hit, weighed against the lucky ones, and Russian roulette
"""

from tirt.components.camera import camera_ray
from tirt.components.lights import background_radiance, pdf_any_lamp, pdf_lamp, sample_lamps
from tirt.components.materials import emitted, pdf_scattering, sample_scattering, scatters
from tirt.components.shapes import Ray, leave_face, rounding_error
from tirt.device import backend
from tirt.device.bits import BELOW_ONE, is_finite
from tirt.device.prelude import Record, Template, ti, vec2, vec3
from tirt.device.warps import fast_sqrt, pdf_sphere, sample_sphere
from tirt.transport.world import intersect, sees

# What each of the sampler's dimensions is for. The last three repeat at every bounce.
PIXEL, LENS, DIRECTION, LAMP_POINT, CHOICES = range(5)
DIMENSIONS_PER_BOUNCE = 3

ROULETTE_FROM_HIT = 3
ROULETTE_BELOW = 0.25  # a path whose throughput falls below this either ends or is raised back to it


@ti.dataclass
class Path(Record):
    ray: Ray
    throughput: vec3
    radiance: vec3
    pdf: ti.f32  # of the ray's direction
    depth: ti.i32  # rays traced so far


@ti.func
def start_path(world: Template, sampler: Template, sample: Template, pixel: vec2) -> Path:
    camera, u_lens = world.camera.rows[0], vec2(0)
    if camera.lens_slope > 0:
        u_lens = sampler.draw(sample, LENS)
    return Path(ray=camera_ray(camera, pixel + sampler.draw(sample, PIXEL), u_lens), throughput=vec3(1))


@ti.func
def bounce(
    world: Template, integrator: Template, sampler: Template, sample: Template, path: Template, max_depth: ti.i32
) -> ti.u1:
    """Traces the path's ray, adds the light it finds and picks the next ray. Returns whether the path goes on."""
    goes_on = False
    dimension = DIMENSIONS_PER_BOUNCE * path.depth
    path.depth += 1
    hit = intersect(world, path.ray)
    if hit.face < 0:
        path.radiance += path.throughput * background_radiance(world.background.rows[0], path.ray.direction)
    else:
        face = world.faces.rows[hit.face]
        material = world.materials.rows[face.material]
        if not scatters(material):
            light = emitted(material, face.normal.dot(path.ray.direction) < 0)
            if ti.static(integrator == "mis"):
                if path.depth > 1:
                    light *= _power_heuristic(path.pdf, pdf_lamp(face, path.ray.direction, hit.t))
            path.radiance += path.throughput * light
        elif path.depth < max_depth:
            path.ray.origin, normal = leave_face(face, path.ray, hit.t)
            path.throughput *= material.albedo
            u = sampler.draw(sample, dimension + DIRECTION)
            if ti.static(integrator == "mis"):
                light = _direct_light(world, sampler, sample, dimension, material, path.ray.origin, normal)
                path.radiance += path.throughput * light
                _play_roulette(path, u)

            if ti.static(integrator == "mixture"):
                _aim_at_lamps_or_scatter(world, sampler, sample, dimension, material, normal, path, u)
            elif ti.static(integrator == "random-walk"):
                path.ray.direction = sample_sphere(u)
                path.pdf = pdf_sphere(path.ray.direction)
                path.throughput *= pdf_scattering(material, normal, path.ray.direction) / path.pdf
            else:  # the pdf is the scattering pdf, and the two cancel
                path.ray.direction = sample_scattering(material, normal, u)
                path.pdf = pdf_scattering(material, normal, path.ray.direction)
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
def _direct_light(
    world: Template,
    sampler: Template,
    sample: Template,
    dimension: ti.i32,
    material: Template,
    point: vec3,
    normal: vec3,
) -> vec3:
    """The light that one shadow ray brings, before the albedo."""
    light = vec3(0)
    if world.lamps.count[None] > 0:
        u_choice = 0.0
        if world.lamps.count[None] > 1:
            u_choice = sampler.draw(sample, dimension + CHOICES).x
        target, lamp = sample_lamps(world.lamps, u_choice, sampler.draw(sample, dimension + LAMP_POINT))
        distance = fast_sqrt((target - point).norm_sqr())
        ray, face = Ray(point, (target - point) / distance), world.faces.rows[lamp]
        scattering, facing = pdf_scattering(material, normal, ray.direction), -face.normal.dot(ray.direction)
        if (scattering > 0) & (facing != 0):
            if sees(world, ray, lamp, distance, (rounding_error(point) + rounding_error(target)) / ti.abs(facing)):
                pdf = pdf_lamp(face, ray.direction, distance)
                weight = _power_heuristic(pdf, scattering) * scattering / pdf
                light = weight * emitted(world.materials.rows[face.material], facing > 0)
    return light


@ti.func
def _power_heuristic(pdf: ti.f32, other_pdf: ti.f32) -> ti.f32:
    """Veach's weight for a sample that another strategy could have drawn too."""
    ratio = other_pdf / ti.max(pdf, 1e-20)
    return 1 / (1 + ratio * ratio)


@ti.func
def _play_roulette(path: Template, u: Template) -> None:
    """Ends dim paths at random and brightens the rest to make up for them.

    It decides by u.x and stretches that back over [0, 1), which keeps the survivors' directions stratified.
    """
    survival = path.throughput.max() / ROULETTE_BELOW
    if (path.depth >= ROULETTE_FROM_HIT) & (survival < 1):
        boost = ti.select(u.x < survival, 1 / survival, 0)
        path.throughput *= boost
        u.x = ti.min(u.x * boost, BELOW_ONE)


@ti.func
def _aim_at_lamps_or_scatter(
    world: Template,
    sampler: Template,
    sample: Template,
    dimension: ti.i32,
    material: Template,
    normal: vec3,
    path: Template,
    u: vec2,
) -> None:
    lamp_share = ti.select(world.lamps.count[None] > 0, 0.5, 0.0)
    choices = sampler.draw(sample, dimension + CHOICES)
    if choices.y < lamp_share:
        target, _ = sample_lamps(world.lamps, choices.x, u)
        path.ray.direction = (target - path.ray.origin).normalized()
    else:
        path.ray.direction = sample_scattering(material, normal, u)
    scattering = pdf_scattering(material, normal, path.ray.direction)
    path.pdf = lamp_share * pdf_any_lamp(world, path.ray) + (1 - lamp_share) * scattering
    path.throughput *= ti.select(scattering > 0, scattering / path.pdf, 0)
