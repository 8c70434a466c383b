"""Walks a ray through flat uniform grids, cell by cell, by the DDA of Amanatides and Woo."""

from tirt.runtime.bits import is_finite
from tirt.runtime.maths import greater, greatest, least, lesser
from tirt.runtime.prelude import DeviceFunction, Ref, Template, ti, vec3
from tirt.runtime.tables import Table
from tirt.shapes.rays import FAR, Ray


@ti.func
def walk(world: Template, grids: Ref[Table], ray: Ref[Ray], visit: DeviceFunction, search: Template) -> None:
    """Calls `visit(world, face, ray, since, until, search)` for the shapes in the cells along the ray.

    It stops at `search.t`, which a visit may shorten. A shape is visited in each cell that it reaches, with that
    cell's part of the ray as [since, until).
    """
    for number in range(grids.count):
        grid = grids[number]
        # In cells, and mirrored so that the ray runs up every axis.
        origin, direction = (ray.origin - grid.low) * grid.cells_per_unit, ray.direction * grid.cells_per_unit
        backwards, speed = direction < 0, greater(ti.abs(direction), 1e-25)
        to_go, t_per_cell = ti.select(backwards, origin, grid.size - origin), 1 / speed
        t_end = to_go * t_per_cell
        enter, leave = ti.max(greatest((to_go - grid.size) * t_per_cell), 0), least(t_end)
        if (enter <= lesser(leave, search.t)) & is_finite((origin + direction).sum()):
            ahead = lesser(greater(ti.floor(to_go - enter * speed), 0), grid.size - 1)  # whole cells
            strides = ti.cast(vec3(grid.size.y * grid.size.z, grid.size.z, 1), ti.i32)
            cell = grid.first_cell + strides.dot(ti.cast(ti.select(backwards, ahead, grid.size - 1 - ahead), ti.i32))
            steps, since, entry = ti.select(backwards, -strides, strides), 0.0, world.entries[cell]
            while since < search.t:  # one flat loop, so that a thread in an empty cell need not wait for a full one
                face, row, t_next = entry[0], entry[1], t_end - ahead * t_per_cell
                t_exit, moves_on = least(t_next), row < 0
                until = ti.select(t_exit < leave, greater(t_exit, since), FAR)
                if moves_on:
                    crosses = t_next <= t_exit
                    ahead -= crosses
                    cell += ti.select(crosses, steps, 0).sum()
                    row = ti.select(t_exit < leave, cell, 0)
                entry = world.entries[row]  # it arrives from memory during the visit
                if face >= 0:
                    visit(world, face, ray, since, until, search)
                since = ti.select(moves_on, until, since)


@ti.func
def scan_and_walk(
    world: Template, scanned: Ref[Table], grids: Ref[Table], ray: Ref[Ray], visit: DeviceFunction, search: Template
) -> None:
    """As `walk`, after the faces that no grid holds."""
    for row in range(scanned.count):
        visit(world, scanned[row], ray, 0.0, FAR, search)
    if ti.static(bool(grids)):
        walk(world, grids, ray, visit, search)
