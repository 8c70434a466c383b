"""The points behind `pi` and `dirs`, plain and stratified, for a window to show as they arrive."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tirt.base.arrays import Array
from tirt.demos import dirs, pi
from tirt.demos.workbench import Lab
from tirt.lab.numbers import Numbers
from tirt.runtime.prelude import Ref, ti
from tirt.sampling import warps
from tirt.sampling.sampler import Sample

SAMPLERS = {"plain": "independent", "stratified": "stratified"}


@dataclass(frozen=True)
class Experiment:
    title: str
    exact: float
    trial: Callable[..., Any]  # returns a point of the square or a direction, followed by that sample's estimate

    def round(self, lab: Lab) -> dict[str, Array]:
        """One round of points for each sampler, a row each, shuffled or else a grid would fill stripe by stripe."""
        count = math.isqrt(lab.samples) ** 2
        order = np.random.default_rng(lab.seed).permutation(count)
        return {
            kind: lab.values_of(self.trial, count, dimensions=2, sampler=sampler, precision="single")[order]
            for kind, sampler in SAMPLERS.items()
        }


@ti.func
def _dart(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
    point = pi.point_in_square(numbers, sample)
    return ti.Vector([point.x, point.y, 4.0 * pi.in_circle(point)])


def _direction(warp: Callable[..., Any], pdf: Callable[..., Any], integrand: Callable[..., Any]) -> Any:
    @ti.func
    def trial(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
        direction = warp(numbers.point(sample, 2))
        return ti.Vector([direction.x, direction.y, direction.z, integrand(direction) / pdf(direction)])

    return trial


_sphere = _direction(warps.sample_sphere, warps.pdf_sphere, dirs.cos_squared)
_hemisphere = _direction(warps.sample_hemisphere, warps.pdf_hemisphere, dirs.cos_cubed)
_cosine = _direction(warps.sample_cosine, dirs.pdf_cosine, dirs.cos_cubed)
EXPERIMENTS = {
    "pi": [Experiment("π is 4 times the share of the points in the circle", math.pi, _dart)],
    "dirs": [
        Experiment("∫ cos² over the sphere, by uniform directions", 4 * math.pi / 3, _sphere),
        Experiment("∫ cos³ over the hemisphere, by uniform directions", math.pi / 2, _hemisphere),
        Experiment("∫ cos³ over the hemisphere, by cosine-weighted directions", math.pi / 2, _cosine),
    ],
}
