"""What variance says about an estimator, and when it misleads."""

import math
from typing import Any

import numpy as np

from tirt.demos.integrate import square
from tirt.demos.report import Chart, Findings, Report, Series, errors_against, judged
from tirt.demos.workbench import Lab
from tirt.runtime.prelude import Numeric, ti

FEW = 5  # the size of the small samples, each of which is one point of a cube with that many dimensions
CUBE = [(0, 1)] * FEW
RARE_CHANCE, RARE_VALUE = 1e-4, 1e6
RARE_RUNS = 256


@ti.func
def sample_variances(x: Numeric) -> Any:
    squares = ((x - x.sum() / FEW) ** 2).sum()
    return ti.Vector([squares / FEW, squares / (FEW - 1)])


@ti.func
def guesses_at_the_top(x: Numeric) -> Any:
    """Two estimators of the upper end of a uniform distribution, which is 1, followed by their squared errors."""
    twice_the_mean, largest = 2 * x.sum() / FEW, x.max()
    return ti.Vector([twice_the_mean, largest, (twice_the_mean - 1) ** 2, (largest - 1) ** 2])


@ti.func
def nearly_always_one(u: Numeric) -> Any:
    return RARE_VALUE if u < RARE_CHANCE else 1.0


def run(lab: Lab) -> Report:
    falling, bessel, bias, rare = _falling(lab), _bessel(lab), _bias(lab), _rare(lab)
    estimators = bias.column("estimator")
    parts = [
        Series("bias²", estimators, np.add(bias.column("variance"), bias.column("bias_squared")), "bars"),
        Series("variance", estimators, bias.column("variance"), "bars"),
        Series("measured MSE", estimators, bias.column("mse"), "marks"),
    ]
    claimed = [
        Series("its own standard error", rare.column("samples"), rare.column("stderr")),
        Series("the true one", rare.column("samples"), rare.column("true_stderr"), "guide"),
    ]
    charts = [
        Chart("x² on [0, 2]", "samples", "error", errors_against(falling, "samples"), "log"),
        Chart("MSE = variance + bias²", "", "squared error", parts),
        Chart("A rare large value", "samples", "standard error", claimed, "log"),
    ]
    return lab.report([falling, bessel, bias, rare], charts)


def _falling(lab: Lab) -> Findings:
    results = [
        lab.integrate(square, (0, 2), count) for count in sorted({max(lab.samples // 4**k, 16) for k in range(11)})
    ]
    rows = [{"samples": result.samples, **judged(8 / 3, result), "std": result.std} for result in results]
    lesson = "One sample's deviation settles at 2.385 and stays there. The error of the mean is that over √n."
    return Findings("error", "Error against n, for x² on [0, 2]", rows, lesson)


def _bessel(lab: Lab) -> Findings:
    result = lab.integrate(sample_variances, CUBE)
    rows = [{"divided_by": name, **judged(1 / 12, result[row])} for row, name in enumerate(("n", "n − 1"))]
    lesson = f"Points lie closer to their own mean than to the true one, so dividing by n gives only {FEW - 1}/{FEW}."
    return Findings("bessel", f"The mean sample variance of n = {FEW} uniform numbers", rows, lesson)


def _bias(lab: Lab) -> Findings:
    result, rows = lab.integrate(guesses_at_the_top, CUBE), []
    for row, name in enumerate(("2 × mean", "largest")):
        guess = result[row]
        parts = {"variance": guess.std**2, "bias_squared": (guess.estimate - 1) ** 2, "mse": result[row + 2].estimate}
        rows.append({"estimator": name, **judged(1, guess), **parts})
    lesson = "The largest is always too low, yet it wins: MSE = variance + bias², and its variance is far smaller."
    return Findings("bias", f"Guessing the top of a uniform range from {FEW} numbers", rows, lesson)


def _rare(lab: Lab) -> Findings:
    exact = 1 + RARE_CHANCE * (RARE_VALUE - 1)
    true_std, rows = (RARE_VALUE - 1) * math.sqrt(RARE_CHANCE * (1 - RARE_CHANCE)), []
    for count in (10**power for power in range(2, 7) if power <= 3 or 10**power * 16 <= lab.samples):
        one_run = lab.integrate(nearly_always_one, (0, 1), count)
        runs = lab.integrate(nearly_always_one, (0, 1), count * RARE_RUNS, replicates=RARE_RUNS).replicates
        truth = {"true_stderr": true_std / math.sqrt(count), "runs_fooled": float(np.mean(runs == 1))}
        rows.append({"samples": count, **judged(exact, one_run), **truth})
    lesson = (
        "A short run that sees only ones reports no variance, and is wrong a hundredfold. The last column is the "
        f"share of {RARE_RUNS} runs so fooled. Fireflies do this to a pixel."
    )
    return Findings("rare", f"1 with probability {1 - RARE_CHANCE:.2%}, and else {RARE_VALUE:,.0f}", rows, lesson)
