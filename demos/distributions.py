"""Discrete and continuous distributions, each sampled by inverting its CDF and tested by χ²."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import tirt
from tirt.base.statistics import chi_squared
from tirt.demos.report import Chart, Findings, Report, Row, Series, judged
from tirt.demos.workbench import Lab
from tirt.lab.estimate import Estimate
from tirt.lab.numbers import Numbers
from tirt.runtime.prelude import Ref, ti
from tirt.sampling import warps
from tirt.sampling.sampler import Sample
from tirt.world.device_scene import upload_world
from tirt.world.packing import pack

CHANCES = (0.1, 0.2, 0.7)
LAMPS = {"small, dim": (1, 1), "small, bright": (1, 6), "large, dim": (3, 1), "large, bright": (2, 5)}  # area, radiance
RED, BLUE = 3, 2
BINS = 10


@ti.func
def one_hot(outcome: ti.i32, outcomes: Ref[int]) -> Any:
    """A vector whose mean is the histogram."""
    return ti.Vector([ti.i32(outcome == each) for each in ti.static(range(outcomes))])


def histogram(shares: Estimate, labels: Sequence[str], exact: ArrayLike, key: str) -> tuple[list[Row], Row]:
    """A row for each outcome of `one_hot`, and a row for their χ²."""
    chances = np.asarray(exact).tolist()
    rows = [{key: label, **judged(chances[row], shares[row])} for row, label in enumerate(labels)]
    counts = np.round(shares.estimate[: len(labels)] * shares.samples)
    return rows, dict(
        zip(("chi_squared", "freedom", "p"), chi_squared(counts, np.asarray(exact) * shares.samples), strict=True)
    )


@ti.func
def die(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
    return one_hot(6 * numbers.draw(sample, 0).x, 6)


@ti.func
def by_cdf(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
    cdf = ti.Vector(ti.static(np.cumsum(CHANCES).tolist()))
    return one_hot(warps.pick(cdf, cdf.n, numbers.draw(sample, 0).x), cdf.n)


@ti.func
def urn(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
    """The second draw's chances depend on the first, whose ball is not put back."""
    u = numbers.draw(sample, 0)
    first_is_blue = ti.i32(u.x * (RED + BLUE) < BLUE)
    second_is_blue = ti.i32(u.y * (RED + BLUE - 1) < BLUE - first_is_blue)
    return one_hot(2 * first_is_blue + second_is_blue, 4)


@ti.func
def ramp(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
    """The density (2 - x) / 2 has the CDF 1 - (1 - x/2)²."""
    x = 2 - 2 * ti.sqrt(1 - numbers.draw(sample, 0).x)
    return one_hot(x / 2 * BINS, BINS)


def _lamps_by_power() -> Any:
    """The renderer's own choice of lamp, in a scene of nothing else."""
    scene = tirt.Scene(tirt.Camera((0, 0, 1), (0, 0, 0), 40))
    for row, (name, (area, radiance)) in enumerate(LAMPS.items()):
        scene.materials[name] = tirt.Light(radiance)
        scene.quads.append(tirt.Quad((0, 2 * row, 0), (area, 0, 0), (0, 1, 0), name))
    world = upload_world(pack(tirt.load_scene(scene), 1, 1))

    @ti.func
    def lamp(numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
        return one_hot(
            warps.pick(world.light_cdf, world.light_cdf.count, numbers.draw(sample, 0).x), ti.static(len(LAMPS))
        )

    return lamp


def run(lab: Lab) -> Report:
    edges, power = np.linspace(0, 2, BINS + 1), np.prod(list(LAMPS.values()), axis=1)
    pairs = np.array([RED * (RED - 1), RED * BLUE, BLUE * RED, BLUE * (BLUE - 1)])
    experiments: list[tuple[str, str, Any, Sequence[str], ArrayLike, str]] = [
        ("die", "A die", die, "123456", np.full(6, 1 / 6), "Scaling a uniform number and rounding down is enough."),
        ("cdf", "Picking by CDF", by_cdf, "ABC", CHANCES, "The pick is the first outcome whose CDF exceeds u."),
        (
            "lamps",
            "Lamps by power",
            _lamps_by_power(),
            list(LAMPS),
            power / power.sum(),
            "The renderer picks a lamp in proportion to area × radiance.",
        ),
        (
            "urn",
            f"Two draws from {RED} red and {BLUE} blue balls",
            urn,
            ["red, red", "red, blue", "blue, red", "blue, blue"],
            pairs / pairs.sum(),
            "P(a, b) = P(a) · P(b | a). Independent draws would give blue, blue 0.16.",
        ),
        (
            "ramp",
            "The density (2 − x) / 2 on [0, 2], by bin",
            ramp,
            [f"{middle:.1f}" for middle in (edges[1:] + edges[:-1]) / 2],
            np.diff(edges - edges**2 / 4),
            "Its inverse CDF, 2 − 2·√(1 − u), turns uniform numbers into this slope.",
        ),
    ]
    tables, fits, charts = [], [], []
    for name, title, trial, labels, exact, lesson in experiments:
        rows, fit = histogram(lab.average(trial, precision="single"), labels, exact, "outcome")
        shares = [row["estimate"] for row in rows]
        for row, cdf, exact_cdf in zip(rows, np.cumsum(shares).tolist(), np.cumsum(exact).tolist(), strict=True):
            row.update(cdf=cdf, exact_cdf=exact_cdf)
        tables.append(Findings(name, title, rows, lesson))
        fits.append({"distribution": name, **fit})
        charts.append(_chart(tables[-1], fit["p"]))
    lesson = "χ² is near its degrees of freedom, and p is anywhere from 0 to 1. A wrong sampler would drive p to 0."
    return lab.report([*tables, Findings("fit", "χ² of each histogram", fits, lesson)], charts)


def _chart(table: Findings, p: float) -> Chart:
    outcomes = table.column("outcome")
    series = [
        Series("measured", outcomes, table.column("estimate"), "bars"),
        Series("exact", outcomes, table.column("exact"), "marks"),
        Series("measured CDF", outcomes, table.column("cdf")),
        Series("exact CDF", outcomes, table.column("exact_cdf"), "guide"),
    ]
    return Chart(f"{table.title} (p = {p:.2f})", "", "probability", series)
