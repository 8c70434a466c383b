"""The scene on the device: its tables, and the features that its kernel is compiled for."""

from types import SimpleNamespace
from typing import Any

from tirt.components.camera import Camera
from tirt.components.faces import Face
from tirt.components.flats import Box, Quad, Room
from tirt.components.lights import Background, Lamp
from tirt.components.materials import Material
from tirt.components.spheres import Sphere
from tirt.components.textures import Texture
from tirt.grid.traversal import Entry, Grid
from tirt.packing.tables import Columns, Features, Packed
from tirt.runtime import backend
from tirt.runtime.prelude import ti, vec3
from tirt.runtime.tables import Table, length_of, upload

RECORDS = {
    "camera": Camera,
    "background": Background,
    "materials": Material,
    "faces": Face,
    # Every shape, in the order of the faces.
    "spheres": Sphere,
    "motions": vec3,
    "boxes": Box,
    "quads": Quad,
    # The shapes that every ray is tested against.
    "room": Room,
    "walls": ti.i32,
    "scanned_spheres": Sphere,
    "scanned_boxes": Box,
    "scanned_quads": Quad,
    "shadow_casters": Quad,  # the scanned quads that can stand between anything and a lamp
    "scanned_media": ti.i32,
    "scanned_lamps": ti.i32,
    # The others.
    "surface_grids": Grid,
    "medium_grids": Grid,
    "lamp_grids": Grid,
    "entries": Entry,
    "lamps": Lamp,
    "lamp_cdf": ti.f32,
    "textures": Texture,
    "gradients": vec3,
    "texels": ti.i32,
    "linear_levels": ti.f32,
    "float_texels": vec3,
}
SMALLEST_CAPACITY = 2**12
LARGER_CAPACITIES = {"entries": 2**18, "texels": 2**19, "float_texels": 2**17}


@ti.data_oriented
class World:
    """Has each of `RECORDS` as a `Table`, or as None if the scene has no use for it."""

    def __init__(
        self, has: Features, lamps_have: Features | None, media_have: Features, grids_have: Features, **tables: Table
    ) -> None:
        self.has, self.lamps_have, self.media_have, self.grids_have = has, lamps_have, media_have, grids_have
        self.has_lamps = lamps_have is not None
        vars(self).update(dict.fromkeys(RECORDS) | tables)
        self.camera: Any
        self.materials: Any
        self.spheres: Any
        self.boxes: Any

    @property
    def first_box(self) -> Any:
        return self.spheres.count if self.spheres else 0

    @property
    def first_quad(self) -> Any:
        return self.first_box + (6 * self.boxes.count if self.boxes else 0)


@backend.once_per_runtime
def _table(name: str, capacity: int) -> Table:
    return Table(RECORDS[name], capacity)


def _table_for(name: str, columns: Columns) -> Table:
    return _table(name, backend.capacity_for(name, length_of(columns), LARGER_CAPACITIES.get(name, SMALLEST_CAPACITY)))


_world = backend.once_per_runtime(World)


@backend.once_per_runtime
def _uploaded() -> SimpleNamespace:
    """What the tables hold now."""
    return SimpleNamespace(packed=None, world=None)


def upload_world(packed: Packed) -> World:
    last = _uploaded()
    if last.packed is not packed:
        last.packed = None
        tables = {name: _table_for(name, columns) for name, columns in packed.tables.items()}
        upload(list(tables.values()), list(packed.tables.values()))
        last.world = _world(
            packed.features, packed.lamp_features, packed.medium_features, packed.grid_features, **tables
        )
        last.packed = packed
    return last.world


def upload_camera(world: World, camera: Columns) -> None:
    _uploaded().packed = None
    upload([world.camera], [camera])
