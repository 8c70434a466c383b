"""The book's glass."""

from typing import Annotated

from msgspec import Meta

from tirt.base import limits
from tirt.materials.material import BSDFSample, Material, reflect
from tirt.runtime.maths import fast_sqrt, unit
from tirt.runtime.prelude import OnDevice, Several, ti, vec2, vec3


class Dielectric(Material):
    """Clear glass. `ior` is the index of refraction behind the surface over that in front of it."""

    ior: Annotated[float, Meta(ge=1 / limits.MAX_IOR, le=limits.MAX_IOR)]

    is_specular = True
    has_lobes = False  # `u` is free to choose between reflection and refraction

    @ti.func
    def sample(self: OnDevice, wo: vec3, u_lobe: ti.f32, u: vec2) -> BSDFSample:
        ratio = ti.select(self.surface.is_front, 1 / self.ior, self.ior)
        across = -ratio * wo.xy  # Snell's law
        r0 = ((1 - ratio) / (1 + ratio)) ** 2
        reflects = (across.norm_sqr() > 1) | (u.x < r0 + (1 - r0) * (1 - wo.z) ** 5)  # wholly, or by Schlick's chance
        refracted = vec3(across, -fast_sqrt(ti.abs(1 - across.norm_sqr())))
        return BSDFSample(unit(ti.select(reflects, reflect(wo), refracted)), vec3(1), is_delta=True)

    @ti.func
    def eval_pdf(self: OnDevice, wo: vec3, wi: vec3) -> Several:
        return vec3(0), 0.0
