"""Matte surfaces."""

from tirt.materials.material import BSDFSample, Material
from tirt.runtime.prelude import OnDevice, Several, ti, vec2, vec3
from tirt.sampling.warps import pdf_cosine, sample_cosine
from tirt.textures.texture import Albedo


class Lambertian(Material):
    """A matte surface, on both faces."""

    albedo: Albedo

    is_diffuse = is_opaque = is_reciprocal = True
    has_lobes = False

    @ti.func
    def sample(self: OnDevice, wo: vec3, u_lobe: ti.f32, u: vec2) -> BSDFSample:
        wi = sample_cosine(u)
        return BSDFSample(wi, self.albedo, pdf_cosine(wi.z))

    @ti.func
    def eval_pdf(self: OnDevice, wo: vec3, wi: vec3) -> Several:
        pdf = pdf_cosine(wi.z)
        return self.albedo * pdf, pdf

    @ti.func
    def expected_weight(self: OnDevice) -> vec3:
        return self.albedo
