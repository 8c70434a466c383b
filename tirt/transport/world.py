"""The scene on the device, and what a ray finds in it by a linear scan."""

from tirt.components.camera import Camera
from tirt.components.lights import Background, Lamp
from tirt.components.materials import Material
from tirt.components.shapes import FAR, ROUNDING, Box, Face, Hit, Quad, hit_box, hit_quad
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
    return _scan(world.boxes, world.quads, ray, FAR, True)


@ti.func
def sees(world: Template, ray: Template, face: ti.i32, distance: ti.f32, error: ti.f32) -> ti.u1:
    """Whether `intersect` would find the lamp's `face`, which lies at `distance` ± `error` along the ray."""
    hit = _scan(world.boxes, world.shadow_casters, ray, distance + error, False)
    return (hit.t > distance - error) & (hit.face <= face)


@ti.func
def _scan(boxes: Template, quads: Template, ray: Template, t_max: ti.f32, tell_sides: Template) -> Hit:
    """The nearest hit. Of faces that coincide, the last one wins."""
    nearest = Hit(t_max, -1)
    for row in range(boxes.count[None]):
        box = boxes.rows[row]
        found, t, side = hit_box(box, ray, nearest.t)
        if found:
            # Pushed back a little, because a quad in this plane rounds its t differently.
            nearest = Hit(t * (1 + ROUNDING), 6 * row + side * tell_sides)
    for row in range(quads.count[None]):
        quad = quads.rows[row]
        found, t = hit_quad(quad, ray, nearest.t)
        if found:
            nearest = Hit(t, quad.face)
    return nearest
