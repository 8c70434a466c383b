"""A material: Oren and Nayar's rough matte surface, such as clay, in the form that pbrt-v3 gives."""

import math
from typing import Annotated

import tirt
from tirt import ti, warps


class OrenNayar(tirt.Material):
    albedo: tirt.Albedo
    sigma: Annotated[float, tirt.Meta(ge=0, le=90)] = 20.0  # the spread of the facets' slopes, in degrees

    is_diffuse = is_opaque = is_reciprocal = True

    def pack(self):
        variance = (self.sigma * math.pi / 180) ** 2
        return {"a": 1 - variance / (2 * (variance + 0.33)), "b": 0.45 * variance / (variance + 0.09)}

    @ti.func
    def eval_pdf(self, wo, wi):
        pdf = warps.pdf_cosine(wi.z)
        facing = ti.max(wi.xy.dot(wo.xy), 0) / ti.max(wi.z, wo.z, 1e-6)  # cos Δφ · sin α · tan β
        return self.albedo * (self.a + self.b * facing) * pdf, pdf

    @ti.func
    def sample(self, wo, u_lobe, u):
        wi = warps.sample_cosine(u)
        f, pdf = self.eval_pdf(wo, wi)
        return tirt.BSDFSample(wi, f / pdf, pdf)


if __name__ == "__main__":
    clay = OrenNayar((0.7, 0.45, 0.3), sigma=40)
    print(check := tirt.check(clay))
    assert check
    scene = tirt.load_scene("cornell")
    scene.materials["white"] = clay
    tirt.render(scene, width=128, out="oren_nayar.png")
