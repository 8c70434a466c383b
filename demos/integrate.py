"""Integrals in one dimension, and what the choice of pdf does to them."""

import math
from typing import Any

import numpy as np
from scipy.special import spence

from tirt.demos.report import Chart, Findings, Report, Series, judged
from tirt.demos.workbench import Lab
from tirt.runtime.prelude import Numeric, ti


@ti.func
def square(x: Numeric) -> Any:
    return x * x


@ti.func
def sin_to_the_fifth(x: Numeric) -> Any:
    return ti.sin(x) ** 5


@ti.func
def log_sin(x: Numeric) -> Any:
    return ti.log(ti.sin(x))


@ti.func
def cos_over_length(x: Numeric) -> Any:
    return ti.cos(x) / math.pi


def power_law(power: int, start: float) -> dict[str, Any]:
    """The pdf proportional to x^power on [start, 2], and its inverse CDF."""
    below, total = start ** (power + 1), 2 ** (power + 1) - start ** (power + 1)

    @ti.func
    def pdf(x: Numeric) -> Any:
        return ti.select(x >= start, (power + 1) * x**power / total, 0.0)

    @ti.func
    def inverse_cdf(u: Numeric) -> Any:
        return (below + total * u) ** (1 / (power + 1))

    return {"pdf": pdf, "inverse_cdf": inverse_cdf}


COS_2 = math.cos(2)
CLAUSEN_4 = float(spence(1 - np.exp(4j)).imag)
INTEGRALS = {
    "x² on [0, 2]": (square, 2, 8 / 3),
    "sin⁵x on [0, 2]": (sin_to_the_fifth, 2, 8 / 15 - COS_2 + 2 / 3 * COS_2**3 - COS_2**5 / 5),
    "ln sin x on [0, 2]": (log_sin, 2, -2 * math.log(2) - CLAUSEN_4 / 2),
    "mean of cos on [0, π]": (cos_over_length, math.pi, 0.0),
}
PDFS = {"uniform, 1/2": (0, 0), "linear, x/2": (1, 0), "exact, 3x²/8": (2, 0), "1 on [1, 2], else 0": (0, 1)}


def run(lab: Lab) -> Report:
    integrals = Findings(
        "integrals",
        "Uniform samples",
        [
            {"integral": name, **judged(exact, lab.integrate(f, (0, end)))}
            for name, (f, end, exact) in INTEGRALS.items()
        ],
        "One estimator does them all, even ln sin x, which is infinite at 0 and has no elementary antiderivative.",
    )
    results = {name: lab.integrate(square, (0, 2), **power_law(*shape)) for name, shape in PDFS.items()}
    *sound, holed = ({"pdf": name, **judged(8 / 3, result), "std": result.std} for name, result in results.items())
    importance = Findings(
        "importance",
        "x² on [0, 2] under three pdfs",
        sound,
        "The closer the pdf follows the integrand, the smaller the deviation. The exact pdf, whose inverse CDF is "
        "2·u^(1/3), leaves only rounding; but to write it down you must know the answer.",
    )
    hole = Findings(
        "hole",
        "A pdf that is zero on part of the integrand",
        [holed],
        "The 1/3 that lies in [0, 1] is never seen. The estimate is wrong, not noisy: more samples do not help, and "
        "the standard error gives no warning.",
    )
    return lab.report([integrals, importance, hole], _charts(results))


def _charts(results: dict[str, Any]) -> list[Chart]:
    x = np.linspace(0, 2, 400)
    pdfs = [
        Series(name, x, (x >= start) * (power + 1) * x**power / (2 ** (power + 1) - start ** (power + 1)), "curve")
        for name, (power, start) in PDFS.items()
    ]
    parts = [Series("", np.arange(1, len(result.replicates) + 1), result.replicates) for result in results.values()]
    exact = Series("8/3", [1, len(results["linear, x/2"].replicates)], [8 / 3] * 2, "guide")
    return [
        Chart("Four pdfs for x²", "x", "density", pdfs),
        Chart("Independent estimates under each", "replicate", "estimate", [*parts, exact]),
    ]
