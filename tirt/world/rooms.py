"""Two shortcuts for the walls around a scene."""

import numpy as np

from tirt.base.arrays import Array
from tirt.description.geometry import Bounds, Quads

FEWEST_WALLS = 2  # a room costs about as much as two quads
MOST_CANDIDATES = 32  # walls are among the largest quads
ROUNDING = 1e-12


def walls_of(quads: Quads, may_be_wall: Array, room: Bounds) -> Array:
    """For each side of the room, in the order of `Boxes.planes`, a quad that is that whole side, or -1."""
    rows = np.flatnonzero(may_be_wall)
    rows = np.sort(rows[np.argsort(quads.areas()[rows], kind="stable")[-MOST_CANDIDATES:]])
    some, size = quads[rows], room.high - room.low
    corners = some.corner + np.array([0 * some.u, some.u, some.v, some.u + some.v])
    at_low, at_high = corners <= room.low + ROUNDING * size, corners >= room.high - ROUNDING * size
    # A parallelogram whose four corners are corners of the box, and lie in one of its sides, is that side.
    spans_room = (at_low | at_high).all(axis=(0, 2)) & (size > 0).all()
    in_side = np.stack([at_low.all(axis=0), at_high.all(axis=0)], -1).reshape(-1, 6)
    found, sides = np.nonzero(in_side & spans_room[:, None])
    walls = np.full(6, -1)
    walls[sides] = rows[found]
    return walls if (walls >= 0).sum() >= FEWEST_WALLS else np.full(6, -1)


def can_cast_shadows(quads: Quads, scene: Bounds, lamps: Bounds) -> Array:
    """False for the quads whose plane parts nothing in the scene from any lamp."""
    normal, distance = quads.planes()

    def above_and_below(box: Bounds) -> tuple[Array, Array]:
        height, reach = normal @ box.centres() - distance, np.abs(normal) @ (box.high - box.low) / 2
        reach -= ROUNDING * (np.abs([box.low, box.high]).sum() + np.abs(distance))
        return height + reach > 0, height - reach < 0

    (scene_above, scene_below), (lamp_above, lamp_below) = above_and_below(scene), above_and_below(lamps)
    return np.asarray((scene_above & lamp_below) | (scene_below & lamp_above))
