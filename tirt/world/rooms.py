"""Two shortcuts for the walls around a scene: one slab test for them all, and no shadow rays against them."""

import numpy as np

from tirt.base.arrays import Array
from tirt.grid.bounds import Bounds
from tirt.kinds.views import Stack
from tirt.runtime.prelude import Ref, ti
from tirt.runtime.tables import Columns, Members, Table
from tirt.shapes import Quad
from tirt.shapes.rays import FAR, ROUNDING, Hit, Ray, rounding_along
from tirt.shapes.slabs import ROOM_SKIN, crossing, entry_side, slabs_between
from tirt.world.geometry import Geometry

FEWEST_WALLS = 2  # a room costs about as much as two quads
MOST_CANDIDATES = 32  # walls are among the largest quads
SLACK = 1e-12  # for rounding on the host


def room_tables(geometry: Geometry, is_lamp: Array) -> tuple[dict[str, Columns], Array]:
    """A row for the scene's bounds if enough quads are whole sides of them, and the rows of those walls."""
    quads, room, walls = geometry.rows_of(Quad), Bounds(*np.empty((2, 0, 3))), np.empty(0, int)
    if len(quads) >= FEWEST_WALLS:
        whole = geometry.bounds.whole()
        if (found := _walls_of(geometry.stacks[Quad], ~is_lamp[quads], whole)).max() >= 0:
            room, walls = Bounds(whole.low[None], whole.high[None]), found
    elif not geometry.is_flat:
        return {}, walls
    faces = np.where(walls >= 0, geometry.face[quads[walls]], -1)
    return {"room": vars(room), "walls": {"face": faces}}, np.unique(quads[walls[walls >= 0]])


def _walls_of(quads: Stack, may_be_wall: Array, room: Bounds) -> Array:
    """For each side of the room, from low x to high z, a quad that is that whole side, or -1."""
    rows = np.flatnonzero(may_be_wall)
    rows = np.sort(rows[np.argsort(quads.surface_area()[rows], kind="stable")[-MOST_CANDIDATES:]])
    some, size = quads[rows], room.high - room.low
    corners = some.corner + np.array([0 * some.u, some.u, some.v, some.u + some.v])
    at_low, at_high = corners <= room.low + SLACK * size, corners >= room.high - SLACK * size
    # A parallelogram whose four corners are corners of the box, and lie in one of its sides, is that side.
    spans_room = (at_low | at_high).all(axis=(0, 2)) & (size > 0).all()
    in_side = np.stack([at_low.all(axis=0), at_high.all(axis=0)], -1).reshape(-1, 6)
    found, sides = np.nonzero(in_side & spans_room[:, None])
    walls = np.full(6, -1)
    walls[sides] = rows[found]
    return walls if (walls >= 0).sum() >= FEWEST_WALLS else np.full(6, -1)


def shadow_casters(geometry: Geometry, rows: Array, is_lamp: Array, eye: Array) -> tuple[Array, int]:
    """The quads among these shapes. First come those that can hide a lamp from anything; and how many those are."""
    quads = dict(geometry.split(rows)).get(Quad, rows[:0])
    if not len(quads) or not is_lamp.any():
        return quads, 0
    whole = geometry.bounds.whole()
    # From behind a wall, the camera sees the rims of its neighbours' skins.
    seen = Bounds(np.minimum(whole.low, eye), np.maximum(whole.high, eye))
    casts = can_cast_shadows(geometry.stacks[Quad][quads], seen, geometry.bounds[is_lamp].whole())
    casts |= is_lamp[geometry.first_row[Quad] + quads] & (is_lamp.sum() > 1)  # it may cover a lamp in its own plane
    return np.concatenate([quads[casts], quads[~casts]]), int(casts.sum())


def can_cast_shadows(quads: Stack, scene: Bounds, lamps: Bounds) -> Array:
    """False for the quads whose plane parts nothing in the scene from any lamp."""
    normal, distance = quads.planes()

    def above_and_below(box: Bounds) -> tuple[Array, Array]:
        height, reach = normal @ box.centres() - distance, np.abs(normal) @ (box.high - box.low) / 2
        reach -= SLACK * (np.abs([box.low, box.high]).sum() + np.abs(distance))
        return height + reach > 0, height - reach < 0

    (scene_above, scene_below), (lamp_above, lamp_below) = above_and_below(scene), above_and_below(lamps)
    return np.asarray((scene_above & lamp_below) | (scene_below & lamp_above))


@ti.func
def hit_room(room: Ref[Members], walls: Ref[Table], ray: Ref[Ray]) -> Hit:
    """The hit on the nearest wall. `walls` has the face of each side, negative where it is open."""
    hit, slabs = Hit(FAR, -1), slabs_between(room.low, room.high, ray.origin, ray.direction)
    if (slabs.enter <= slabs.leave * (1 + ROUNDING)) & (slabs.leave > 0):
        t, side = crossing(slabs, True, ROOM_SKIN * rounding_along(ray, slabs.leave))
        wall = walls[side]
        if slabs.enter > 0:
            outer = walls[entry_side(slabs, slabs.near == slabs.enter)]
            if outer >= 0:
                t, wall = crossing(slabs, False, ROOM_SKIN * rounding_along(ray, slabs.enter))[0], outer
        hit = Hit(ti.select(wall >= 0, t, FAR), wall)
    return hit
