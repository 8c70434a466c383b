"""The book's constant medium."""

from typing import Annotated

from msgspec import Meta

from tirt.base import limits
from tirt.base.arrays import Array
from tirt.kinds.kind import Stacked
from tirt.materials.material import BSDFSample
from tirt.media.volume import Volume
from tirt.runtime.prelude import OnDevice, Several, ti, vec2, vec3
from tirt.sampling.warps import pdf_sphere, sample_sphere
from tirt.textures.texture import Albedo


class Medium(Volume):
    """Smoke or fog that scatters equally in all directions. A ray meets `density` particles per unit of length."""

    albedo: Albedo
    density: Annotated[float, Meta(ge=0, le=limits.MAX_DENSITY)]

    is_diffuse = is_reciprocal = True
    has_lobes = False

    def extinction(self: Stacked) -> Array:
        return self.density

    @ti.func
    def sample(self: OnDevice, wo: vec3, u_lobe: ti.f32, u: vec2) -> BSDFSample:
        wi = sample_sphere(u)
        return BSDFSample(wi, self.albedo, pdf_sphere(wi))

    @ti.func
    def eval_pdf(self: OnDevice, wo: vec3, wi: vec3) -> Several:
        return self.albedo * pdf_sphere(wi), pdf_sphere(wi)

    @ti.func
    def expected_weight(self: OnDevice) -> vec3:
        return self.albedo
