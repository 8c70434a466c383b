"""Random directions by inversion, with the renderer's own warps: no loop and no acos."""

import math
from collections.abc import Callable
from typing import Any

from tirt.demos.rejection import by_rejection
from tirt.demos.report import Chart, Findings, Report, Row, Series, judged
from tirt.demos.workbench import Lab, timed
from tirt.lab.numbers import Numbers
from tirt.runtime.prelude import Ref, ti, vec3
from tirt.sampling import warps
from tirt.sampling.sampler import Sample

POINTS = 200
WARPS = {"sphere": warps.sample_sphere, "hemisphere": warps.sample_hemisphere, "cosine": warps.sample_cosine}
LONGER_ON_A_GPU = 16  # times the samples; with fewer, launching the kernel would take as long as running it


@ti.func
def cos_squared(direction: vec3) -> Any:
    return direction.z**2


@ti.func
def cos_cubed(direction: vec3) -> Any:
    return direction.z**3


@ti.func
def pdf_cosine(direction: vec3) -> Any:
    return warps.pdf_cosine(direction.z)


def _by_inversion(warp: Callable[..., Any]) -> Any:
    @ti.func
    def direction(numbers: Ref[Numbers], sample: Ref[Sample]) -> vec3:
        return warp(numbers.draw(sample, 0))

    return direction


@ti.func
def _by_rejection(numbers: Ref[Numbers], sample: Ref[Sample]) -> vec3:
    point, _ = by_rejection(numbers, sample, 3, 0)
    return point.normalized()


def consuming(direction: Callable[..., Any], all_three: bool) -> Any:
    """A trial to time, which uses all three coordinates of a direction or only z. Its mean over the sphere is 1."""

    @ti.func
    def trial(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
        d = direction(numbers, sample)
        return d.sum() ** 2 if ti.static(all_three) else 3 * d.z**2

    return trial


DIRECTIONS = {name: _by_inversion(warp) for name, warp in WARPS.items()}
TIMED = {
    ("rejection", "x, y, z"): consuming(_by_rejection, True),
    ("inversion", "x, y, z"): consuming(DIRECTIONS["sphere"], True),
    ("inversion", "z only"): consuming(DIRECTIONS["sphere"], False),
}


def run(lab: Lab) -> Report:
    points = {name: lab.values_of(direction, POINTS, precision="single") for name, direction in DIRECTIONS.items()}
    charts = [
        Chart(f"{POINTS} directions: {name}", "x", "y", [Series("", xyz[:, 0], xyz[:, 1], "points", xyz[:, 2])], "3d")
        for name, xyz in points.items()
    ]
    rows = [{"directions": name, "x": x, "y": y, "z": z} for name, xyz in points.items() for x, y, z in xyz.tolist()]
    return lab.report([_integrals(lab), _timings(lab)], charts, rows)


def _integrals(lab: Lab) -> Findings:
    def row(name: str, f: Any, domain: str, exact: float, mean_square: float, **density: Any) -> Row:
        result = lab.integrate(f, domain, precision="single", **density)
        return {
            "integral": name,
            **judged(exact, result),
            "std": result.std,
            "exact_std": math.sqrt(mean_square - exact**2),
        }

    pi, cosine = math.pi, {"pdf": pdf_cosine, "inverse_cdf": warps.sample_cosine}
    rows = [
        row("cos², sphere", cos_squared, "sphere", 4 * pi / 3, 16 * pi**2 / 5),
        row("cos³, hemisphere", cos_cubed, "hemisphere", pi / 2, 4 * pi**2 / 7),
        row("cos³, cosine pdf", cos_cubed, "hemisphere", pi / 2, pi**2 / 3, **cosine),
    ]
    lesson = "Cosine-weighted directions follow cos³ better: half the deviation, worth four times the samples."
    return Findings("integrals", "Integrals over directions", rows, lesson)


def _timings(lab: Lab) -> Findings:
    samples = lab.samples * (1 if lab.backend == "cpu" else LONGER_ON_A_GPU)
    results = {key: timed(lab.average, trial, samples, precision="single") for key, trial in TIMED.items()}
    baseline = results["rejection", "x, y, z"].seconds
    rows = [
        {
            "method": method,
            "uses": uses,
            **judged(1, result),
            "ms": 1000 * result.seconds,
            "speed_up": baseline / result.seconds,
        }
        for (method, uses), result in results.items()
    ]
    lesson = (
        "The last speed-up is false: when only z is used, the compiler drops the sine, the cosine and the square root. "
        "A fair benchmark uses all that it computes."
    )
    return Findings(
        "timings", f"The time for {samples:,} directions on the sphere, warmed up and synchronised", rows, lesson
    )
