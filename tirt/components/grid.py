"""Walks a ray through flat uniform grids, cell by cell, by the DDA of Amanatides and Woo."""

from tirt.components.rays import FAR
from tirt.device.bits import is_finite
from tirt.device.prelude import Record, Template, ti, vec3
from tirt.device.tables import exists


@ti.dataclass
class Grid(Record):
    low: vec3
    cells_per_unit: vec3
    size: vec3  # in cells
    first_cell: ti.i32


@ti.dataclass
class Cell(Record):
    first: ti.i32  # its shapes are `items[first:end]`
    end: ti.i32


@ti.func
def walk(world: Template, grids: Template, ray: Template, visit: Template, search: Template) -> None:
    """Calls `visit(world, face, ray, since, until, search)` for the shapes in the cells along the ray.

    It stops at `search.t`, which a visit may shorten. A shape is visited in each cell that it reaches, with that
    cell's part of the ray as [since, until).
    """
    for row in range(grids.count):
        grid = grids[row]
        # In cells, and mirrored so that the ray runs up every axis.
        origin, direction = (ray.origin - grid.low) * grid.cells_per_unit, ray.direction * grid.cells_per_unit
        backwards, speed = direction < 0, ti.max(ti.abs(direction), 1e-25)
        to_go, t_per_cell = ti.select(backwards, origin, grid.size - origin), 1 / speed
        t_end = to_go * t_per_cell
        enter, leave = ti.max(((to_go - grid.size) * t_per_cell).max(), 0), t_end.min()
        if (enter <= ti.min(leave, search.t)) & is_finite((origin + direction).sum()):
            ahead = ti.min(ti.max(ti.floor(to_go - enter * speed), 0), grid.size - 1)  # whole cells
            strides = ti.cast(vec3(grid.size.y * grid.size.z, grid.size.z, 1), ti.i32)
            cell = grid.first_cell + strides.dot(ti.cast(ti.select(backwards, ahead, grid.size - 1 - ahead), ti.i32))
            steps, since, until, items = ti.select(backwards, -strides, strides), 0.0, 0.0, Cell()
            while True:  # one flat loop, so that a thread in an empty cell need not wait for one in a full cell
                if items.first == items.end:
                    if until >= search.t:
                        break
                    t_next, items, since = t_end - ahead * t_per_cell, world.cells[cell], until
                    t_exit = t_next.min()
                    until = ti.select(t_exit < leave, ti.max(t_exit, since), FAR)
                    crosses = t_next == t_exit
                    ahead -= crosses
                    cell += ti.select(crosses, steps, 0).sum()
                if items.first < items.end:
                    visit(world, world.items[items.first], ray, since, until, search)
                    items.first += 1


@ti.func
def scan_and_walk(
    world: Template, scanned: Template, grids: Template, ray: Template, visit: Template, search: Template
) -> None:
    """As `walk`, after the faces that no grid holds."""
    for row in range(scanned.count):
        visit(world, scanned[row], ray, 0.0, FAR, search)
    if ti.static(exists(grids)):
        walk(world, grids, ray, visit, search)
