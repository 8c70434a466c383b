"""Where light comes from: the background, and lamps, which are sampled by power and then by area."""

from tirt.components.shapes import FAR, hit_quad
from tirt.device.prelude import Record, Several, Template, ti, vec2, vec3
from tirt.device.warps import pick


@ti.dataclass
class Background(Record):
    nadir: vec3
    rise: vec3  # zenith minus nadir, so that a constant background stays exact


@ti.dataclass
class Lamp(Record):
    corner: vec3
    u: vec3
    v: vec3
    cdf: ti.f32  # the chance of this lamp or an earlier one
    quad: ti.i32
    face: ti.i32


@ti.func
def background_radiance(background: Template, direction: vec3) -> vec3:
    return background.nadir + background.rise * ((direction.y + 1) / 2)


@ti.func
def sample_lamps(lamps: Template, u_choice: ti.f32, u_point: vec2) -> Several:
    """A point on a lamp, and that lamp's face. There must be a lamp."""
    lamp = lamps.rows[pick(lamps.rows.cdf, lamps.count[None], u_choice)]
    return lamp.corner + u_point.x * lamp.u + u_point.y * lamp.v, lamp.face


@ti.func
def pdf_lamp(face: Template, direction: vec3, distance: ti.f32) -> ti.f32:
    """The density per solid angle with which `sample_lamps` picks the point of `face` that lies there."""
    return face.lamp_density * (distance * distance) / ti.max(ti.abs(face.normal.dot(direction)), 1e-12)


@ti.func
def pdf_any_lamp(world: Template, ray: Template) -> ti.f32:
    """The density of a direction, summed over every lamp along it, hidden or not."""
    pdf = 0.0
    for row in range(world.lamps.count[None]):
        lamp = world.lamps.rows[row]
        quad = world.quads.rows[lamp.quad]
        found, t = hit_quad(quad, ray, FAR)
        if found:
            pdf += pdf_lamp(world.faces.rows[lamp.face], ray.direction, t)
    return pdf
