"""`pack`: a whole scene's tables."""

import itertools
from dataclasses import replace

import numpy as np

from tirt.base import machine
from tirt.base.arrays import Array, cross, unit
from tirt.description.geometry import Bounds
from tirt.description.scene import Camera, Lambertian, Light, Medium, Scene
from tirt.grid.builder import Grids
from tirt.packing.light_sources import LightSources
from tirt.packing.materials import Materials, rgb
from tirt.packing.shapes import Shapes
from tirt.packing.tables import Columns, Features, Packed, Tables
from tirt.world import rooms

SKY_NADIR, SKY_ZENITH = (1.0, 1.0, 1.0), (0.5, 0.7, 1.0)
UNIFORM_STEPS = 2**24  # how many values a uniform number takes on the device


@machine.collector_paused()
def pack(scene: Scene, width: int, height: int, sums_over_lamps: bool = False) -> Packed:
    """`sums_over_lamps` is for an integrator that needs every lamp along a ray, hidden or not."""
    materials, material = _materials_in_use(scene)
    power_per_area = materials.power_per_area()
    shapes = Shapes.of(scene, material, materials, power_per_area > 0)
    is_medium, is_lamp = materials.uses[Medium][shapes.material], power_per_area[shapes.material] > 0
    lamps, grids = np.flatnonzero(is_lamp), Grids(shapes, scene.camera.lookfrom - shapes.origin)
    features = _features(shapes, materials, np.arange(len(is_lamp)))
    lamp_features = _features(shapes, materials, lamps) if len(lamps) else None
    medium_features = _features(shapes, materials, np.flatnonzero(is_medium))
    if not features.spheres:  # such scenes share a kernel, as these cost next to nothing when absent
        features, lamp_features = replace(features, boxes=True, quads=True), lamp_features or Features(quads=True)

    room, is_wall = _room_tables(shapes, is_lamp)
    lamp_tables, lamp_density = _lamp_tables(shapes, lamps, power_per_area[shapes.material[lamps]])
    surfaces = np.flatnonzero(~is_medium & ~is_wall)
    scanned = grids.add("surface_grids", surfaces)
    grid_features = replace(_features(shapes, materials, np.setdiff1d(surfaces, scanned, True)), kinds=frozenset())
    casters = _shadow_casters(shapes, np.union1d(scanned, np.flatnonzero(is_wall)), is_lamp, grids.camera)
    tables = {
        "camera": camera_table(scene.camera, shapes.origin, width, height, shapes.clearance),
        "background": _background_table(scene),
        **materials.tables(shapes.origin),
        **_shape_tables(shapes, features, scanned, casters, lamp_density),
        **(room if not features.spheres or len(shapes.quads) >= rooms.FEWEST_WALLS else {}),
        **(lamp_tables if lamp_features else {}),
    }
    if features.uses(Medium):
        tables["scanned_media"] = {"value": shapes.face[grids.add("medium_grids", np.flatnonzero(is_medium))]}
    if lamp_features and sums_over_lamps:
        tables["scanned_lamps"] = {"value": shapes.face[grids.add("lamp_grids", lamps)]}
    cost = grids.cost + int(is_wall.sum())
    all_features, places = (features, lamp_features, medium_features, grid_features), (shapes.origin, shapes.clearance)
    sky = tables["background"]
    lights = LightSources.of(float(np.max([sky["nadir"], sky["nadir"] + sky["rise"]])), shapes, materials, lamps)
    return Packed(tables | grids.tables(), *all_features, cost, *places, shapes.face, shapes.source, lights)


def cropped(packed: Packed, left: int, top: int) -> Packed:
    """The same view, with that pixel as its first."""
    camera = packed.tables["camera"]
    corner = camera["top_left"] + (left * camera["right"] + top * camera["down"]) * camera["pixel_size"]
    return replace(packed, tables=packed.tables | {"camera": camera | {"top_left": corner}})


def _materials_in_use(scene: Scene) -> tuple[Materials, Array]:
    """Those materials, and the row among them for each sphere, box and quad."""
    row_of, kinds = dict(zip(scene.materials, itertools.count())), (scene.spheres, scene.boxes, scene.quads)
    rows = np.array([row_of[shape.material] for kind in kinds for shape in kind], int)
    used = np.bincount(rows, minlength=len(row_of)) > 0
    names = list(itertools.compress(row_of, used.tolist()))
    return Materials(names, list(itertools.compress(scene.materials.values(), used.tolist()))), used.cumsum()[rows] - 1


def _features(shapes: Shapes, materials: Materials, rows: Array) -> Features:
    spheres, boxes, quads = shapes.by_kind(rows)
    material = shapes.material[rows]
    used = {kind for kind, is_used in materials.uses.items() if is_used[material].any()}
    return Features(
        spheres=len(spheres) > 0,
        boxes=len(boxes) > 0,
        quads=len(quads) > 0,
        motion=bool(shapes.spheres.motion[spheres].any()),
        kinds=frozenset(used - {Lambertian, Light}),
    )


def _shape_tables(shapes: Shapes, features: Features, scanned: Array, casters: Array, lamp_density: Array) -> Tables:
    """All the shapes of each kind, and again those that no grid holds."""
    spheres, boxes, quads = shapes.by_kind(scanned)
    quad_table = shapes.quad_table()
    tables = {"faces": shapes.face_table(quad_table, lamp_density)}
    if features.spheres:
        tables["spheres"] = shapes.sphere_table()
        tables["scanned_spheres"] = _selected(tables["spheres"], spheres)
    if features.motion:
        tables["motions"] = {"value": shapes.spheres.motion}
    if features.boxes:
        tables["boxes"] = shapes.box_table()
        tables["scanned_boxes"] = _selected(tables["boxes"], boxes)
    if features.quads:
        tables["quads"], tables["scanned_quads"] = quad_table, _selected(quad_table, quads)
        tables["shadow_casters"] = _selected(quad_table, casters)
    return tables


def _shadow_casters(shapes: Shapes, rows: Array, is_lamp: Array, eye: Array) -> Array:
    """The quads among these shapes that can stand between a lamp and anything that the camera sees."""
    _, _, quads = shapes.by_kind(rows)
    if not is_lamp.any():
        return quads[:0]
    whole = shapes.bounds.whole()
    # From behind a wall, the camera sees the rims of its neighbours' skins.
    seen = Bounds(np.minimum(whole.low, eye), np.maximum(whole.high, eye))
    casts = rooms.can_cast_shadows(shapes.quads[quads], seen, shapes.bounds[is_lamp].whole())
    covers_a_lamp = is_lamp[shapes.first_quad + quads] & (is_lamp.sum() > 1)  # perhaps, in its own plane
    return np.asarray(quads[casts | covers_a_lamp])


def _selected(table: Columns, rows: Array) -> Columns:
    return {name: column[rows] for name, column in table.items()}


def _room_tables(shapes: Shapes, is_lamp: Array) -> tuple[Tables, Array]:
    """One row if enough quads are whole sides of the scene's bounds, to be tested as one shape. And which those are."""
    is_wall = np.zeros(len(is_lamp), bool)
    if len(shapes.quads) >= rooms.FEWEST_WALLS:
        room = shapes.bounds.whole()
        walls = rooms.walls_of(shapes.quads, ~is_lamp[shapes.first_quad :], room)
        is_wall[shapes.first_quad + walls[walls >= 0]] = True
        if is_wall.any():
            faces = np.where(walls >= 0, shapes.face[shapes.first_quad] + walls, -1)
            return {"room": {"low": room.low[None], "high": room.high[None]}, "walls": {"value": faces}}, is_wall
    return {"room": {"low": np.empty((0, 3)), "high": np.empty((0, 3))}, "walls": {"value": np.empty(0)}}, is_wall


def _lamp_tables(shapes: Shapes, lamps: Array, power_per_area: Array) -> tuple[Tables, Array]:
    """Those tables, and each shape's `lamp_density`."""
    sphere_rows, _, quad_rows = shapes.by_kind(lamps)
    spheres, quads = shapes.spheres[sphere_rows], shapes.quads[quad_rows]
    quad_areas, density = quads.areas(), np.zeros(len(shapes.face))
    chance = _chances(np.concatenate([spheres.areas(), quad_areas]) * power_per_area)
    density[lamps] = chance / np.concatenate([np.ones(len(spheres)), quad_areas])
    table = {name: np.concatenate([0 * spheres.centre, getattr(quads, name)]) for name in ("corner", "u", "v")}
    return {"lamps": table | {"face": shapes.face[lamps]}, "lamp_cdf": {"value": chance.cumsum()}}, density


def _chances(power: Array) -> Array:
    """In proportion to power, but in whole steps of a uniform number, so that they are exactly what happens."""
    if not len(power):
        return power
    so_far = power.cumsum()  # rounding these leaves each lamp within a step of its share, beside one step for all
    steps = 1 + np.diff(np.round(so_far / so_far[-1] * (UNIFORM_STEPS - len(power))), prepend=0)
    return np.asarray(steps / UNIFORM_STEPS)


def _background_table(scene: Scene) -> Columns:
    nadir, zenith = (SKY_NADIR, SKY_ZENITH) if scene.background == "sky" else (scene.background,) * 2
    return {"nadir": rgb([nadir]), "rise": rgb([zenith]) - rgb([nadir])}


def camera_table(camera: Camera, origin: Array, width: int, height: int, clearance: float) -> Columns:
    """No shape is nearer to `lookfrom` than `clearance`."""
    lens_slope = np.tan(np.radians(camera.defocus_angle) / 2)
    back = unit(np.subtract(camera.lookfrom, camera.lookat))
    right = unit(cross(np.array(camera.vup), back))
    up = cross(back, right)
    pixel_size = 2 * np.tan(np.radians(camera.vfov) / 2) / height
    row = {
        "position": camera.lookfrom - origin,
        "top_left": (up * height - right * width) * pixel_size / 2 - back,
        "right": right,
        "down": -up,
        "pixel_size": pixel_size,
        "lens_slope": lens_slope,
        "focus_dist": camera.focus_dist,
        "clearance": max(0.99999 * (clearance - lens_slope * camera.focus_dist), 0),
    }
    return {name: np.array([value]) for name, value in row.items()}
