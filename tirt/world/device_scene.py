"""The scene on the device: its tables, and how device code finds a kind's objects in them."""

import functools
import operator
from types import SimpleNamespace
from typing import Any

from tirt.kinds.kind import Kind
from tirt.kinds.views import View
from tirt.runtime import backend
from tirt.runtime.internals import ByReference, inlined
from tirt.runtime.prelude import ti
from tirt.runtime.tables import Columns, Layout, Storage, Table, layout_of, length_of, read_words, upload, width_of
from tirt.shapes.shape import Shape
from tirt.world.features import Features, Program, label
from tirt.world.packing import Packed

SMALLEST_CAPACITY, WORDS_OF_A_LARGE_TABLE = 2**12, 2**19


class Pool(Table):
    """A table whose rows are objects of several kinds."""

    def __init__(
        self, table: Table, layouts: dict[type[Kind], Layout], own: dict[type[Kind], dict[str, Table]]
    ) -> None:
        super().__init__(table.storage, table.layout)
        self.layouts, self.own_tables = layouts, own

    @inlined
    def is_a(self, row: Any, kind: type[Kind], among: tuple[type[Kind], ...]) -> Any:
        """Whether a row that is of one of some kinds is of this one."""
        return len(among) == 1 or row.kind == list(self.layouts).index(kind)

    @inlined
    def view(self, row: Any, kind: type[Kind], **more: Any) -> View:
        return View(kind, **read_words(row.words, self.layouts[kind]), **self.own_tables[kind], **more)


class World(ByReference):
    """Has each table as an attribute, which is None if the scene has no use for it."""

    camera: Any
    constants: Any  # the device's `origin`, the `lamp_casters` among `shadow_casters`, the light `first_at_infinity`
    faces: Any  # each one's plane, material, and `lamp_density`
    materials: Any
    textures: Any
    extinction: Any  # of each material
    background: Any
    lamps: Any
    lights: Any
    light_cdf: Any  # over the lamps, and then the lights that can be sampled
    # What every ray is tested against, besides each kind's scanned shapes.
    room: Any
    walls: Any
    shadow_casters: Any  # the scanned quads and the walls
    scanned_media: Any
    scanned_lamps: Any
    # The other shapes are in grids.
    surface_grids: Any
    medium_grids: Any
    lamp_grids: Any
    entries: Any

    def __init__(self, program: Program, *tables: tuple[str, Storage, Layout]) -> None:
        self.program, self.kinds = program, program.scene.shapes
        self.tables = {name: Table(storage, layout) for name, storage, layout in tables}
        vars(self).update({name: self.tables.get(name) for name in World.__annotations__})
        self._own_tables = self._tables_of("shapes", self.kinds)
        for name, kinds, layouts in program.pools:
            own = self._own_tables if name == "lamps" else self._tables_of(name, kinds)
            setattr(self, name, Pool(self.tables[name], dict(zip(kinds, layouts, strict=True)), own))

    def _tables_of(self, pool: str, kinds: tuple[type[Kind], ...]) -> dict[type[Kind], dict[str, Table]]:
        def named(start: str) -> dict[str, Table]:
            return {name.removeprefix(start): table for name, table in self.tables.items() if name.startswith(start)}

        return {kind: named(f"{pool} {label(kind, kinds)}.") for kind in kinds}

    @inlined
    def table(self, which: str, kind: type[Shape]) -> Any:
        """A kind's table of "all" its shapes, of the "scanned" ones, or of how far each is "moving"."""
        return self.tables.get(f"{which} {label(kind, self.kinds)}")

    @inlined
    def owns(self, kind: type[Shape], face: Any, among: tuple[type[Shape], ...]) -> Any:
        """Whether a face of one of some kinds is of this one."""
        place = self.kinds.index(kind)
        tests = [face >= self._first_face(place)] if kind is not among[0] else []
        tests += [face < self._first_face(place + 1)] if kind is not among[-1] else []
        return functools.reduce(operator.and_, tests) if tests else True

    @inlined
    def shape(self, kind: type[Shape], face: Any, features: Features, time: Any) -> View:
        """The shape that a face belongs to, as it is at that time."""
        return self.placed(self.view(self.table("all", kind)[self._row(kind, face)], kind), face, features, time)

    @inlined
    def view(self, row: Any, kind: type[Shape]) -> View:
        return View(kind, **vars(row), **self._own_tables[kind])

    @inlined
    def placed(self, shape: Any, face: Any, features: Features, time: Any) -> Any:
        if features.moves and (motion := self.table("moving", shape.__class__)):
            shape.move(time * motion[self._row(shape.__class__, face)])
        return shape

    def _first_face(self, place: int) -> Any:
        return sum(self.table("all", kind).count * kind.faces for kind in self.kinds[:place])

    def _row(self, kind: type[Shape], face: Any) -> Any:
        return ti.raw_div(face - self._first_face(self.kinds.index(kind)), kind.faces)


@backend.once_per_runtime
def _storage(name: str, width: int, capacity: int) -> Storage:
    return Storage(width, capacity)


def _storage_for(name: str, columns: Columns) -> Storage:
    width, is_large = width_of(columns), "." in name or name == "entries"
    smallest = WORDS_OF_A_LARGE_TABLE >> (width - 1).bit_length() if is_large else SMALLEST_CAPACITY
    return _storage(name, width, backend.capacity_for((name, width), length_of(columns), max(smallest, 1)))


_world = backend.once_per_runtime(World)


@backend.once_per_runtime
def _uploaded() -> SimpleNamespace:
    """What the tables hold now."""
    return SimpleNamespace(packed=None, world=None)


def upload_world(packed: Packed) -> World:
    last = _uploaded()
    if last.packed is not packed:
        last.packed = None
        tables = [(name, _storage_for(name, columns), layout_of(columns)) for name, columns in packed.tables.items()]
        upload([storage for _, storage, _ in tables], list(packed.tables.values()))
        last.world, last.packed = _world(packed.program, *tables), packed
    return last.world


def upload_camera(world: World, camera: Columns) -> None:
    _uploaded().packed = None
    upload([world.camera.storage], [camera])
