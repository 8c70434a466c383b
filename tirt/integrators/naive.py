"""The path tracer of books 1 and 2."""

from tirt.integrators.integrator import Integrator, PathState
from tirt.integrators.interaction import Interaction, NextRay, ShadowRay
from tirt.runtime.prelude import OnDevice, Ref, Several, ti


class Naive(Integrator):
    """Follows the material's own directions, and finds lamps by luck."""

    @ti.func
    def on_hit(self: OnDevice, path: Ref[PathState], hit: Ref[Interaction]) -> Several:
        scattered = NextRay()
        if hit.emits:
            path.radiance += path.throughput * hit.emitted()
        if hit.scatters:
            scattered = hit.sample_material(hit.u_direction)
        return scattered, ShadowRay()
