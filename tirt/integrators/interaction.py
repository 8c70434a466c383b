"""What an integrator is given at the end of a ray, and what it hands back. Directions here are in world space."""

from typing import Any

from tirt.lights.light_source import LightSample
from tirt.runtime.internals import ByReference, inlined, record
from tirt.runtime.prelude import Record, Ref, Several, ti, vec2, vec3
from tirt.sampling.warps import turn_from, turn_to
from tirt.shapes.rays import ROUNDING, Hit, Ray, rounding_error
from tirt.world import lighting
from tirt.world.device_scene import World
from tirt.world.intersection import NO_FACE
from tirt.world.shading import Shading

# What each of the sampler's dimensions is for. The last three repeat at every bounce.
PIXEL, LENS, DIRECTION, LIGHT_POINT, LIGHT_AND_FLIGHT = range(5)
DIMENSIONS_PER_BOUNCE = 3
TIME = 2**16 - 1  # past the last bounce; those for lobes count down from here


@record
class NextRay(Record):
    origin: vec3
    direction: vec3
    weight: vec3  # f · |cos θ| / pdf
    pdf: ti.f32  # 0 for a delta lobe
    eta: ti.f32


@record
class ShadowRay(Record):
    origin: vec3
    direction: vec3
    distance: ti.f32
    radiance: vec3  # what the path gains if it gets that far
    face: ti.i32  # these two as in a `LightSample`
    error: ti.f32


@inlined
class Escape(ByReference):
    """A ray that leaves the scene."""

    def __init__(self, world: World, ray: Ray) -> None:
        self.world, self.ray = world, ray
        self.has_lights = bool(lighting.lights_with(world, "pdf_from"))  # that a shadow ray could have gone to

    @ti.func
    def emitted(self) -> vec3:
        return lighting.sky_radiance(self.world, self.ray.direction)

    @ti.func
    def light_pdf(self) -> ti.f32:
        return lighting.sky_pdf(self.world, self.ray.direction)


@inlined
class Interaction(Shading):
    """A hit on a surface or in a medium. It has `ray`, and `point`, `normal`, `is_front`, `position` and `uv`."""

    def __init__(self, world: World, ray: Ray, hit: Hit, integrator: Any, numbers: Any, has_rays_left: Any) -> None:
        super().__init__(world, world.program.scene, ray, hit)
        self._integrator, self._numbers, self._has_rays_left = integrator, numbers, has_rays_left
        self._is_opaque = all(kind.is_opaque or kind in self.media for kind in self.scattering)
        self._has_lobes = any(kind.has_lobes for kind in self.scattering)
        self.has_lights = bool(world.light_cdf)  # known while compiling: if False, there are none to sample
        self.casts_shadows, self.only_to_lamps = False, True  # noted as the integrator compiles, for the kernel

    @property
    def emits(self) -> Any:
        return self.is_one_of(self.emitting)

    @property
    def scatters(self) -> Any:
        """Whether the material does, and the path may have another ray."""
        return ti.select(self._has_rays_left, self.is_one_of(self.scattering), False)

    @property
    def is_diffuse(self) -> Any:
        return self.is_one_of(tuple(kind for kind in self.features.materials if kind.is_diffuse or not kind.scatters))

    @property
    def is_specular(self) -> Any:
        return self.is_one_of(tuple(kind for kind in self.scattering if kind.is_specular))

    @property
    def light_count(self) -> Any:
        return self.world.light_cdf.count if self.has_lights else 0

    @property
    def u_direction(self) -> Any:
        """Two of the sampler's numbers. These properties give the same each time that they are read at one hit."""
        return self._numbers.draw(DIRECTION)

    @property
    def u_light(self) -> Any:
        return self._numbers.draw(LIGHT_POINT)

    @property
    def u_choice(self) -> Any:
        """A number by which to pick a light. It is 0 if there is but one."""
        return self._u_choice()

    @ti.func
    def _u_choice(self) -> ti.f32:
        u = 0.0
        if self.light_count > 1:
            u = self._numbers.draw(LIGHT_AND_FLIGHT).x
        return u

    @ti.func
    def random(self, number: ti.i32) -> vec2:
        """Further pairs of plain random numbers, counted from 0 to 65,535."""
        return self._numbers.random(number)

    @ti.func
    def emitted(self) -> vec3:
        """The radiance that the hit sends back along the ray."""
        return self.emitted_along(turn_from(self.normal, -self.ray.direction))

    @ti.func
    def light_pdf(self) -> ti.f32:
        """The density with which `sample_light`, at the ray's origin, would have given this hit."""
        return lighting.pdf_lamp(self.world, self.ray, self.hit, self.normal)

    @ti.func
    def sample_material(self, u: vec2) -> NextRay:
        u_lobe = self._numbers.for_lobe() if ti.static(self._has_lobes) else 0.0
        sample = self.sample_bsdf(turn_from(self.normal, -self.ray.direction), u_lobe, u)
        pdf = ti.select(sample.is_delta, 0, sample.pdf)
        return NextRay(self._leaving(sample.wi.z), turn_to(self.normal, sample.wi), sample.weight, pdf, sample.eta)

    @ti.func
    def eval_material(self, direction: vec3) -> Several:
        """f · |cos θ| for light that arrives from there, and the density with which `sample_material` goes there."""
        return self.eval_bsdf(turn_from(self.normal, -self.ray.direction), turn_from(self.normal, direction))

    @ti.func
    def sample_light(self, u_choice: ti.f32, u: vec2) -> LightSample:
        """Picks a lamp or a light by its power, and a direction to it. With a pdf of 0 there is none."""
        ti.static_assert(
            self._integrator.samples_lights or self._integrator.sums_over_lights,
            "an integrator that calls sample_light must set samples_lights = True",
        )
        return lighting.sample_light(self.world, Ray(self.above, time=self.ray.time), u_choice, u)

    @ti.func
    def pdf_any_light(self, direction: vec3) -> ti.f32:
        """The density with which `sample_light` gives a direction, whatever is in the way."""
        ti.static_assert(self._integrator.sums_over_lights, "pdf_any_light needs sums_over_lights = True")
        return lighting.pdf_any_light(self.world, Ray(self.above, direction, self.ray.time))

    @ti.func
    def next_ray(self, direction: vec3, weight: vec3, pdf: ti.f32) -> NextRay:
        """A ray in a direction of the integrator's own choice."""
        origin = self.above - ti.select(direction.dot(self.normal) < 0, self.thickness, 0) * self.normal
        return NextRay(origin, direction, weight, pdf)

    @ti.func
    def shadow_ray_to(self, light: Ref[LightSample], radiance: vec3) -> ShadowRay:
        """A shadow ray to a light that was sampled. `radiance` is all that it brings, with the path's throughput."""
        self._note_shadow_ray(ti.static(len(self.world.program.lights) == 0))
        origin = self._leaving(light.direction.dot(self.normal))
        error = light.error + ti.abs(origin - self.above).sum() / lighting.LEAST_FACING
        return ShadowRay(origin, light.direction, light.distance, radiance, light.face, error)

    @ti.func
    def shadow_ray(self, direction: vec3, distance: ti.f32, radiance: vec3) -> ShadowRay:
        """A shadow ray that brings `radiance` if nothing lies within `distance`."""
        self._note_shadow_ray(False)
        origin, reach = self.next_ray(direction, vec3(0), 0).origin, ti.min(distance, 1e30)
        return ShadowRay(origin, direction, reach, radiance, NO_FACE, rounding_error(origin) + ROUNDING * reach)

    @inlined
    def _note_shadow_ray(self, is_to_lamp: bool) -> None:
        self.casts_shadows, self.only_to_lamps = True, self.only_to_lamps and is_to_lamp

    @ti.func
    def _leaving(self, cosine: ti.f32) -> vec3:
        """Where a ray starts that the material scatters, on one side of the surface or the other."""
        origin = self.above
        if ti.static(not self._is_opaque):
            origin -= ti.select(cosine < 0, self.thickness, 0) * self.normal
        return origin
