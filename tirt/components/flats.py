"""Quads and boxes.

In one plane they round their t differently. So that a quad always shows there, a room and then a box report a t that
is a little too long.
"""

from tirt.components.rays import FAR, ROUNDING, Hit
from tirt.device.bits import sign_bit
from tirt.device.maths import greater, greatest, least, lesser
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


@ti.dataclass
class Slabs(Record):
    """Where a ray's line crosses a box."""

    near: vec3  # the t of the nearer plane on each axis
    far: vec3
    enter: ti.f32
    leave: ti.f32
    direction: vec3  # in the box's frame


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
    slabs = slabs_of_box(box, ray)
    t = ti.select(slabs.enter > 0, slabs.enter, slabs.leave)
    longer, face = t * (1 + 2 * ROUNDING), 0
    found = (slabs.enter <= slabs.leave) & (t > 0) & (longer <= t_max)
    if found:  # most tests miss, and need not pay for this
        face = box.face + _side(slabs, leaves=slabs.enter <= 0)
    return found, longer, face


@ti.func
def slabs_of_box(box: Template, ray: Template) -> Slabs:
    return _slabs(box, _unturn(box, ray.origin), _unturn(box, ray.direction))


@ti.func
def hit_room(room: Room, walls: Template, ray: Template) -> Hit:
    """`walls` has the face of each side, negative where it is open."""
    hit, slabs = Hit(FAR, -1), _slabs(room, ray.origin, ray.direction)
    if (slabs.enter <= slabs.leave) & (slabs.leave > 0):
        t, wall = slabs.enter, -1
        if t > 0:
            wall = walls[_side(slabs, leaves=False)]
        if wall < 0:
            t, wall = slabs.leave, walls[_side(slabs, leaves=True)]
        if wall >= 0:
            hit = Hit(t * (1 + ROUNDING), wall)
    return hit


@ti.func
def _slabs(box: Template, origin: Template, direction: Template) -> Slabs:
    inverse = 1 / (direction + 1e-30)  # finite, or a ray in a side's plane would have 0 × ∞
    t_low, t_high = (box.low - origin) * inverse, (box.high - origin) * inverse
    near, far = lesser(t_low, t_high), greater(t_low, t_high)
    return Slabs(near, far, greatest(near), least(far), direction)


@ti.func
def _side(slabs: Template, leaves: ti.u1) -> ti.i32:
    """By which the ray enters or leaves: 0 to 5 for low x, high x, low y and so on."""
    is_axis = ti.select(leaves, slabs.far, slabs.near) == ti.select(leaves, slabs.leave, slabs.enter)
    x, y, z = [2 * axis + sign_bit(slabs.direction[axis]) for axis in ti.static(range(3))]
    return ti.select(is_axis.x, x, ti.select(is_axis.y, y, z)) ^ leaves


@ti.func
def _unturn(box: Template, v: Template) -> vec3:
    return vec3(box.cos * v.x - box.sin * v.z, v.y, box.sin * v.x + box.cos * v.z)
