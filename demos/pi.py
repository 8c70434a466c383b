"""π is four times the share of a square that its circle covers."""

import contextlib
import math
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from tirt.base.statistics import fitted_slope
from tirt.demos.report import Chart, Findings, Report, Row, Series, against, errors_against, in_the_plane, judged
from tirt.demos.workbench import Lab
from tirt.lab.numbers import Numbers
from tirt.runtime.prelude import Ref, ti, vec2
from tirt.sampling.sampler import Sample

SQUARE = [(-1, 1), (-1, 1)]
FIRST_ESTIMATE, FIRST_BATCH = 100_000, 1024
GRID_SIDES, SEEDS = (100, 1000, 10_000), 32
GRIDS = {"plain": ("independent", -1 / 2), "jittered": ("stratified", -3 / 4)}  # the sampler, and its error's slope
SECONDS_A_LINE = 1


@ti.func
def in_circle(point: vec2) -> ti.u1:
    return point.norm_sqr() < 1


@ti.func
def point_in_square(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
    return 2 * numbers.point(sample, 2) - 1


def run(lab: Lab) -> Report:
    points = min(FIRST_ESTIMATE, lab.samples)
    first = Findings(
        "first",
        "One estimate",
        [{"points": points, **judged(math.pi, lab.integrate(in_circle, SQUARE, points))}],
        "The error is about one standard error, and seldom more than two.",
    )
    running = _running_table(_running_estimate(lab, _doubling(lab.samples), "single"))
    grids, slopes = _grids(lab)
    errors = [Series(kind, grids.column("points", grid=kind), grids.column("rms_error", grid=kind)) for kind in GRIDS]
    charts = [_scatter(lab, kind) for kind in GRIDS]
    charts += [_running_chart(running), Chart("Plain against jittered", "points", "RMS error", errors, "log")]
    return lab.report([first, running, grids, slopes], charts)


def forever(lab: Lab, show: Callable[[Row], object]) -> Report:
    """Shows a running estimate until Ctrl-C. It uses doubles, as after an hour the error is below float32 rounding."""

    def batches() -> Iterator[int]:
        size = FIRST_BATCH
        while True:
            started = time.perf_counter()
            yield size
            size *= 2 if time.perf_counter() - started < SECONDS_A_LINE / 2 else 1

    kept: dict[int, Row] = {}  # the latest row of each doubling
    with contextlib.suppress(KeyboardInterrupt):
        for row in _running_estimate(lab, batches(), "double"):
            kept[row["points"].bit_length()], lab.samples = row, row["points"]
            show(row)
    if not kept:
        raise KeyboardInterrupt
    running, lab.note = _running_table(kept.values()), ""
    return lab.report([running], [_running_chart(running)])


def _doubling(total: int) -> Iterator[int]:
    size = FIRST_BATCH
    while total:
        yield min(size, total)
        total, size = max(total - size, 0), 2 * size


def _running_estimate(lab: Lab, batches: Iterable[int], precision: str) -> Iterator[Row]:
    points, hits = 0, 0
    for size in batches:
        hits += round(lab.integrate(in_circle, SQUARE, size, precision=precision).estimate / 4 * size)
        points += size
        share = hits / points
        yield {"points": points, **against(math.pi, 4 * share, 4 * math.sqrt(share * (1 - share) / (points - 1)))}


def _running_table(rows: Iterable[Row]) -> Findings:
    lesson = "Four times the points halve the standard error, so each further digit costs a hundred times as many."
    return Findings("running", "A running estimate", list(rows), lesson)


def _running_chart(running: Findings) -> Chart:
    return Chart("A running estimate", "points", "error", errors_against(running, "points"), "log")


def _grids(lab: Lab) -> tuple[Findings, Findings]:
    shrink = 1
    while SEEDS * (GRID_SIDES[-1] // shrink) ** 2 > 2 * lab.samples:
        shrink *= 10
    sides = [max(side // shrink, 4 * 2**step) for step, side in enumerate(GRID_SIDES)]
    counts, rows, slopes = [side**2 for side in sides], [], []
    for kind, (sampler, exact_slope) in GRIDS.items():
        errors = []
        for count in counts:
            seeds = lab.integrate(in_circle, SQUARE, SEEDS * count, sampler=sampler, replicates=SEEDS).replicates
            errors.append(seeds - math.pi)
            one_grid = against(math.pi, float(seeds[0]), float(seeds.std(ddof=1)))
            rows.append({"grid": kind, "points": count, **one_grid, "rms_error": math.sqrt(np.mean(errors[-1] ** 2))})
        slopes.append({"grid": kind, **against(exact_slope, *fitted_slope(counts, errors))})
    return (
        Findings(
            "grids",
            f"Grids of {'², '.join(f'{side:,}' for side in sides)}² points: one estimate, and {SEEDS} seeds' spread",
            rows,
            "With one point in each cell, only the cells on the circle add any error.",
        ),
        Findings(
            "slopes",
            "The slope of log RMS error against log points",
            slopes,
            "Jitter does more than shrink the error: it makes it fall faster, as n^(-3/4) instead of n^(-1/2).",
        ),
    )


def _scatter(lab: Lab, kind: str) -> Chart:
    points = lab.values_of(point_in_square, 32**2, dimensions=2, sampler=GRIDS[kind][0])
    inside = np.hypot(*points.T) < 1
    series = [in_the_plane(points[chosen], "points") for chosen in (inside, ~inside)]
    return Chart(f"{len(points):,} {kind} points", "x", "y", series, "square")
