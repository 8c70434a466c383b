"""The path tracer of book 3."""

from tirt.integrators.integrator import HEAVY_PATH, Integrator, PathState
from tirt.integrators.interaction import Interaction, NextRay, ShadowRay
from tirt.runtime.prelude import OnDevice, Ref, Several, ti


class Mixture(Integrator):
    """Aims half of its rays at lights, and divides by the mixture of both pdfs. At metal and glass it aims none."""

    sums_over_lights = True
    most_throughput = 2 * HEAVY_PATH

    @ti.func
    def on_hit(self: OnDevice, path: Ref[PathState], hit: Ref[Interaction]) -> Several:
        scattered = NextRay()
        if hit.emits:
            path.radiance += path.throughput * hit.emitted()
        if hit.scatters:
            u, is_heavy = hit.u_direction, (path.throughput * hit.expected_weight()).max() > HEAVY_PATH
            scattered = hit.sample_material(u)
            if hit.is_diffuse and hit.light_count > 0 and not is_heavy:
                direction, choices = scattered.direction, hit.u_light
                if choices.y < 0.5:
                    direction = hit.sample_light(choices.x, u).direction
                f, material_pdf = hit.eval_material(direction)
                pdf = 0.5 * hit.pdf_any_light(direction) + 0.5 * material_pdf
                scattered = hit.next_ray(direction, ti.select(f > 0, f / pdf, 0), pdf)
        return scattered, ShadowRay()
