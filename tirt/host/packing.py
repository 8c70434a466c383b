"""Turns a checked scene into the tables that the device reads.

A table is a dict of columns, named like the members of its record in `tirt.components`.
"""

from collections.abc import Sequence
from typing import TypeAlias, get_args

import numpy as np

from tirt.host.geometry import Array, Boxes, Quads, can_cast_shadows, cross, dot, unit, walls_of
from tirt.host.scene import Camera, Light, Material, Scene

Columns: TypeAlias = dict[str, Array]

MATERIAL_KINDS = get_args(Material)
SKY_NADIR, SKY_ZENITH = (1.0, 1.0, 1.0), (0.5, 0.7, 1.0)
FEWEST_WALLS = 2  # a room costs about as much as two quads
UNIFORM_STEPS = 2**24  # how many values a uniform number takes on the device


def pack(scene: Scene, width: int, height: int) -> dict[str, Columns]:
    materials = list(scene.materials.values())
    row_of = {name: row for row, name in enumerate(scene.materials)}
    quad_material = np.array([row_of[quad.material] for quad in scene.quads], int)
    box_material = np.array([row_of[box.material] for box in scene.boxes], int)
    quads, boxes = Quads.of(scene.quads), Boxes.of(scene.boxes)
    origin = _point_of_interest(scene.camera, quads, boxes)
    quads, boxes = quads.moved(-origin), boxes.moved(-origin)

    # An emitting box becomes six quads, so that every lamp is a quad.
    power_per_area = np.array([_power_per_area(material) for material in materials])
    if (glows := power_per_area[box_material] > 0).any():
        quads, quad_material = quads + boxes[glows].faces(), np.r_[quad_material, box_material[glows].repeat(6)]
        boxes, box_material = boxes[~glows], box_material[~glows]

    # Lamps go last: of surfaces that coincide, the scan keeps the last.
    order = np.argsort(power_per_area[quad_material] > 0, kind="stable")
    faces, face_material = boxes.faces() + quads[order], np.r_[box_material.repeat(6), quad_material[order]]
    return {
        "camera": _camera_table(scene.camera, origin, width, height),
        "background": _background_table(scene),
        "materials": _material_table(materials),
        "boxes": {"cos": boxes.axes[:, 2, 2], "sin": boxes.axes[:, 2, 0], "low": boxes.low, "high": boxes.high},
        **_face_tables(faces, face_material, power_per_area[face_material], first_quad=6 * len(boxes)),
    }


def _face_tables(faces: Quads, material: Array, power_per_area: Array, first_quad: int) -> dict[str, Columns]:
    """The faces, and the tables that refer to them. Those before `first_quad` belong to boxes."""
    lamp_faces, areas, corners = np.flatnonzero(power_per_area), faces.areas(), faces.corners()
    lamps, chance = faces[lamp_faces], _chances((areas * power_per_area)[lamp_faces])
    lamp_density = np.zeros(len(faces))
    lamp_density[lamp_faces] = chance / areas[lamp_faces]

    room = _room_table(faces, np.arange(first_quad, len(faces) - len(lamps)), corners)
    scanned = np.arange(first_quad, len(faces))
    scanned = scanned[(scanned[:, None] != room["walls"].ravel()).all(axis=1)]
    lamp_rows = np.arange(len(scanned) - len(lamps), len(scanned))
    casts = can_cast_shadows(faces[scanned], corners, lamps.corners())
    casts[lamp_rows] |= len(lamps) > 1  # a lamp can cover another in its own plane

    normal, distance = faces.planes()
    quads = _quad_table(faces[scanned]) | {"face": scanned}
    return {
        "faces": {"normal": normal, "distance": distance, "material": material, "lamp_density": lamp_density},
        "room": room,
        "quads": quads,
        "shadow_casters": {name: column[casts] for name, column in quads.items()},
        "lamps": {
            "corner": lamps.corner,
            "u": lamps.u,
            "v": lamps.v,
            "cdf": chance.cumsum(),
            "quad": lamp_rows,
            "face": lamp_faces,
        },
    }


def _room_table(faces: Quads, candidates: Array, corners: Array) -> Columns:
    """One row if enough of the candidates are whole sides of the scene's bounding box, to be tested as one shape."""
    if len(candidates) >= FEWEST_WALLS:
        low, high = corners.min(axis=0), corners.max(axis=0)
        walls = walls_of(faces[candidates], low, high)
        if (walls >= 0).sum() >= FEWEST_WALLS:
            return {"low": low[None], "high": high[None], "walls": np.where(walls >= 0, candidates[walls], -1)[None]}
    return {"low": np.empty((0, 3)), "high": np.empty((0, 3)), "walls": np.empty((0, 6), int)}


def _background_table(scene: Scene) -> Columns:
    nadir, zenith = (SKY_NADIR, SKY_ZENITH) if scene.background == "sky" else (scene.background,) * 2
    return {"nadir": _rgb([nadir]), "rise": _rgb([zenith]) - _rgb([nadir])}


def _point_of_interest(camera: Camera, quads: Quads, boxes: Boxes) -> Array:
    """The device's origin, a median. Single precision is finest there, wherever the user put the scene."""
    box_centres = np.einsum("ni,nij->nj", (boxes.low + boxes.high) / 2, boxes.axes)
    points = np.r_[quads.centres(), box_centres, [camera.lookfrom, camera.lookat]]
    return np.asarray(np.sort(points, axis=0)[len(points) // 2])


def _rgb(colours: Sequence[object]) -> Array:
    return np.array([colour if isinstance(colour, tuple) else (colour,) * 3 for colour in colours], float)


def _power_per_area(material: Material) -> float:
    return float(np.mean(material.emit)) * (1 + material.two_sided) if isinstance(material, Light) else 0.0


def _chances(power: Array) -> Array:
    """In proportion to power, but in whole steps of a uniform number, so that they are exactly what happens."""
    if not len(power):
        return power
    steps = 1 + np.floor(power / power.sum() * (UNIFORM_STEPS - len(power)))
    steps[steps.argmax()] += UNIFORM_STEPS - steps.sum()
    return np.asarray(steps / UNIFORM_STEPS)


def _material_table(materials: Sequence[Material]) -> Columns:
    """A column for each key of any kind of material, zero for the kinds that lack it."""
    table = {"kind": np.array([MATERIAL_KINDS.index(type(material)) for material in materials])}
    for key in (key for kind in MATERIAL_KINDS for key in kind.__struct_fields__):
        values = [getattr(material, key, 0) for material in materials]
        table[key] = _rgb(values) if key in ("albedo", "emit") else np.array(values)
    return table


def _quad_table(quads: Quads) -> Columns:
    normal, distance = quads.planes()
    w = normal / quads.areas()[:, None]
    alpha, beta, centre = cross(quads.v, w), cross(w, quads.u), quads.centres()
    return {
        "normal": normal,
        "distance": distance,
        "alpha_axis": alpha,
        "alpha_centre": dot(alpha, centre),
        "beta_axis": beta,
        "beta_centre": dot(beta, centre),
    }


def _camera_table(camera: Camera, origin: Array, width: int, height: int) -> Columns:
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
        "lens_slope": np.tan(np.radians(camera.defocus_angle) / 2),
        "focus_dist": camera.focus_dist,
    }
    return {name: np.array([value]) for name, value in row.items()}
