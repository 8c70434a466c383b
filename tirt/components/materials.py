"""Materials, in the book's terms: BRDF × cosine = albedo × scattering pdf. `normal` faces the arriving ray."""

from tirt.device.prelude import Record, Template, ti, vec2, vec3
from tirt.device.warps import pdf_cosine, sample_cosine, turn_to
from tirt.host.packing import MATERIAL_KINDS
from tirt.host.scene import Light

LIGHT = MATERIAL_KINDS.index(Light)


@ti.dataclass
class Material(Record):
    """One record for all kinds, with a member for each key in `tirt.host.scene`."""

    kind: ti.i32
    albedo: vec3
    emit: vec3
    two_sided: ti.i32


@ti.func
def scatters(material: Template) -> ti.u1:
    return material.kind != LIGHT


@ti.func
def emitted(material: Template, seen_from_front: ti.u1) -> vec3:
    return ti.select(seen_from_front | (material.two_sided != 0), material.emit, 0)


@ti.func
def sample_scattering(material: Template, normal: vec3, u: vec2) -> vec3:
    return turn_to(normal, sample_cosine(u))


@ti.func
def pdf_scattering(material: Template, normal: vec3, direction: vec3) -> ti.f32:
    return pdf_cosine(normal.dot(direction))
