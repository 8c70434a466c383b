"""Which of a scene's light an integrator finds only by chance, and how bright a sample of it can be."""

import numpy as np

from tirt.base.arrays import Array, cross, dot, length, unit
from tirt.rendering.methods import integrator_of
from tirt.rendering.options import Options
from tirt.rendering.rare_light import MOST_UNSEEN, RareLight
from tirt.runtime.tables import Columns
from tirt.world.lamps import Lamps
from tirt.world.packing import Packed

SURELY_SEEN = 5  # camera rays that are expected to hit a lamp


def rare_light_in(packed: Packed, options: Options, spp: int, camera: Columns | None = None) -> RareLight:
    """The light that can hide the most error."""
    integrator, brightest = integrator_of(options), packed.brightest
    (unaimed, source), gain = brightest.aimed_at, integrator.most_throughput
    if integrator.sums_over_lights:  # with nothing to aim at, it follows the material
        unaimed, gain = unaimed * brightest.has_narrow_lobes, gain if unaimed else 1
    elif integrator.samples_lights:
        unaimed = brightest.past_shadow_rays
    lights = [RareLight(gain * brightest.background, "the background"), RareLight(gain * float(unaimed), source)]
    if len(brightest.radiance):
        hits = _pixels_filled(brightest.lamps, camera or packed.tables["camera"]) * spp
        overdue = np.where(hits < SURELY_SEEN, np.minimum(hits, MOST_UNSEEN), 0)
        speck = int(np.argmax(brightest.radiance**2 * overdue))
        lights.append(RareLight(float(brightest.radiance[speck]), brightest.name_of(speck), float(overdue[speck])))
    return max(lights, key=lambda light: light.radiance**2 * light.count)


def _pixels_filled(lamps: Lamps, camera: Columns) -> Array:
    """About how many pixels each lamp fills, if nothing hides it. No shadow ray leaves the camera."""
    view, reach = {name: column[0] for name, column in camera.items()}, length(lamps.bounds.high - lamps.bounds.low) / 2
    ahead, towards = cross(view["right"], view["down"]), lamps.bounds.centres() - view["position"]
    distance = np.maximum(length(towards), reach)
    blur = view["lens_slope"] * (1 + view["focus_dist"] / distance)
    from_axis = np.arccos(np.clip(towards @ ahead / distance, -1, 1)) - np.arcsin(reach / distance) - blur
    facing = np.where(lamps.normal.any(axis=1), np.abs(dot(lamps.normal, towards)) / distance, 1 / 4)
    is_in_view = from_axis < np.arccos(np.minimum(unit(view["top_left"]) @ ahead, 1))
    return np.where(is_in_view, lamps.area * facing / distance**2 / max(view["pixel_size"] ** 2, 1e-100), 0)
