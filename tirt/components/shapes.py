"""Rays, quads and boxes. Every shape is made of flat faces, and a hit is shaded from its face alone."""

from tirt.device.prelude import Record, Several, Template, ti, vec3

FAR = 3e38
ROUNDING = 2.0**-21  # bounds the relative error of evaluating a plane's equation in single precision


@ti.dataclass
class Ray(Record):
    origin: vec3
    direction: vec3  # unit length


@ti.dataclass
class Face(Record):
    normal: vec3  # of the front; the plane is normal·p = distance
    distance: ti.f32
    material: ti.i32
    lamp_density: ti.f32  # the chance per area that lamp sampling picks a point here


@ti.dataclass
class Quad(Record):
    normal: vec3
    distance: ti.f32
    alpha_axis: vec3  # the book's plane coordinates, here from -1/2 to 1/2: alpha = alpha_axis·p - alpha_centre
    alpha_centre: ti.f32
    beta_axis: vec3
    beta_centre: ti.f32
    face: ti.i32


@ti.dataclass
class Box(Record):
    cos: ti.f32  # of the turn about y
    sin: ti.f32
    low: vec3  # corners in the turned frame
    high: vec3


@ti.dataclass
class Hit(Record):
    t: ti.f32
    face: ti.i32  # negative for a miss


@ti.func
def hit_quad(quad: Template, ray: Template, t_max: ti.f32) -> Several:
    """Whether the ray meets the quad in (0, t_max], and at which t. `&`, unlike `and`, does not branch."""
    t = (quad.distance - quad.normal.dot(ray.origin)) / quad.normal.dot(ray.direction)
    point = ray.origin + t * ray.direction
    alpha, beta = quad.alpha_axis.dot(point) - quad.alpha_centre, quad.beta_axis.dot(point) - quad.beta_centre
    return (t > 0) & (t <= t_max) & (ti.abs(alpha) <= 0.5) & (ti.abs(beta) <= 0.5), t


@ti.func
def hit_box(box: Template, ray: Template, t_max: ti.f32) -> Several:
    """As `hit_quad`, by one slab test, from outside or inside. Also which of the six faces."""
    origin, inverse = _unturn(box, ray.origin), 1 / _unturn(box, ray.direction)
    t_low, t_high = (box.low - origin) * inverse, (box.high - origin) * inverse
    enter, leave = ti.min(t_low, t_high).max(), ti.max(t_low, t_high).min()
    t = ti.select(enter > 0, enter, leave)
    side = 0
    for axis in ti.static(range(3)):
        side = ti.select(t == t_low[axis], 2 * axis, ti.select(t == t_high[axis], 2 * axis + 1, side))
    return (enter <= leave) & (t > 0) & (t <= t_max), t, side


@ti.func
def _unturn(box: Template, v: Template) -> vec3:
    return vec3(box.cos * v.x - box.sin * v.z, v.y, box.sin * v.x + box.cos * v.z)


@ti.func
def rounding_error(point: Template) -> ti.f32:
    return ROUNDING * ti.abs(point).sum()


@ti.func
def leave_face(face: Template, ray: Template, t: ti.f32) -> tuple[vec3, vec3]:
    """The point from which rays leave a hit, and the normal on that side.

    The point is put back on the plane, then lifted by as much as rounding could hide. A fixed offset would be too
    small for a large scene and too large for a small one.
    """
    side = ti.select(face.normal.dot(ray.direction) < 0, 1.0, -1.0)
    point = ray.origin + t * ray.direction
    height = face.normal.dot(point) - face.distance
    return point + (side * rounding_error(point) - height) * face.normal, side * face.normal
