"""Buffon's needle: one of length L ≤ 1 crosses a crack between boards of width 1 with probability 2L/π."""

import math
from typing import Any

import numpy as np

from tirt.demos.rejection import by_rejection
from tirt.demos.report import Chart, Findings, Report, Row, against, errors_against, in_the_plane
from tirt.demos.workbench import Lab
from tirt.lab.numbers import Numbers
from tirt.runtime.prelude import Ref, ti
from tirt.sampling.sampler import Sample

LENGTHS = (0.25, 0.5, 1.0)
BOARDS, NEEDLES_DRAWN = 6, 120


@ti.func
def drop(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
    """A random needle's centre and direction. A point in the disk gives the direction, as an angle would need π."""
    point, _ = by_rejection(numbers, sample, 2, 1)
    centre, direction = BOARDS * numbers.draw(sample, 0), point.normalized()
    return ti.Vector([centre.x, centre.y, direction.x, direction.y])


@ti.func
def crosses(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
    needle = drop(numbers, sample)
    reach = needle[3] * ti.Vector(LENGTHS) / 2
    return ti.floor(needle[1] - reach) != ti.floor(needle[1] + reach)


def run(lab: Lab) -> Report:
    counts = sorted({max(lab.samples // 4**step, 100) for step in range(8)})
    results = [lab.average(crosses, count) for count in counts]

    def row(result: Any, needle: int) -> Row:
        share, length = result[needle], LENGTHS[needle]
        estimate = 2 * length / share.estimate if share.estimate else math.nan
        stderr = estimate**2 / (2 * length) * share.stderr
        return {
            "length": length,
            "needles": share.samples,
            "crossing": share.estimate,
            **against(math.pi, estimate, stderr),
        }

    lengths = Findings(
        "lengths",
        "π ≈ 2 × length / the share that cross",
        [row(results[-1], needle) for needle in range(len(LENGTHS))],
        "No π went in, and π comes out. A longer needle crosses more often, and gives a smaller standard error.",
    )
    growing = Findings(
        "needles",
        "More and more needles",
        [row(result, -1) for result in results],
        "The error falls as 1/√n: even millions of needles give only three or four digits.",
    )
    errors = Chart("Needles of length 1", "needles", "error", errors_against(growing, "needles"), "log")
    return lab.report([lengths, growing], [_floor(lab), errors])


def _floor(lab: Lab) -> Chart:
    centre, direction = np.split(lab.values_of(drop, NEEDLES_DRAWN), 2, axis=1)
    ends = np.stack([centre - direction / 2, centre + direction / 2, np.full_like(centre, np.nan)], axis=1)
    crossing = np.floor(ends[:, 0, 1]) != np.floor(ends[:, 1, 1])
    cracks = np.array([[(-0.5, y), (BOARDS + 0.5, y), (np.nan, np.nan)] for y in range(BOARDS + 1)])
    series = [in_the_plane(ends[chosen], "curve") for chosen in (~crossing, crossing)]
    title = f"{crossing.sum()} of {NEEDLES_DRAWN} cross: π ≈ {2 / crossing.mean():.2f}"
    return Chart(title, "", "", [*series, in_the_plane(cracks, "guide")], "square")
