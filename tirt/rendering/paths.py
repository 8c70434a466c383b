"""The path loop: a path's first ray, and one bounce. All its rays are traced here, and an integrator picks them."""

from typing import Any

from tirt.integrators.integrator import Integrator, PathState
from tirt.integrators.interaction import (
    DIMENSIONS_PER_BOUNCE,
    LENS,
    LIGHT_AND_FLIGHT,
    PIXEL,
    TIME,
    Escape,
    Interaction,
)
from tirt.runtime import backend
from tirt.runtime.bits import is_finite, is_nonzero
from tirt.runtime.internals import ByReference, inlined, record, variable
from tirt.runtime.prelude import Record, Ref, ti, vec2, vec3
from tirt.runtime.tables import Members
from tirt.sampling.sampler import Sample, Sampler
from tirt.shapes.rays import Hit, Ray
from tirt.world.camera import camera_ray
from tirt.world.device_scene import World
from tirt.world.free_flight import collide, transmittance
from tirt.world.intersection import intersect, is_visible


@record
class Path(Record):
    ray: Ray
    state: PathState
    hit: Hit  # only `tirt trace` reads these two, so a render compiles them away
    weight: vec3


@inlined
class BounceNumbers(ByReference):
    """A sample's random numbers for one bounce."""

    def __init__(self, sampler: Any, sample: Sample, bounce: Any) -> None:
        self.sampler, self.sample, self.bounce = sampler, sample, variable(bounce)

    @inlined
    def draw(self, use: int) -> Any:
        return self.sampler.draw(self.sample, DIMENSIONS_PER_BOUNCE * self.bounce + use)

    @ti.func
    def for_lobe(self) -> ti.f32:
        return self.sampler.draw(self.sample, TIME - 1 - self.bounce).x

    @inlined
    def random(self, number: Any) -> Any:
        return self.sampler.random(self.sample, (self.bounce + 1) * 2**16 + number)


@ti.func
def first_ray(world: Ref[World], sampler: Ref[Sampler], sample: Ref[Sample], pixel: vec2) -> Ray:
    camera, u_lens = world.camera[0], vec2(0)
    if camera.lens_slope > 0:
        u_lens = sampler.draw(sample, LENS)
    ray = camera_ray(camera, pixel + sampler.draw(sample, PIXEL), u_lens)
    if ti.static(world.program.scene.moves):
        ray.time = sampler.draw(sample, TIME).x
    return ray


@ti.func
def start_path(world: Ref[World], sampler: Ref[Sampler], sample: Ref[Sample], pixel: vec2) -> Path:
    ray = first_ray(world, sampler, sample, pixel)
    ray.origin += world.camera[0].clearance * ray.direction  # rounding errors grow with a ray's length
    return Path(ray, PathState(throughput=vec3(1), eta=1))


@ti.func
def bounce(
    world: Ref[World],
    integrator: Ref[Integrator],
    sampler: Ref[Sampler],
    sample: Ref[Sample],
    path: Ref[Path],
    max_depth: ti.i32,
) -> ti.u1:
    """Traces the path's ray, and any shadow ray that the integrator hands back. Returns whether the path goes on."""
    ray, state, goes_on = path.ray, Members(**path.state.entries), False
    numbers = BounceNumbers(sampler, sample, state.depth)
    state.depth += 1
    hit = intersect(world, ray)
    if ti.static(bool(world.scanned_media)):
        hit = collide(world, ray, hit, numbers.draw(LIGHT_AND_FLIGHT).y)
    path.hit = hit
    if hit.face < 0:
        integrator.on_miss(state, Escape(world, ray))
    else:
        found = Interaction(world, ray, hit, integrator, numbers, state.depth < max_depth)
        scattered, shadow = integrator.on_hit(state, found)
        path.ray.origin, path.ray.direction, path.weight = scattered.origin, scattered.direction, scattered.weight
        state.throughput *= scattered.weight
        state.pdf, state.eta = scattered.pdf, state.eta * ti.select(scattered.eta > 0, scattered.eta, 1)
        goes_on = is_nonzero(state.throughput.sum()) & (state.depth < max_depth)
        if ti.static(found.casts_shadows):
            if is_nonzero(shadow.radiance.sum()):
                to_light = Ray(shadow.origin, shadow.direction, ray.time)
                if is_visible(world, to_light, Hit(shadow.distance, shadow.face), shadow.error, found.only_to_lamps):
                    if ti.static(bool(world.scanned_media)):
                        shadow.radiance *= transmittance(world, to_light, shadow.distance)
                    state.radiance += shadow.radiance
    if ti.static(backend.is_debug()):
        _assert_sound(path, goes_on)
    return goes_on


@ti.func
def _assert_sound(path: Ref[Path], goes_on: ti.u1) -> None:
    assert is_finite(path.state.radiance.sum()), "a path's radiance is not finite"
    assert path.state.radiance.min() >= 0, "a path's radiance is negative"
    if goes_on:
        assert ti.abs(path.ray.direction.norm() - 1) < 1e-3, "a ray's direction is not a unit vector"
        assert path.state.throughput.min() >= 0, "a path's throughput is negative"
