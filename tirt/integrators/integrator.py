"""The contract of an integrator."""

from typing import ClassVar

from tirt.integrators.interaction import Escape, Interaction, NextRay, ShadowRay
from tirt.kinds.kind import Kind, on_device
from tirt.runtime.internals import record
from tirt.runtime.prelude import OnDevice, Record, Ref, ti, vec3

# In fog, weights above 1 would multiply until nearly all the light lay in paths too rare to be found. So past this
# throughput, an integrator that picks its own directions follows the material, which adds no bias.
HEAVY_PATH = 8


@record
class PathState(Record):
    """What a path carries from hit to hit."""

    radiance: vec3  # gathered so far; the sample's value once the path ends
    throughput: vec3  # what light along the present ray is multiplied by
    pdf: ti.f32  # of that ray's direction; 0 for a camera's ray or a delta lobe's
    eta: ti.f32  # the product of the samples' `eta`
    depth: ti.i32  # the rays traced so far, with the present one
    memo: vec3  # for an integrator's own use; zero at first


class Integrator(Kind):
    """Turns hits into light: one call of the book's `ray_color`, without the recursion.

    The kernel traces the rays. At each hit it asks `on_hit` for the next ray and perhaps a shadow ray. It adds the
    shadow ray's radiance if nothing is in the way, and multiplies `path.throughput` by the next ray's weight. The
    path ends when that is 0, when a ray leaves the scene, or at the greatest depth.

    An integrator's keys are constants of the kernel.
    """

    key_roles = ("number",)
    samples_lights: ClassVar[bool] = False  # with shadow rays, which alone can find a point light
    sums_over_lights: ClassVar[bool] = False  # it aims its next rays at lights, and calls `pdf_any_light`
    is_unbiased: ClassVar[bool] = True  # it converges to the scene's true image, which `tirt.check` tests
    most_throughput: ClassVar[float] = 1  # by which light that no sample has found is reckoned
    ending: ClassVar[str] = "ran out of throughput"  # how a trace says that it has set the throughput to 0

    @classmethod
    def required(cls) -> list[str]:
        return ["on_hit"]

    @on_device
    def on_hit(self: OnDevice, path: Ref[PathState], hit: Ref[Interaction]) -> tuple[NextRay, ShadowRay]:
        """Adds the light that it finds to `path.radiance`. `NextRay()` and `ShadowRay()` are no rays."""

    @ti.func
    def on_miss(self: OnDevice, path: Ref[PathState], miss: Ref[Escape]) -> None:
        """Adds the light of a ray that leaves the scene."""
        path.radiance += path.throughput * miss.emitted()
