"""The scene's shapes in the device's order, and their tables.

Faces are numbered: one for each sphere, then six for each box, then one for each quad. Of faces that coincide, the
device sees the one with the highest number.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tirt.base.arrays import Array, cross, dot, length, unit
from tirt.description.geometry import Bounds, Boxes, Quads, Spheres
from tirt.description.scene import Dielectric, Image, Scene
from tirt.packing.materials import Materials
from tirt.packing.tables import Columns

NO_POWER = 3e38


@dataclass(frozen=True)
class Shapes:
    """A shape's row counts through the spheres, the boxes and the quads."""

    origin: Array  # of the device's space, in the user's
    clearance: float  # from the scene's camera to the nearest shape, at least
    spheres: Spheres
    boxes: Boxes
    quads: Quads
    material: Array
    bounds: Bounds
    face: Array  # its first
    face_count: Array
    source: Array  # where it stands among the spheres, boxes and quads of the scene

    @classmethod
    def of(cls, scene: Scene, material: Array, materials: Materials, glows: Array) -> Self:
        spheres, boxes, quads = Spheres.of(scene.spheres), Boxes.of(scene.boxes), Quads.of(scene.quads)
        of_spheres, of_boxes, of_quads = np.split(np.arange(len(material)), [len(spheres), len(spheres) + len(boxes)])
        # Single precision is finest at the origin, wherever the user put the scene, and coarsens only as pixels do.
        eye = np.array(scene.camera.lookfrom)
        clearance = _distance_to_nearest(eye, spheres, boxes, quads)
        origin = eye + clearance * unit(scene.camera.lookat - eye)
        opened = (glows | materials.uses[Image])[material[of_boxes]]  # only a quad has points to pick, and a u and v
        if opened.any():
            quads, of_quads = quads + boxes[opened].faces(), np.r_[of_quads, of_boxes[opened].repeat(6)]
            boxes, of_boxes = boxes[~opened], of_boxes[~opened]
        # A lamp shows in the wall that it is flush with, and a floor through the glass that stands on it.
        rank = (glows.astype(np.int8) - materials.uses[Dielectric])[material]
        first, second, third = (np.argsort(rank[each], kind="stable") for each in (of_spheres, of_boxes, of_quads))
        spheres, boxes, quads = spheres[first].moved(-origin), boxes[second].moved(-origin), quads[third].moved(-origin)
        source = np.concatenate([of_spheres[first], of_boxes[second], of_quads[third]])
        face_count = np.repeat([1, 6, 1], [len(spheres), len(boxes), len(quads)])
        bounds = spheres.bounds() + boxes.bounds() + quads.bounds()
        face = face_count.cumsum() - face_count
        return cls(origin, clearance, spheres, boxes, quads, material[source], bounds, face, face_count, source)

    @property
    def first_quad(self) -> int:
        return len(self.spheres) + len(self.boxes)

    def by_kind(self, rows: Array) -> tuple[Array, Array, Array]:
        """Sorted rows, as rows of the spheres, of the boxes and of the quads."""
        spheres, boxes, quads = np.split(rows, rows.searchsorted([len(self.spheres), self.first_quad]))
        return spheres, boxes - len(self.spheres), quads - self.first_quad

    def may_reach(self, rows: Array, centres: Array, half_side: Array) -> Array:
        """For sorted rows, each with a cell that its bounds reach: False where the shape itself surely misses it."""
        spheres, boxes, quads = self.by_kind(rows)
        of_spheres, of_boxes, of_quads = np.split(centres, [len(spheres), len(spheres) + len(boxes)])
        kinds = (self.spheres[spheres], of_spheres), (self.boxes[boxes], of_boxes), (self.quads[quads], of_quads)
        return np.concatenate([kind.may_reach(cells, half_side) for kind, cells in kinds])

    def sphere_table(self) -> Columns:
        spheres = self.spheres
        centre_squared, radius_squared = dot(spheres.centre, spheres.centre), spheres.radius**2
        near_origin = (centre_squared < 4 * radius_squared) & (dot(spheres.motion, spheres.motion) == 0)
        power = np.where(near_origin, centre_squared - radius_squared, NO_POWER)
        return {"centre": spheres.centre, "radius": spheres.radius, "power": power, "face": self.face[: len(spheres)]}

    def box_table(self) -> Columns:
        boxes, face = self.boxes, self.face[len(self.spheres) : self.first_quad]
        return {
            "cos": boxes.axes[:, 2, 2],
            "sin": boxes.axes[:, 2, 0],
            "low": boxes.low,
            "high": boxes.high,
            "face": face,
        }

    def quad_table(self) -> Columns:
        quads = self.quads
        normal, distance = quads.planes()
        alpha, beta = unit(cross(quads.v, normal)), unit(cross(normal, quads.u))
        centre, size = quads.corner + (quads.u + quads.v) / 2, np.c_[dot(alpha, quads.u), dot(beta, quads.v)]
        return {
            "normal": normal,
            "distance": distance,
            "alpha_axis": alpha,
            "alpha_centre": dot(alpha, centre),
            "beta_axis": beta,
            "beta_centre": dot(beta, centre),
            "face": self.face[self.first_quad :],
            "half_size": size / 2 * (1 + 2**-21),  # rounded up
        }

    def face_table(self, quad_table: Columns, lamp_density: Array) -> Columns:
        """A sphere's has no plane."""
        box_normal, box_distance = self.boxes.planes()
        spheres = np.zeros((len(self.spheres), 3))
        return {
            "normal": np.concatenate([spheres, box_normal, quad_table["normal"]], dtype=np.float32),
            "distance": np.concatenate([spheres[:, 0], box_distance, quad_table["distance"]], dtype=np.float32),
            "material": self.material.astype(np.int32).repeat(self.face_count),
            "lamp_density": lamp_density.astype(np.float32).repeat(self.face_count),
        }


def _distance_to_nearest(eye: Array, *kinds: Spheres | Boxes | Quads) -> float:
    """By the shapes' bounds."""
    all_bounds = (kind.bounds() for kind in kinds if len(kind))
    return float(min((length(np.clip(eye, each.low, each.high) - eye).min() for each in all_bounds), default=0))
