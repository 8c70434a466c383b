"""The slab test, for boxes and for the room.

A path stops a little short of a flat shape, as if that had a skin thicker than any rounding error, and goes on from
there. That makes them watertight: a ray that stops at one wall of a corner has not yet reached the other. Where faces
lie in one plane, the one with the thickest skin shows. A shadow ray does not go on, so it needs no skin.
"""

from tirt.runtime.bits import sign_bit
from tirt.runtime.internals import record
from tirt.runtime.maths import greater, greatest, least, lesser
from tirt.runtime.prelude import Record, Ref, Several, ti, vec3

BOX_SKIN, ROOM_SKIN, QUAD_SKIN = 1, 2, 3  # in rounding errors
AT_ONCE = 1e-30  # the t of a ray that starts within a skin


@record
class Slabs(Record):
    """Where a ray's line crosses a box."""

    near: vec3  # the t of the nearer plane on each axis
    far: vec3
    enter: ti.f32
    leave: ti.f32
    inverse: vec3  # of the direction, in the box's frame


@ti.func
def slabs_between(low: Ref[vec3], high: Ref[vec3], origin: Ref[vec3], direction: Ref[vec3]) -> Slabs:
    inverse = 1 / (direction + 1e-25)  # finite, or a ray in a side's plane would have 0 × ∞
    t_low, t_high = (low - origin) * inverse, (high - origin) * inverse
    near, far = lesser(t_low, t_high), greater(t_low, t_high)
    return Slabs(near, far, greatest(near), least(far), inverse)


@ti.func
def crossing(slabs: Ref[Slabs], leaves: ti.u1, skin: vec3) -> Several:
    """The t at which the ray meets the skin, going in or out, and the side. `skin` is a thickness for each axis."""
    by_axis = ti.select(leaves, slabs.far, slabs.near) - skin * ti.abs(slabs.inverse)
    t = ti.select(leaves, least(by_axis), greatest(by_axis))
    return greater(t, AT_ONCE), entry_side(slabs, by_axis == t) ^ leaves


@ti.func
def entry_side(slabs: Ref[Slabs], is_axis: Ref[vec3]) -> ti.i32:
    """The side by which the ray enters along that axis: 0 to 5 for low x, high x, low y and so on."""
    x, y, z = [2 * axis + sign_bit(slabs.inverse[axis]) for axis in ti.static(range(3))]
    return ti.select(is_axis.x, x, ti.select(is_axis.y, y, z))
