"""Las Vegas samplers: always right, after a random number of tries."""

import math
from typing import Any

import numpy as np

from tirt.demos.distributions import histogram, one_hot
from tirt.demos.report import Chart, Findings, Report, Series, against, judged
from tirt.demos.workbench import Lab
from tirt.lab.numbers import Numbers
from tirt.runtime.prelude import Ref, Several, ti
from tirt.sampling.sampler import Sample

SHAPES = {"disk": (2, math.pi / 4), "ball": (3, math.pi / 6)}  # dimensions, and the chance that a try is kept
LANES = 32
DRAWS_PER_LANE = 2**16
BINS = 8  # of the histogram of tries; the last bin also holds all higher counts


@ti.func
def by_rejection(numbers: Ref[Numbers], sample: Ref[Sample], dimensions: Ref[int], first_draw: ti.i32) -> Several:
    """A point by rejection, as in the book's `random_in_unit_disk` and `random_in_unit_sphere`, and the tries taken."""
    point, tries = ti.Vector.zero(float, dimensions), 0
    while True:
        point = 2 * numbers.point(sample, dimensions, first_draw + 2 * tries) - 1
        tries += 1
        if point.norm_sqr() < 1:
            break
    return point, tries


def run(lab: Lab) -> Report:
    means, counts, fits, warps = [], [], [], []
    for shape, (dimensions, chance) in SHAPES.items():
        # The slowest of the lanes needs more than k tries unless all are done by then.
        slowest = float(np.sum(1 - (1 - (1 - chance) ** np.arange(200)) ** LANES))
        useful = 1 / chance / slowest
        one_lane, one_warp = _trials(dimensions, useful)

        lane = lab.average(one_lane, precision="single")
        means.append({"shape": shape, **judged(1 / chance, lane[BINS])})
        exact = chance * (1 - chance) ** np.arange(BINS)
        exact[-1] /= chance
        rows, fit = histogram(lane, [*map(str, range(1, BINS)), f"{BINS}+"], exact, "tries")
        counts += [{"shape": shape, **row} for row in rows]
        fits.append({"shape": shape, **fit})

        warp = lab.average(one_warp, max(lab.samples // LANES, 2), precision="single")
        mean, most, _ = warp.estimate.tolist()
        warps.append({"shape": shape, "slowest_lane": most, **against(useful, mean / most, warp[2].stderr / most)})

    tries = Findings("tries", "The share of points that take each number of tries", counts, "The tries are geometric.")
    charts = [_chart(tries, shape) for shape in SHAPES]
    tables = [
        Findings("mean", "Mean tries", means, "The mean is the square's or cube's size over the shape's: 4/π and 6/π."),
        tries,
        Findings("fit", "χ² against the geometric law", fits, "Only a p-value near 0 would speak against it."),
        Findings(
            "warp",
            f"The useful share of a {LANES}-lane warp's work",
            warps,
            "A GPU's lanes move in step, so all wait for the unluckiest. That is why tirt samples by inversion.",
        ),
    ]
    return lab.report(tables, charts)


def _chart(table: Findings, shape: str) -> Chart:
    tries, measured, exact = (table.column(key, shape=shape) for key in ("tries", "estimate", "exact"))
    series = [Series("measured", tries, measured, "bars"), Series("geometric", tries, exact, "marks")]
    return Chart(f"Tries for a point in the {shape}", "tries", "share", series)


def _trials(dimensions: int, useful: float) -> Several:
    @ti.func
    def one_lane(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
        _, tries = by_rejection(numbers, sample, dimensions, 0)
        bins_and_tries = one_hot(ti.min(tries, BINS) - 1, BINS + 1)
        bins_and_tries[BINS] = tries
        return bins_and_tries

    @ti.func
    def one_warp(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
        """The mean and maximum tries over a warp's lanes, and a residual that gives their ratio's standard error."""
        total, most = 0, 0
        for lane in range(LANES):
            _, tries = by_rejection(numbers, sample, dimensions, lane * DRAWS_PER_LANE)
            total, most = total + tries, ti.max(most, tries)
        return ti.Vector([total / LANES, most, total / LANES - useful * most])

    return one_lane, one_warp
