"""Where light comes from: the background, and lamps.

A lamp is picked by its power. A quad is then sampled by area, and a sphere by the solid angle that it fills.
"""

from tirt.components.faces import hit_shape, is_sphere, sphere_of
from tirt.components.rays import FAR, Hit
from tirt.components.spheres import cone_towards, roots
from tirt.grid.traversal import scan_and_walk
from tirt.runtime.maths import fast_sqrt, unit
from tirt.runtime.prelude import Record, Several, Template, ti, vec2, vec3
from tirt.sampling.warps import pdf_cone, pick, sample_cone, turn_to


@ti.dataclass
class Background(Record):
    nadir: vec3
    rise: vec3  # zenith minus nadir, so that a constant background stays exact


@ti.dataclass
class Lamp(Record):
    face: ti.i32  # first: a CPU would load it along with the vector before it, and crawl over it as a denormal
    corner: vec3  # of a quad
    u: vec3
    v: vec3


@ti.dataclass
class PdfSum(Record):
    t: ti.f32
    pdf: ti.f32


@ti.func
def background_radiance(background: Template, direction: vec3) -> vec3:
    return background.nadir + background.rise * ((direction.y + 1) / 2)


@ti.func
def pick_lamp(world: Template, u: ti.f32) -> Lamp:
    """There must be one."""
    return world.lamps[pick(world.lamp_cdf, world.lamps.count, u)]


@ti.func
def sample_lamps(world: Template, start: Template, u_choice: ti.f32, u: vec2) -> Several:
    """A ray to a lamp, with the origin and time of `start`, and its hit there."""
    lamp, ray, distance = pick_lamp(world, u_choice), start, 0.0
    if not is_sphere(world, world.lamps_have, lamp.face):
        to_lamp = lamp.corner + u.x * lamp.u + u.y * lamp.v - ray.origin
        ray.direction, distance = unit(to_lamp), fast_sqrt(to_lamp.norm_sqr())
    elif ti.static(world.lamps_have.spheres):
        sphere = sphere_of(world, world.lamps_have, lamp.face, ray.time)
        axis, height = cone_towards(sphere, ray.origin)
        local = sample_cone(u, height)
        ray.direction = turn_to(axis, local)
        # From the sample, not by a test, which rounding could make miss a small lamp.
        discriminant = sphere.radius**2 - (sphere.centre - ray.origin).norm_sqr() * local.xy.norm_sqr()
        enter, leave = roots(sphere, ray, discriminant)
        distance = ti.select(enter > 0, enter, leave)
    return ray, Hit(distance, lamp.face)


@ti.func
def pdf_lamp(world: Template, ray: Template, hit: Template) -> ti.f32:
    """The density per solid angle with which `sample_lamps` gives this ray and hit."""
    face, pdf = world.faces[hit.face], 0.0
    if not is_sphere(world, world.has, hit.face):
        pdf = (hit.t * hit.t) / ti.max(ti.abs(face.normal.dot(ray.direction)), 1e-12)
    elif ti.static(world.lamps_have.spheres):
        _, height = cone_towards(sphere_of(world, world.lamps_have, hit.face, ray.time), ray.origin)
        pdf = pdf_cone(height)
    return face.lamp_density * pdf


@ti.func
def pdf_any_lamp(world: Template, ray: Template) -> ti.f32:
    """The density of a direction, summed over every lamp along it, hidden or not."""
    total = PdfSum(FAR)
    scan_and_walk(world, world.scanned_lamps, world.lamp_grids, ray, _add_pdf, total)
    return total.pdf


@ti.func
def _add_pdf(world: Template, face: ti.i32, ray: Template, since: ti.f32, until: ti.f32, total: Template) -> None:
    found, t, _ = hit_shape(world, world.lamps_have, face, ray, FAR, skin=False)
    if found & (since <= t) & (t < until):
        hit = Hit(t, face)
        total.pdf += pdf_lamp(world, ray, hit)
