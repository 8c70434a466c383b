"""The scene on the device, and what a ray finds in it by a linear scan."""

from tirt.components.camera import Camera
from tirt.components.lights import Background, Lamp
from tirt.components.materials import Material
from tirt.components.shapes import FAR, ROUNDING, Box, Face, Hit, Quad, Room, hit_box, hit_quad, hit_room
from tirt.device import backend
from tirt.device.prelude import Template, ti
from tirt.device.tables import Table, upload
from tirt.host.packing import Columns

SMALLEST_CAPACITY = 2**12


@ti.data_oriented
class World:
    def __init__(self, capacity: int) -> None:
        self.camera = Table(Camera, 1)
        self.background = Table(Background, 1)
        self.materials = Table(Material, capacity)
        self.faces = Table(Face, capacity)  # six for each box, then one for each quad
        self.room = Table(Room, 1)
        self.boxes = Table(Box, capacity)
        self.quads = Table(Quad, capacity)
        self.shadow_casters = Table(Quad, capacity)  # the quads that can stand between a surface and a lamp
        self.lamps = Table(Lamp, capacity)


_world_of_capacity = backend.once_per_runtime(World)


def upload_world(packed: dict[str, Columns]) -> World:
    longest = max(len(column) for columns in packed.values() for column in columns.values())
    world = _world_of_capacity(backend.capacity_for(longest, SMALLEST_CAPACITY))
    upload([getattr(world, name) for name in packed], list(packed.values()))
    return world


@ti.func
def intersect(world: Template, ray: Template) -> Hit:
    """The nearest hit. Of faces that coincide, the last one tested wins."""
    nearest = Hit(FAR, -1)
    if world.room.count[None] > 0:
        nearest = hit_room(world.room.rows, ray)
    return _scan(world.boxes, world.quads, ray, nearest, True)


@ti.func
def sees(world: Template, ray: Template, face: ti.i32, distance: ti.f32, error: ti.f32) -> ti.u1:
    """Whether `intersect` would find the lamp's `face`, which lies at `distance` ± `error` along the ray."""
    hit = _scan(world.boxes, world.shadow_casters, ray, Hit(distance + error, -1), False)
    return (hit.t > distance - error) & (hit.face <= face)


@ti.func
def _scan(boxes: Template, quads: Template, ray: Template, nearest: Hit, tell_sides: Template) -> Hit:
    for row in range(boxes.count[None]):
        box = boxes.rows[row]
        found, t, side = hit_box(box, ray, nearest.t)
        if found:
            nearest = Hit(t, 6 * row + side * tell_sides)
    nearest.t *= 1 + ROUNDING  # a quad in the plane of that hit rounds its t differently, and must still win
    for row in range(quads.count[None]):
        quad = quads.rows[row]
        found, t = hit_quad(quad, ray, nearest.t)
        if found:
            nearest = Hit(t, quad.face)
    return nearest
