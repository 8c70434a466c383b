"""`pack`: turns a checked scene into the tables that the device reads."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from tirt.base import machine
from tirt.base.arrays import Array
from tirt.description.scene import SHAPE_LISTS, Scene, all_shapes
from tirt.grid.builder import Grids
from tirt.kinds.fingerprint import fingerprint
from tirt.kinds.keys import keys_of
from tirt.kinds.kind import Kind, provides
from tirt.kinds.views import Stack, pooled, values_of
from tirt.lights import Sky
from tirt.materials import Lambertian, Light
from tirt.media.volume import Volume
from tirt.runtime.tables import Columns, Layout
from tirt.shapes import Quad
from tirt.world import rooms
from tirt.world.appearance import Appearance, Groups, grouped_by_kind
from tirt.world.camera import camera_table
from tirt.world.features import Features, Program, label
from tirt.world.geometry import Geometry
from tirt.world.lamps import Brightest, Lamps, brightest_of


@dataclass(frozen=True)
class Packed:
    tables: dict[str, Columns]  # `World` says what each holds
    program: Program
    cost: int  # about the most shape tests that one bounce takes
    origin: Array  # of the device's space, in the user's
    clearance: float  # from the scene's camera to the nearest shape, at least
    first_faces: Array  # of each shape on the device
    sources: Array  # and where that shape stands among all those of the scene
    brightest: Brightest

    def shape_of(self, scene: Scene, face: int) -> tuple[str, int]:
        """The list of the scene that holds a face's shape, and its place there."""
        row = int(self.sources[self.first_faces.searchsorted(face, "right") - 1])
        for key in SHAPE_LISTS:
            if row < len(getattr(scene, key)):
                break
            row -= len(getattr(scene, key))
        return key, row


@machine.collector_paused()
def pack(scene: Scene, width: int, height: int, sums_over_lights: bool = False) -> Packed:
    """`sums_over_lights` is for an integrator that needs every lamp along a ray, hidden or not."""
    return _Packer(scene).packed(width, height, sums_over_lights)


class _Packer:
    def __init__(self, scene: Scene) -> None:
        shapes, row_of = all_shapes(scene), dict(zip(scene.materials, itertools.count()))
        rows = np.fromiter(map(row_of.__getitem__, values_of(shapes, "material")), int, len(shapes))
        is_used = np.bincount(rows, minlength=len(row_of)) > 0
        names, materials = (itertools.compress(each, is_used.tolist()) for each in (row_of, scene.materials.values()))
        self.scene, self.appearance = scene, Appearance(list(names), list(materials))  # type: ignore[arg-type]
        material = is_used.cumsum()[rows] - 1
        glows, is_clear = self.appearance.mean_emission[material] > 0, self.appearance.is_clear[material]
        self.geometry = Geometry(shapes, scene.camera, glows, is_clear)
        self.material = material[self.geometry.source]
        self.tables: dict[str, Columns] = {}
        self.pools: list[tuple[str, tuple[type[Kind], ...], tuple[Layout, ...]]] = []

    def packed(self, width: int, height: int, sums_over_lights: bool) -> Packed:
        scene, geometry, appearance, tables = self.scene, self.geometry, self.appearance, self.tables
        tables["camera"] = camera_table(scene.camera, geometry.origin, width, height, geometry.clearance)
        self._pack_appearance()
        lamps, lights, brightest = self._pack_lights()
        is_medium, is_lamp = appearance.is_medium[self.material], np.zeros(len(self.material), bool)
        is_lamp[lamps.rows] = True
        grids = Grids(geometry, scene.camera.lookfrom - geometry.origin)
        room, walls = rooms.room_tables(geometry, is_lamp)
        surfaces = np.setdiff1d(np.flatnonzero(~is_medium), walls, True)
        scanned = grids.add("surface_grids", surfaces)
        self._pack_shapes(lamps, scanned)
        blockers, lamp_blockers = rooms.shadow_casters(geometry, np.union1d(scanned, walls), is_lamp, grids.camera)
        if Quad in geometry.kinds:
            tables["shadow_casters"] = _selected(tables["all quad"], blockers)
        tables["constants"] = {"origin": geometry.origin[None], "lamp_casters": np.array([lamp_blockers])}
        nearby = sum(len(rows) for kind, (rows, _) in lights.items() if not provides(kind, "radiance_from"))
        tables["constants"]["first_at_infinity"] = np.array([nearby])
        if is_medium.any():
            tables["scanned_media"] = {"face": geometry.face[grids.add("medium_grids", np.flatnonzero(is_medium))]}
            extinction = appearance.each(lambda objects: objects.extinction() if isinstance(objects, Volume) else 0)
            tables["extinction"] = {"value": extinction}
        if lamps.groups and sums_over_lights:
            tables["scanned_lamps"] = {"face": geometry.face[grids.add("lamp_grids", lamps.rows)]}

        whole = replace(self._features(np.arange(len(is_lamp)), Lambertian, Light), shapes=geometry.kinds)
        gridded = self._features(np.setdiff1d(surfaces, scanned, True))
        program = Program(
            scene=whole,
            lamps=replace(self._features(lamps.rows, Light), shapes=tuple(lamps.groups)),
            media=self._features(np.flatnonzero(is_medium)),
            gridded=Features(gridded.shapes, gridded.moves),
            lights=tuple(lights),
            pools=tuple(self.pools),
            code=fingerprint([*geometry.kinds, *(kind for _, kinds, _ in self.pools for kind in kinds)]),
        )
        places = geometry.origin, geometry.clearance, geometry.face, geometry.source
        return Packed(tables | room | grids.tables(), program, grids.cost + len(walls), *places, brightest)

    def _features(self, rows: Array, *always: type) -> Features:
        own = {kind: own for kind, own in self.geometry.split(rows) if len(own)}
        moves = any(motion[own[kind]].any() for kind, motion in self.geometry.motion.items() if kind in own)
        textured = self.geometry.split(rows[self.appearance.is_textured[self.material[rows]]])
        features = self.appearance.features(self.material[rows], *always)
        return replace(
            features, shapes=tuple(own), moves=moves, textured_shapes=tuple(k for k, n in textured if len(n))
        )

    def _pool(self, name: str, groups: Groups, shared: Columns, method: str = "pack") -> None:
        """Packs objects of several kinds into one table, after the columns that all of them have."""
        parts, kinds = [], tuple(groups)
        for kind, (rows, objects) in groups.items():
            moved, paints = objects.about(self.geometry.origin), [key.name for key in keys_of(kind, "paint")]
            parts.append((rows, {key: column for key, column in moved.packed(method).items() if key not in paints}))
            if method == "pack":
                self._add_own_tables(f"{name} {label(kind, kinds)}", moved)
        columns, layouts = pooled(parts)
        self.tables[name] = shared | columns
        self.pools.append((name, kinds, layouts))

    def _add_own_tables(self, owner: str, objects: Stack) -> None:
        self.tables |= {f"{owner}.{name}": {"value": np.asarray(rows)} for name, rows in objects.tables().items()}

    def _pack_appearance(self) -> None:
        self._pool("materials", self.appearance.groups, self.appearance.paints())
        textures, first_paints = self.appearance.all_textures
        if textures:
            self._pool("textures", grouped_by_kind(textures), {"first_paint": np.array(first_paints)})

    def _pack_lights(self) -> tuple[Lamps, Groups, Brightest]:
        scene, geometry = self.scene, self.geometry
        sky = Sky() if scene.background == "sky" else Sky(scene.background, scene.background)
        self._pool("background", background := grouped_by_kind([sky]), {})
        # First come those that are sampled, and last those at infinity.
        ranks = {kind: provides(kind, "radiance_from") - provides(kind, "sample") for kind in map(type, scene.lights)}
        lights = grouped_by_kind(sorted(scene.lights, key=lambda light: ranks[type(light)]))
        lamps = Lamps(geometry, self.appearance, self.material, lights)
        if lamps.groups:
            self._pool("lamps", lamps.groups, {"face": geometry.face[lamps.rows]}, "pack_lamp")
        if lights:
            chances = lamps.chances[len(lamps.rows) :]
            self._pool("lights", lights, {"chance": np.pad(chances, (0, len(scene.lights) - len(chances)))})
        if lamps.groups or len(lamps.chances):
            self.tables["light_cdf"] = {"value": lamps.chances.cumsum()}
        brightest = brightest_of(lamps, geometry.bounds, self.appearance, self.material, lights)
        highest = float(background[Sky][1].highest_radiance()[0])
        return lamps, lights, replace(brightest, background=brightest.background + highest)

    def _pack_shapes(self, lamps: Lamps, scanned: Array) -> None:
        """All the shapes of each kind, again those that no grid holds, and the faces."""
        geometry, density = self.geometry, np.zeros(len(self.material), np.float32)
        for kind, own in geometry.split(scanned):
            name, objects = label(kind, geometry.kinds), geometry.stacks[kind]
            self.tables[f"all {name}"] = objects.packed() | {"face": geometry.face[geometry.rows_of(kind)]}
            self.tables[f"scanned {name}"] = _selected(self.tables[f"all {name}"], own)
            self._add_own_tables(f"shapes {name}", objects)
            if kind in geometry.motion and geometry.motion[kind].any():
                self.tables[f"moving {name}"] = {"value": geometry.motion[kind]}
        density[lamps.rows] = lamps.densities()
        by_shape = {"material": self.material.astype(np.int32), "lamp_density": density}
        self.tables["faces"] = geometry.planes() | {k: v.repeat(geometry.face_count) for k, v in by_shape.items()}


def _selected(table: Columns, rows: Array) -> Columns:
    return {name: column[rows] for name, column in table.items()}


def cropped(packed: Packed, left: int, top: int) -> Packed:
    """The same view, with that pixel as its first."""
    camera = packed.tables["camera"]
    corner = camera["top_left"] + (left * camera["right"] + top * camera["down"]) * camera["pixel_size"]
    return replace(packed, tables=packed.tables | {"camera": camera | {"top_left": corner}})
