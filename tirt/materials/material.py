"""The contract of a material."""

from typing import ClassVar

import numpy as np

from tirt.base.arrays import Array
from tirt.kinds.kind import Kind, Stacked, on_device
from tirt.runtime.internals import record
from tirt.runtime.prelude import OnDevice, Record, ti, vec2, vec3

CLAIMS = ("is_diffuse", "is_specular", "is_opaque", "has_lobes", "is_reciprocal", "expected_weight", "lobe_width")


@record
class BSDFSample(Record):
    """A direction that a material has drawn. With a weight of 0, the light is absorbed."""

    wi: vec3
    weight: vec3  # f · |cos θi| / pdf
    pdf: ti.f32  # per solid angle, over all the lobes that are not delta
    eta: ti.f32  # if the weight holds refraction's 1 / η², that η; else 0 or 1
    is_delta: ti.u1  # whether it is a single direction, as a mirror's is, which has no density


class Material(Kind):
    """Says how a surface scatters light: its BSDF f.

    Directions are unit vectors in the shading frame, pointing away from the surface. +z is the normal on the side of
    `wo`, which leads back along the path, so wo.z >= 0, and wi.z < 0 means transmission. `self.surface` is the hit,
    as a texture gets it; `self.surface.is_front` tells which side that is.

    A key of the type `Albedo` or `Paint` is its colour at the hit. With a key `emit: Paint`, a material is a lamp.
    The claims below make renders faster, and `tirt.check` tests them. A class that writes `sample` inherits none.
    """

    key_roles = (*Kind.key_roles, "paint")
    scatters: ClassVar[bool] = True  # False for a lamp that reflects nothing, and so needs neither method
    is_diffuse: ClassVar[bool] = False  # it has no narrow lobe, so an integrator may pick directions for it
    is_specular: ClassVar[bool] = False  # all its lobes are delta, so a shadow ray would bring nothing
    is_opaque: ClassVar[bool] = False  # no light goes through the surface
    has_lobes: ClassVar[bool] = True  # `sample` reads `u_lobe`
    is_reciprocal: ClassVar[bool] = False  # in reflection, f(wo, wi) = f(wi, wo)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for claim in CLAIMS if "sample" in vars(cls) and cls.__bases__ != (Kind,) else ():
            setattr(cls, claim, vars(cls).get(claim, vars(Material)[claim]))

    @classmethod
    def required(cls) -> list[str]:
        return ["sample", "eval_pdf"] if cls.scatters else []

    @on_device
    def sample(self: OnDevice, wo: vec3, u_lobe: ti.f32, u: vec2) -> BSDFSample:
        """Draws a direction from uniform numbers: `u_lobe` to choose among lobes, and `u` within one."""

    @on_device
    def eval_pdf(self: OnDevice, wo: vec3, wi: vec3) -> tuple[vec3, ti.f32]:
        """f · |cos θi|, and the density with which `sample` draws `wi`. Delta lobes count for nothing in either."""

    @ti.func
    def emitted(self: OnDevice, wo: vec3) -> vec3:
        """The radiance that leaves along `wo`, which is at most `emit`. By default that, from the front."""
        return ti.select(self.surface.is_front, self.emit, 0)

    @ti.func
    def expected_weight(self: OnDevice) -> vec3:
        """About the weight of a sample, for Russian roulette. It may be 0 only if every weight is."""
        return vec3(1)

    def emitting_sides(self: Stacked) -> Array:
        """How many faces emit, 1 or 2, by which a lamp is chosen."""
        return np.ones(1)

    def lobe_width(self: Stacked) -> Array:
        """The radius of its narrowest lobe in radians, or 0 if it may be delta. Rare light is reckoned by it."""
        return np.array([np.inf if self.is_diffuse else 0])


@ti.func
def reflect(wo: vec3) -> vec3:
    """The mirror direction, in the shading frame."""
    return vec3(-wo.x, -wo.y, wo.z)
