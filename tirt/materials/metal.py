"""The book's metal."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta

from tirt.base.arrays import Array
from tirt.kinds.kind import Stacked
from tirt.materials.material import BSDFSample, Material, reflect
from tirt.runtime.maths import unit
from tirt.runtime.prelude import OnDevice, Several, ti, vec2, vec3
from tirt.sampling.warps import sample_sphere
from tirt.textures.texture import Albedo

LEAST_FUZZ = 0.01  # that a shadow ray has a fair chance to fall within; a narrower lobe counts as delta


class Metal(Material):
    """A mirror, blurred by `fuzz` times a random unit vector. What that sends below the surface is absorbed."""

    albedo: Albedo
    fuzz: Annotated[float, Meta(ge=0, le=1)] = 0.0

    is_opaque, has_lobes = True, False

    def lobe_width(self: Stacked) -> Array:
        return np.where(self.fuzz < LEAST_FUZZ, 0, self.fuzz)

    @ti.func
    def sample(self: OnDevice, wo: vec3, u_lobe: ti.f32, u: vec2) -> BSDFSample:
        wi = unit(reflect(wo) + self.fuzz * sample_sphere(u))
        weight = ti.select(wi.z > 0, self.albedo, 0)
        return BSDFSample(wi, weight, self._pdf(wo, wi), is_delta=self.fuzz < LEAST_FUZZ)

    @ti.func
    def eval_pdf(self: OnDevice, wo: vec3, wi: vec3) -> Several:
        pdf = ti.select((wi.z > 0) & (self.fuzz >= LEAST_FUZZ), self._pdf(wo, wi), 0)
        return self.albedo * pdf, pdf

    @ti.func
    def expected_weight(self: OnDevice) -> vec3:
        return self.albedo

    @ti.func
    def _pdf(self: OnDevice, wo: vec3, wi: vec3) -> ti.f32:
        """A direction cuts the sphere of radius `fuzz` about `mirror` twice, and each cut adds t² / (area · cos)."""
        mirror = reflect(wo)
        along, discriminant = mirror.dot(wi), self.fuzz**2 - mirror.cross(wi).norm_sqr()
        pdf = (along**2 + discriminant) / (2 * math.pi * self.fuzz) * ti.rsqrt(ti.max(discriminant, 1e-20))
        return ti.select((along > 0) & (discriminant > 0), pdf, 0.0)
