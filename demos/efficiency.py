"""Five estimators of the integral of eˣ on [0, 1]. What counts is variance × time, not variance."""

import math
from typing import Any

from tirt.demos.report import Chart, Findings, Report, Series, judged
from tirt.demos.workbench import Lab, timed
from tirt.runtime.prelude import Numeric, ti

BISECTIONS = 50
WAVE = 0.3
WAVE_AREA = 1 + WAVE * (1 - math.cos(1))


@ti.func
def exponential(x: Numeric) -> Any:
    return ti.exp(x)


@ti.func
def antithetic(x: Numeric) -> Any:
    return (ti.exp(x) + ti.exp(1 - x)) / 2


@ti.func
def control_variate(x: Numeric) -> Any:
    """eˣ minus the control variate x - 1/2, whose integral is zero."""
    return ti.exp(x) - (x - 0.5)


@ti.func
def linear_pdf(x: Numeric) -> Any:
    return (1 + x) / 1.5


@ti.func
def linear_inverse(u: Numeric) -> Any:
    return ti.sqrt(1 + 3 * u) - 1


@ti.func
def wavy_pdf(x: Numeric) -> Any:
    return (1 + WAVE * ti.sin(x)) / WAVE_AREA


@ti.func
def wavy_inverse(u: Numeric) -> Any:
    """Inverts the CDF of `wavy_pdf` by bisection, as it has no inverse in closed form."""
    x, step = 0.5, 0.25
    for _ in range(BISECTIONS):
        x += ti.select((x + WAVE * (1 - ti.cos(x))) / WAVE_AREA < u, step, -step)
        step /= 2
    return x


ESTIMATORS: dict[str, tuple[Any, dict[str, Any]]] = {
    "uniform": (exponential, {}),
    "antithetic": (antithetic, {}),
    "control variate": (control_variate, {}),
    "linear pdf": (exponential, {"pdf": linear_pdf, "inverse_cdf": linear_inverse}),
    "bisected pdf": (exponential, {"pdf": wavy_pdf, "inverse_cdf": wavy_inverse}),
}


def run(lab: Lab) -> Report:
    results = {name: timed(lab.integrate, f, (0, 1), **density) for name, (f, density) in ESTIMATORS.items()}
    rows = [
        {
            "estimator": name,
            **judged(math.e - 1, result),
            "variance": result.std**2,
            "ms": 1000 * result.seconds,
            "efficiency": result.efficiency,
        }
        for name, result in sorted(results.items(), key=lambda entry: -entry[1].efficiency)
    ]
    uniform, bisected = results["uniform"], results["bisected pdf"]
    verdict = "loses" if bisected.efficiency < uniform.efficiency else "wins here, where start-up hides its cost"
    lesson = (
        "Efficiency is 1 / (variance of the estimate × time). "
        f"The bisected pdf has {(bisected.std / uniform.std) ** 2:.2f} of uniform's variance "
        f"and takes {bisected.seconds / uniform.seconds:.1f} times as long, so it {verdict}."
    )
    table = Findings("ranking", "eˣ on [0, 1], the most efficient first", rows, lesson)
    marks = [Series(row["estimator"], [row["ms"]], [row["variance"]]) for row in rows]
    times = [min(table.column("ms")) / 2, max(table.column("ms")) * 2]
    level = Series(
        "as efficient as uniform", times, [uniform.std**2 * 1000 * uniform.seconds / ms for ms in times], "guide"
    )
    return lab.report(
        [table], [Chart("Lower left is better", "time, ms", "variance of a sample", [*marks, level], "log")]
    )
