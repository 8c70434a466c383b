"""Quads and boxes.

In one plane they round their t differently. So that a quad always shows there, a room and then a box report a t that
is a little too long.
"""

from tirt.components.rays import FAR, ROUNDING, Hit
from tirt.device.prelude import Record, Several, Template, ti, vec2, vec3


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
    face: ti.i32  # the first of six


@ti.dataclass
class Room(Record):
    """The scene's bounding box, when its sides are the scene's walls. One slab test stands for up to six quads."""

    low: vec3
    high: vec3


@ti.func
def hit_quad(quad: Template, ray: Template, t_max: ti.f32) -> Several:
    """Whether the ray meets the quad in (0, t_max], and at which t. `&`, unlike `and`, does not branch."""
    t = (quad.distance - quad.normal.dot(ray.origin)) / quad.normal.dot(ray.direction)
    alpha, beta = place_in(quad, ray.origin + t * ray.direction)
    return (t > 0) & (t <= t_max) & (ti.abs(alpha) <= 0.5) & (ti.abs(beta) <= 0.5), t


@ti.func
def place_in(quad: Template, point: vec3) -> vec2:
    return vec2(quad.alpha_axis.dot(point) - quad.alpha_centre, quad.beta_axis.dot(point) - quad.beta_centre)


@ti.func
def hit_box(box: Template, ray: Template, t_max: ti.f32) -> Several:
    """As `hit_quad`, by one slab test, from outside or inside. Also the face."""
    t_low, t_high, enter, leave = span_of_box(box, ray)
    t = ti.select(enter > 0, enter, leave)
    longer, face = t * (1 + 2 * ROUNDING), 0
    found = (enter <= leave) & (t > 0) & (longer <= t_max)
    if found:  # most tests miss, and need not pay for this
        face = box.face + _side_at(t, t_low, t_high)
    return found, longer, face


@ti.func
def span_of_box(box: Template, ray: Template) -> Several:
    return _slabs(box, _unturn(box, ray.origin), _unturn(box, ray.direction))


@ti.func
def hit_room(room: Room, walls: Template, ray: Template) -> Hit:
    """`walls` has the face of each side, negative where it is open."""
    hit = Hit(FAR, -1)
    t_low, t_high, enter, leave = _slabs(room, ray.origin, ray.direction)
    if (enter <= leave) & (leave > 0):
        t, wall = enter, -1
        if enter > 0:
            wall = walls[_side_at(enter, t_low, t_high)]
        if wall < 0:
            t, wall = leave, walls[_side_at(leave, t_low, t_high)]
        if wall >= 0:
            hit = Hit(t * (1 + ROUNDING), wall)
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
