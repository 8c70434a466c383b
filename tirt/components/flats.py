"""Quads and boxes.

A path stops a little short of them, as if they had a skin that is thicker than any rounding error, and goes on from
there. That makes them watertight: a ray that stops at one wall of a corner has not yet reached the other. Where faces
lie in one plane, the one with the thickest skin shows. A shadow ray does not go on, so it needs no `skin`.
"""

from tirt.components.rays import FAR, ROUNDING, Hit, rounding_along, rounding_error
from tirt.runtime import backend
from tirt.runtime.bits import sign_bit
from tirt.runtime.maths import greater, greatest, least, lesser
from tirt.runtime.prelude import Record, Several, Template, ti, vec2, vec3

BOX_SKIN, ROOM_SKIN, QUAD_SKIN = 1, 2, 3  # in rounding errors
AT_ONCE = 1e-30  # the t of a ray that starts within a skin
MOST_SECANT = 2**15  # of the angle of incidence; a ray that grazes more than this is not held up any sooner


@ti.dataclass
class Quad(Record):
    normal: vec3
    distance: ti.f32
    alpha_axis: vec3  # the book's plane coordinates, but as lengths from the middle: alpha_axis·p - alpha_centre
    alpha_centre: ti.f32
    beta_axis: vec3
    beta_centre: ti.f32
    half_size: vec2  # their values at the rim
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
    inverse: vec3  # of the direction, in the box's frame


@ti.func
def hit_quad(quad: Template, ray: Template, t_max: ti.f32, skin: Template) -> Several:
    """Whether the ray meets the quad in (0, t_max], and at which t. `&`, unlike `and`, does not branch."""
    inverse = 1 / (quad.normal.dot(ray.direction) + 1e-25)  # finite, even for a ray along the plane
    t = (quad.distance - quad.normal.dot(ray.origin)) * inverse
    error, secant = rounding_error(ray.origin) + ROUNDING * t, lesser(ti.abs(inverse), MOST_SECANT)
    drift = vec2(quad.alpha_axis.dot(ray.direction), quad.beta_axis.dot(ray.direction))
    outside = ti.abs(place_in(quad, ray.origin) + t * drift) - quad.half_size
    found = (t > 0) & (t <= FAR)  # fast math may still have made it infinite
    if ti.static(backend.name() == "cpu"):  # most rays miss by far. On a GPU they would wait for those that do not
        found &= greater(outside.x, outside.y) <= (QUAD_SKIN + 1) * error * secant
    if ti.static(backend.name() != "cpu") or found:
        way = error * secant  # through the skin
        if ti.static(skin):
            way = QUAD_SKIN * ti.abs(quad.normal).dot(rounding_along(ray, t)) * secant
            t = greater(t - way, AT_ONCE)
        # A ray that is over the quad anywhere on that way meets it, so that none slips through a shared edge.
        outside -= way * ti.abs(drift)
        found &= greater(outside.x, outside.y) <= error
    return found & (t <= t_max), t


@ti.func
def place_in(quad: Template, point: vec3) -> vec2:
    return vec2(quad.alpha_axis.dot(point) - quad.alpha_centre, quad.beta_axis.dot(point) - quad.beta_centre)


@ti.func
def hit_box(box: Template, ray: Template, t_max: ti.f32, skin: Template) -> Several:
    """As `hit_quad`, by one slab test, from outside or inside. Also the face, or without `skin` the first one."""
    slabs = slabs_of_box(box, ray)
    leaves = slabs.enter <= 0
    t, face = ti.select(leaves, slabs.leave, slabs.enter), box.face
    found = (slabs.enter <= slabs.leave * (1 + ROUNDING)) & (t > 0)
    if ti.static(not skin):
        t *= 1 + ROUNDING  # so that a quad in the same plane comes first
    elif found:
        x, y, z = BOX_SKIN * rounding_along(ray, t)
        cos, sin = ti.abs(box.cos), ti.abs(box.sin)
        t, side = _crossing(slabs, leaves, vec3(cos * x + sin * z, y, sin * x + cos * z))
        face += side
    return found & (t <= t_max), t, face


@ti.func
def slabs_of_box(box: Template, ray: Template) -> Slabs:
    return _slabs(box, _unturn(box, ray.origin), _unturn(box, ray.direction))


@ti.func
def hit_room(room: Room, walls: Template, ray: Template) -> Hit:
    """`walls` has the face of each side, negative where it is open."""
    hit, slabs = Hit(FAR, -1), _slabs(room, ray.origin, ray.direction)
    if (slabs.enter <= slabs.leave * (1 + ROUNDING)) & (slabs.leave > 0):
        t, side = _crossing(slabs, True, ROOM_SKIN * rounding_along(ray, slabs.leave))
        wall = walls[side]
        if slabs.enter > 0:
            outer = walls[_side(slabs, slabs.near == slabs.enter)]
            if outer >= 0:
                t, wall = _crossing(slabs, False, ROOM_SKIN * rounding_along(ray, slabs.enter))[0], outer
        hit = Hit(ti.select(wall >= 0, t, FAR), wall)
    return hit


@ti.func
def _slabs(box: Template, origin: Template, direction: Template) -> Slabs:
    inverse = 1 / (direction + 1e-25)  # finite, or a ray in a side's plane would have 0 × ∞
    t_low, t_high = (box.low - origin) * inverse, (box.high - origin) * inverse
    near, far = lesser(t_low, t_high), greater(t_low, t_high)
    return Slabs(near, far, greatest(near), least(far), inverse)


@ti.func
def _crossing(slabs: Template, leaves: ti.u1, skin: vec3) -> Several:
    """The t at which the ray meets the skin, going in or out, and the side. `skin` is a thickness for each axis."""
    by_axis = ti.select(leaves, slabs.far, slabs.near) - skin * ti.abs(slabs.inverse)
    t = ti.select(leaves, least(by_axis), greatest(by_axis))
    return greater(t, AT_ONCE), _side(slabs, by_axis == t) ^ leaves


@ti.func
def _side(slabs: Template, is_axis: Template) -> ti.i32:
    """By which the ray enters along that axis: 0 to 5 for low x, high x, low y and so on."""
    x, y, z = [2 * axis + sign_bit(slabs.inverse[axis]) for axis in ti.static(range(3))]
    return ti.select(is_axis.x, x, ti.select(is_axis.y, y, z))


@ti.func
def _unturn(box: Template, v: Template) -> vec3:
    return vec3(box.cos * v.x - box.sin * v.z, v.y, box.sin * v.x + box.cos * v.z)
