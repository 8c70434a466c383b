"""Which of a scene's light a shadow ray cannot bring, and how bright a sample of it can be."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tirt.base.arrays import Array, cross, dot, length, unit
from tirt.base.errors import quoted
from tirt.description.scene import Dielectric, Metal
from tirt.packing.materials import LEAST_FUZZ, Materials
from tirt.packing.shapes import Shapes
from tirt.packing.tables import Columns
from tirt.rendering.options import Options
from tirt.rendering.rare_light import MOST_UNSEEN, RareLight

HEAVY_PATH = 8  # past this throughput, `mixture` and `random-walk` follow the material, which adds no more
MOST_THROUGHPUT = {"mixture": 2 * HEAVY_PATH, "random-walk": 4 * HEAVY_PATH}
SURELY_SEEN = 5  # camera rays that are expected to hit a lamp


@dataclass(frozen=True)
class LightSources:
    background: float
    names: list[str]  # of the materials
    # For each lamp:
    material: Array
    radiance: Array  # its highest
    centre: Array
    reach: Array  # from the centre
    facing: Array  # a quad's normal times its area; zero for a sphere
    disk: Array  # a sphere's cross-section; zero for a quad
    # The brightest sample that glass or metal can pass on, for each integrator that aims at lamps.
    off_mirrors: dict[str, float]

    @classmethod
    def of(cls, background: float, shapes: Shapes, materials: Materials, lamps: Array) -> Self:
        sphere_rows, _, quad_rows = shapes.by_kind(lamps)
        spheres, quads, bounds = shapes.spheres[sphere_rows], shapes.quads[quad_rows], shapes.bounds[lamps]
        material = shapes.material[lamps]
        radiance = materials.highest_radiance()[material]
        facing = np.concatenate([0 * spheres.centre, cross(quads.u, quads.v)])
        disk = np.concatenate([spheres.areas() / 4, np.zeros(len(quads))])
        is_metal, brightest = materials.uses[Metal], float(radiance.max(initial=0))
        has_glass = materials.uses[Dielectric].any()
        off_mirrors = {"mixture": brightest * (has_glass or is_metal.any()), "mis": 0.0}
        if has_glass or (is_metal & (materials.keys["fuzz"] < LEAST_FUZZ)).any():
            off_mirrors["mis"] = brightest
        elif is_metal.any() and len(lamps):
            # From fuzzy metal, the odd shadow ray that falls within the lobe brings all the lamps' power.
            metal, near = np.flatnonzero(is_metal[shapes.material]), bounds.whole()
            gap = np.maximum(np.maximum(near.low - shapes.bounds.high[metal], shapes.bounds.low[metal] - near.high), 0)
            lobe = np.pi * np.min((length(gap) * materials.keys["fuzz"][shapes.material[metal]]) ** 2)
            power = radiance @ (length(facing) + disk)
            off_mirrors["mis"] = power / lobe if power < lobe * brightest else brightest
        reach = length(bounds.high - bounds.low) / 2
        return cls(background, materials.names, material, radiance, bounds.centres(), reach, facing, disk, off_mirrors)

    def rare_light(self, camera: Columns, options: Options, spp: int) -> RareLight:
        """That which can hide the most error."""
        gain = MOST_THROUGHPUT.get(options.integrator, 1)
        if not len(self.radiance):  # then `mixture` follows the material
            return RareLight(self.background * (1 if options.integrator == "mixture" else gain), "the background")
        brightest = int(self.radiance.argmax())
        unaimed = self.off_mirrors.get(options.integrator, self.radiance[brightest])
        hits = self._hits_from(camera) * spp
        overdue = np.where(hits < SURELY_SEEN, np.minimum(hits, MOST_UNSEEN), 0)
        speck = int(np.argmax(self.radiance**2 * overdue))
        return max(
            RareLight(gain * self.background, "the background"),
            RareLight(gain * float(unaimed), self._name(brightest)),
            RareLight(float(self.radiance[speck]), self._name(speck), float(overdue[speck])),
            key=lambda light: light.radiance**2 * light.count,
        )

    def _name(self, lamp: int) -> str:
        return f"the lamp {quoted(self.names[self.material[lamp]])}"

    def _hits_from(self, camera: Columns) -> Array:
        """About how many pixels each lamp fills, if nothing hides it. No shadow ray leaves the camera."""
        view = {name: column[0] for name, column in camera.items()}
        ahead, towards = cross(view["right"], view["down"]), self.centre - view["position"]
        distance = np.maximum(length(towards), self.reach)
        blur = view["lens_slope"] * (1 + view["focus_dist"] / distance)
        from_axis = np.arccos(np.clip(towards @ ahead / distance, -1, 1)) - np.arcsin(self.reach / distance) - blur
        solid_angle = (np.abs(dot(self.facing, towards)) / distance + self.disk) / distance**2
        is_in_view = from_axis < np.arccos(np.minimum(unit(view["top_left"]) @ ahead, 1))
        return np.where(is_in_view, solid_angle / max(view["pixel_size"] ** 2, 1e-100), 0)
