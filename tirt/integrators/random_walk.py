"""The simplest path tracer of pbrt."""

from tirt.integrators.integrator import HEAVY_PATH, Integrator, PathState
from tirt.integrators.interaction import Interaction, NextRay, ShadowRay
from tirt.runtime.prelude import OnDevice, Ref, Several, ti
from tirt.sampling.warps import pdf_sphere, sample_sphere


class RandomWalk(Integrator):
    """Goes on in a direction that is uniform over the sphere. At metal and glass it follows the material."""

    most_throughput = 4 * HEAVY_PATH

    @ti.func
    def on_hit(self: OnDevice, path: Ref[PathState], hit: Ref[Interaction]) -> Several:
        scattered = NextRay()
        if hit.emits:
            path.radiance += path.throughput * hit.emitted()
        if hit.scatters:
            u = hit.u_direction
            if hit.is_diffuse and (path.throughput * hit.expected_weight()).max() <= HEAVY_PATH:
                direction = sample_sphere(u)
                f, _ = hit.eval_material(direction)
                scattered = hit.next_ray(direction, f / pdf_sphere(direction), pdf_sphere(direction))
            else:
                scattered = hit.sample_material(u)
        return scattered, ShadowRay()
