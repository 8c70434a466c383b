"""Materials, in the book's terms: BRDF × cosine = colour × scattering pdf.

`arriving` is the direction of the ray that hit, and `has` holds the features of the scene.
"""

import math

from tirt.description.scene import Dielectric, Lambertian, Light, Medium, Metal
from tirt.packing.materials import LEAST_FUZZ, MATERIAL_KINDS
from tirt.runtime.maths import fast_sqrt, unit
from tirt.runtime.prelude import Record, Several, Template, ti, vec2, vec3
from tirt.sampling.warps import pdf_cosine, pdf_sphere, sample_cosine, sample_sphere, turn_to

LAMBERTIAN, METAL, DIELECTRIC, MEDIUM, LIGHT = map(MATERIAL_KINDS.index, (Lambertian, Metal, Dielectric, Medium, Light))
NARROW_KINDS = [kind for kind in MATERIAL_KINDS if kind not in (Lambertian, Medium, Light)]


@ti.dataclass
class Material(Record):
    """One record for all kinds, with a member for each of their keys."""

    colour: vec3  # albedo or emit
    kind: ti.i32
    two_sided: ti.i32
    texture: ti.i32  # negative for none
    fuzz: ti.f32
    ior: ti.f32
    density: ti.f32


@ti.func
def scatters(material: Template) -> ti.u1:
    return material.kind != LIGHT


@ti.func
def is_diffuse(has: Template, material: Template) -> ti.u1:
    """Whether it scatters so widely that an integrator may pick directions for it."""
    return ti.static(not has.uses(*NARROW_KINDS)) | (material.kind == LAMBERTIAN) | (material.kind == MEDIUM)


@ti.func
def has_pdf(has: Template, material: Template) -> ti.u1:
    """Glass and mirrors send light in single directions, which have no density."""
    is_sharp = (material.kind == DIELECTRIC) | ((material.kind == METAL) & (material.fuzz < LEAST_FUZZ))
    return ti.static(not has.uses(Dielectric, Metal)) or not is_sharp


@ti.func
def emitted(material: Template, surface: Template) -> vec3:
    return ti.select(surface.is_front | (material.two_sided != 0), material.colour, 0)


@ti.func
def sample_scattering(has: Template, material: Template, surface: Template, arriving: vec3, u: vec2) -> Several:
    """A direction, and its side of the surface: 1 for back, -1 for through, and 0 if the light is absorbed."""
    direction, side = turn_to(surface.normal, sample_cosine(u)), 1.0
    if ti.static(has.uses(Medium)):
        if material.kind == MEDIUM:
            direction = sample_sphere(u)
    if ti.static(has.uses(Metal)):
        if material.kind == METAL:
            direction = unit(_reflected(arriving, surface.normal) + material.fuzz * sample_sphere(u))
            side = ti.select(direction.dot(surface.normal) > 0, 1.0, 0.0)
    if ti.static(has.uses(Dielectric)):
        if material.kind == DIELECTRIC:
            ratio = ti.select(surface.is_front, 1 / material.ior, material.ior)
            direction, side = _reflect_or_refract(arriving, surface.normal, ratio, u.x)
    return direction, side


@ti.func
def pdf_scattering(has: Template, material: Template, surface: Template, arriving: vec3, direction: vec3) -> ti.f32:
    """0 unless `has_pdf`."""
    cosine = surface.normal.dot(direction)
    pdf = ti.select(is_diffuse(has, material), pdf_cosine(cosine), 0.0)
    if ti.static(has.uses(Medium)):
        if material.kind == MEDIUM:
            pdf = pdf_sphere(direction)
    if ti.static(has.uses(Metal)):
        if (material.kind == METAL) & has_pdf(has, material) & (cosine > 0):
            pdf = _pdf_fuzz(material.fuzz, _reflected(arriving, surface.normal), direction)
    return pdf


@ti.func
def _reflected(arriving: Template, normal: Template) -> vec3:
    return arriving - 2 * arriving.dot(normal) * normal


@ti.func
def _pdf_fuzz(fuzz: ti.f32, mirror: vec3, direction: vec3) -> ti.f32:
    """A direction cuts the sphere of radius `fuzz` about `mirror` twice, and each cut adds t² / (area × cosine)."""
    along = mirror.dot(direction)
    discriminant = fuzz**2 - mirror.cross(direction).norm_sqr()
    pdf = (along**2 + discriminant) / (2 * math.pi * fuzz) * ti.rsqrt(ti.max(discriminant, 1e-20))
    return ti.select((along > 0) & (discriminant > 0), pdf, 0.0)


@ti.func
def _reflect_or_refract(arriving: vec3, normal: vec3, ratio: ti.f32, u: ti.f32) -> Several:
    cosine = ti.min(-arriving.dot(normal), 1)
    across = ratio * (arriving + cosine * normal)
    r0 = ((1 - ratio) / (1 + ratio)) ** 2
    reflects = (across.norm_sqr() > 1) | (u < r0 + (1 - r0) * (1 - cosine) ** 5)  # wholly, or by Schlick's chance
    refracted = across - fast_sqrt(ti.abs(1 - across.norm_sqr())) * normal
    return unit(ti.select(reflects, _reflected(arriving, normal), refracted)), ti.select(reflects, 1.0, -1.0)
