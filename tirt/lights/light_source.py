"""The contract of a light."""

import numpy as np

from tirt.base.arrays import Array
from tirt.kinds.kind import Kind, Stacked, on_device, on_host, provides
from tirt.runtime.internals import record
from tirt.runtime.prelude import OnDevice, Record, ti, vec2, vec3


@record
class LightSample(Record):
    """Light that arrives at a point unless something is in the way. A light gives the first four members."""

    direction: vec3  # towards the light
    distance: ti.f32  # `tirt.FAR` for one at infinity
    radiance: vec3  # from a single direction, the irradiance across it
    pdf: ti.f32  # per solid angle; 1 for a single direction, and 0 for no light
    is_delta: ti.u1  # whether no ray can find it by chance
    face: ti.i32  # of a lamp
    error: ti.f32  # in the distance


class LightSource(Kind):
    """A light that is not a shape. (A lamp is a shape whose material emits.) There are two sorts.

    One that rays cannot hit, such as a point, has only `sample`, and only shadow rays find it.
    One at infinity, which a ray sees as it leaves the scene, has `radiance_from` and `highest_radiance`. If it is
    worth aiming at, it also has `sample` and `pdf_from`.
    """

    @classmethod
    def required(cls) -> list[str]:
        if not provides(cls, "radiance_from"):
            return ["sample"]
        return ["highest_radiance"] + ["pdf_from"] * provides(cls, "sample")

    @on_device
    def sample(self: OnDevice, point: vec3, u: vec2) -> LightSample:
        """Draws light that arrives at a point, as pbrt's `SampleLi` does."""

    @on_device
    def radiance_from(self: OnDevice, direction: vec3) -> vec3:
        """What a ray sees that leaves the scene in this direction."""

    @on_device
    def pdf_from(self: OnDevice, direction: vec3) -> ti.f32:
        """The density per solid angle with which `sample` gives this direction."""

    @on_host
    def highest_radiance(self: Stacked) -> Array:
        """The most that `radiance_from` gives, by which light that no sample has found is reckoned."""

    def total_power(self: Stacked, radius: float) -> Array:
        """About the power that reaches a scene of this radius, by which a light is chosen. NaN for a fair share."""
        return np.array([np.nan])
