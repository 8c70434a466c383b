"""A scene's lamps and lights on the host: the chance that each is sampled, and how bright each can be."""

from dataclasses import dataclass

import numpy as np

from tirt.base.arrays import Array, length
from tirt.base.errors import quoted
from tirt.grid.bounds import Bounds
from tirt.kinds.kind import provides
from tirt.world.appearance import Appearance, Groups
from tirt.world.geometry import Geometry

UNIFORM_STEPS = 2**24  # how many values a uniform number takes on the device


class Lamps:
    """Each array has a row for each shape that emits."""

    def __init__(self, geometry: Geometry, appearance: Appearance, material: Array, lights: Groups) -> None:
        self.rows = np.flatnonzero(appearance.mean_emission[material] > 0)
        self.material, self.bounds = material[self.rows], geometry.bounds[self.rows]
        self.groups: Groups = {}
        self.area, self.normal = np.zeros(len(self.rows)), np.zeros((len(self.rows), 3))  # no normal if it is curved
        self.goes_by_area = np.zeros(len(self.rows), bool)
        for kind, own in geometry.split(self.rows):
            if len(own) or (geometry.is_flat and not provides(kind, "lamp_parts")):
                rows, objects = self.rows.searchsorted(own + geometry.first_row[kind]), geometry.stacks[kind][own]
                self.groups[kind] = rows, objects
                self.area[rows] = objects.column(objects.surface_area(), "surface_area", 1)[:, 0]
                self.normal[rows] = objects.planes()[0] if provides(kind, "planes") else 0
                self.goes_by_area[rows] = not provides(kind, "pdf_towards")

        power = np.pi * self.area * appearance.mean_emission[self.material]
        of_lights = np.zeros(sum(len(rows) for kind, (rows, _) in lights.items() if provides(kind, "sample")))
        if len(of_lights):
            whole = geometry.bounds.whole() if len(material) else Bounds(np.zeros(3), np.ones(3))
            for kind, (rows, objects) in lights.items():
                if provides(kind, "sample"):
                    figures = objects.total_power(float(length(whole.high - whole.low)) / 2)
                    of_lights[rows] = objects.column(figures, "total_power", 1)[:, 0]
            of_lights = np.where(of_lights >= 0, of_lights, power.sum() + of_lights[of_lights >= 0].sum() or 1)
        self.chances = _chances(np.concatenate([power, of_lights]))  # of the lamps, and then of the lights

    def densities(self) -> Array:
        """The chance of each, per unit of area if it is sampled by area."""
        return self.chances[: len(self.rows)] / np.where(self.goes_by_area, self.area, 1)


def _chances(power: Array) -> Array:
    """In proportion to power, but in whole steps of a uniform number, so that they are exactly what happens."""
    if not len(power):
        return power
    so_far = (power + (not power.any())).cumsum()  # rounding these leaves each within a step of its share
    steps = 1 + np.diff(np.round(so_far / so_far[-1] * (UNIFORM_STEPS - len(power))), prepend=0)
    return np.asarray(steps / UNIFORM_STEPS)


@dataclass(frozen=True)
class Brightest:
    """How bright a sample can be that finds light by chance."""

    background: float  # with the lights at infinity that nothing aims at
    aimed_at: tuple[float, str]  # the highest radiance of the lamps and the other lights at infinity, and its source
    has_narrow_lobes: bool
    past_shadow_rays: float  # the brightest sample that glass or metal passes on, though there are shadow rays
    lamps: Lamps
    radiance: Array  # each lamp's highest
    names: list[str]  # of the materials

    def name_of(self, lamp: int) -> str:
        return f"the lamp {quoted(self.names[self.lamps.material[lamp]])}"


def brightest_of(lamps: Lamps, bounds: Bounds, appearance: Appearance, material: Array, lights: Groups) -> Brightest:
    radiance, background, distant = appearance.highest_emission[lamps.material], 0.0, 0.0
    for kind, (_, objects) in lights.items():
        if provides(kind, "radiance_from"):
            highest = float(objects.column(objects.highest_radiance(), "highest_radiance", 1).sum())
            distant += highest * provides(kind, "sample")
            background += highest * (not provides(kind, "sample"))
    aimed_at = distant, "a light at infinity"
    if len(radiance) and radiance.max() >= distant:
        aimed_at = float(radiance.max()), f"the lamp {quoted(appearance.names[lamps.material[radiance.argmax()]])}"
    width = appearance.each(lambda objects: objects.lobe_width() if objects.scatters else np.inf)
    is_narrow, past = np.isfinite(width), 0.0
    if (width == 0).any() or (distant and is_narrow.any()):
        past = aimed_at[0]
    elif is_narrow.any() and len(radiance):
        # From fuzzy metal, the odd shadow ray that falls within the lobe brings all the lamps' power.
        glossy, near = np.flatnonzero(is_narrow[material]), lamps.bounds.whole()
        gap = np.maximum(np.maximum(near.low - bounds.high[glossy], bounds.low[glossy] - near.high), 0)
        lobe = np.pi * np.min((length(gap) * width[material[glossy]]) ** 2)
        power = radiance @ (lamps.area / np.where(lamps.normal.any(axis=1), 1, 4))
        past = power / lobe if power < lobe * aimed_at[0] else aimed_at[0]
    return Brightest(background, aimed_at, bool(is_narrow.any()), past, lamps, radiance, appearance.names)
