"""Rays, quads and boxes. Every shape is made of flat faces, and a hit is shaded from its face alone."""

from typing import TypeAlias

from tirt.device.prelude import Record, Several, Template, ti, vec3

SixFaces: TypeAlias = ti.types.vector(6, ti.i32)  # type: ignore[valid-type]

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
class Room(Record):
    """The scene's bounding box, when its sides are the scene's walls. One slab test stands for up to six quads."""

    low: vec3
    high: vec3
    walls: SixFaces  # negative where a side is open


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
    t_low, t_high, enter, leave = _slabs(box, _unturn(box, ray.origin), _unturn(box, ray.direction))
    t = ti.select(enter > 0, enter, leave)
    found, side = (enter <= leave) & (t > 0) & (t <= t_max), 0
    if found:  # most tests miss, and need not pay for this
        side = _side_at(t, t_low, t_high)
    return found, t, side


@ti.func
def hit_room(rooms: Template, ray: Template) -> Hit:
    room, hit = rooms[0], Hit(FAR, -1)
    t_low, t_high, enter, leave = _slabs(room, ray.origin, ray.direction)
    if (enter <= leave) & (leave > 0):
        t, wall = enter, -1
        if enter > 0:
            wall = rooms.walls[0][_side_at(enter, t_low, t_high)]
        if wall < 0:
            t, wall = leave, rooms.walls[0][_side_at(leave, t_low, t_high)]
        if wall >= 0:
            hit = Hit(t, wall)
    return hit


@ti.func
def _slabs(box: Template, origin: Template, direction: Template) -> Several:
    """The t of a box's three low and three high planes, and where the ray's line enters and leaves the box."""
    inverse = 1 / direction
    t_low, t_high = (box.low - origin) * inverse, (box.high - origin) * inverse
    return t_low, t_high, ti.min(t_low, t_high).max(), ti.max(t_low, t_high).min()


@ti.func
def _side_at(t: Template, t_low: Template, t_high: Template) -> ti.i32:
    """0 to 5 for low x, high x, low y and so on."""
    side = 0
    for axis in ti.static(range(3)):
        side = ti.select(t == t_low[axis], 2 * axis, ti.select(t == t_high[axis], 2 * axis + 1, side))
    return side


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
