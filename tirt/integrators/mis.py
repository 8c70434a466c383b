"""The path tracer of pbrt and Mitsuba."""

from tirt.integrators.integrator import Integrator, PathState
from tirt.integrators.interaction import Escape, Interaction, NextRay, ShadowRay
from tirt.runtime.bits import BELOW_ONE
from tirt.runtime.prelude import OnDevice, Ref, Several, ti, vec2

ROULETTE_FROM_HIT = 3
ROULETTE_BELOW = 0.25  # a path whose throughput falls below this either ends or is raised back to it
ROULETTE_BELOW_WITHOUT_LIGHTS = 0.125  # there no shadow ray has gathered any light on the way


class MIS(Integrator):
    """Sends a shadow ray to a light and a ray from the material, and joins them by multiple importance sampling."""

    samples_lights = True
    ending = "lost at Russian roulette"

    @ti.func
    def heuristic(self: OnDevice, pdf: ti.f32, other_pdf: ti.f32) -> ti.f32:
        """The weight of a sample that another strategy could have drawn too: Veach's power heuristic."""
        ratio = other_pdf / ti.max(pdf, 1e-20)
        return 1 / (1 + ratio * ratio)

    @ti.func
    def on_hit(self: OnDevice, path: Ref[PathState], hit: Ref[Interaction]) -> Several:
        scattered, shadow = NextRay(), ShadowRay()
        if hit.emits:
            self.add_emission(path, hit)
        if hit.scatters:
            if ti.static(hit.has_lights):
                if not hit.is_specular:
                    shadow = self.direct_light(path, hit)
            scattered = hit.sample_material(self.roulette(path, hit, hit.u_direction))
        return scattered, shadow

    @ti.func
    def on_miss(self: OnDevice, path: Ref[PathState], miss: Ref[Escape]) -> None:
        self.add_emission(path, miss)

    @ti.func
    def direct_light(self: OnDevice, path: Ref[PathState], hit: Ref[Interaction]) -> ShadowRay:
        """A shadow ray to a random light, weighed against the material's ray that could have found it."""
        light, shadow = hit.sample_light(hit.u_choice, hit.u_light), ShadowRay()
        f, material_pdf = hit.eval_material(light.direction)
        weight = ti.select(light.is_delta, 1, self.heuristic(light.pdf, material_pdf))
        if light.pdf > 0:
            shadow = hit.shadow_ray_to(light, path.throughput * f * (weight / light.pdf) * light.radiance)
        return shadow

    @ti.func
    def add_emission(self: OnDevice, path: Ref[PathState], found: Ref[Interaction | Escape]) -> None:
        """Adds light that the material's ray has found, weighed against the shadow ray that could have."""
        weight = 1.0
        if ti.static(found.has_lights):
            if path.pdf > 0:
                weight = self.heuristic(path.pdf, found.light_pdf())
        path.radiance += path.throughput * weight * found.emitted()

    @ti.func
    def roulette(self: OnDevice, path: Ref[PathState], hit: Ref[Interaction], u: vec2) -> vec2:
        """Ends dim paths at random and brightens the rest to make up for them.

        It decides by u.x and returns that stretched back over [0, 1), which keeps the survivors stratified.
        """
        threshold = ti.static(ROULETTE_BELOW if hit.has_lights else ROULETTE_BELOW_WITHOUT_LIGHTS)
        survival = (path.throughput * hit.expected_weight()).max() * path.eta**2 / threshold
        if (path.depth >= ROULETTE_FROM_HIT) & (survival < 1):
            boost = ti.select(u.x < survival, 1 / survival, 0)
            path.throughput *= boost
            u.x = ti.min(u.x * boost, BELOW_ONE)
        return u
