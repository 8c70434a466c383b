"""The curse of dimensionality: at a fixed budget, quadrature has ever fewer points per axis. Monte Carlo is immune."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tirt.base.arrays import Array
from tirt.demos.report import Chart, Findings, Report, Row, Series, against, judged
from tirt.demos.workbench import Lab
from tirt.lab.sampling_plan import largest_grid
from tirt.runtime.prelude import Numeric, ti

DIMENSIONS = (1, 2, 4, 8, 16)
SAMPLERS = {"plain": "independent", "stratified": "stratified", "Sobol": "sobol"}
GAUSS_ORDER = 16  # with more points than this, the rule is repeated over panels


@ti.func
def arches(x: Numeric) -> Any:
    """The product of (π/2)·sin(πxᵢ), whose integral over the unit cube is 1."""
    product = 1.0
    for axis in range(x.n):
        product *= math.pi / 2 * ti.sin(math.pi * x[axis])
    return product


def trapezoid(points: int) -> tuple[Array, Array]:
    """The trapezoid rule's nodes and weights on [0, 1]. With one point it is the midpoint rule."""
    if points == 1:
        return gauss(1)
    weights = np.ones(points) / (points - 1)
    weights[[0, -1]] /= 2
    return np.linspace(0, 1, points), weights


def gauss(points: int) -> tuple[Array, Array]:
    nodes, weights = np.polynomial.legendre.leggauss(min(points, GAUSS_ORDER))
    panels = points // len(nodes)
    return (np.arange(panels)[:, None] + (nodes + 1) / 2).ravel() / panels, np.tile(weights / 2 / panels, panels)


def run(lab: Lab) -> Report:
    table = Findings(
        "errors",
        f"The product of (π/2)·sin(πxᵢ) over the unit cube, with up to {lab.samples:,} points",
        [{"dimensions": dimensions, **row} for dimensions in DIMENSIONS for row in _rows(lab, dimensions)],
        "Quadrature wins in few dimensions and collapses in many, with no standard error to say so. Plain Monte Carlo "
        "keeps its 1/√n; stratified and Sobol points start far ahead of it, and fall back to it.",
    )
    floor = np.finfo(float).eps
    series = [
        Series(method, DIMENSIONS, np.maximum(np.abs(table.column(key, method=method)), floor))
        for method, key in {"trapezoid": "error", "Gauss": "error", **dict.fromkeys(SAMPLERS, "stderr")}.items()
    ]
    return lab.report([table], [Chart("One budget", "dimensions", "error, or standard error", series, "log y")])


def _rows(lab: Lab, dimensions: int) -> Iterator[Row]:
    for name, rule in (("trapezoid", trapezoid), ("Gauss", gauss)):
        # The integrand is separable, so the sum over a grid is the product of the sums along its axes.
        axes = [rule(side) for side in largest_grid(lab.samples, dimensions)]
        estimate = math.prod(float(np.sum(weights * math.pi / 2 * np.sin(math.pi * nodes))) for nodes, weights in axes)
        yield {"method": name, "points": math.prod(len(nodes) for nodes, _ in axes), **against(1, estimate, math.nan)}
    for name, sampler in SAMPLERS.items():
        result = lab.integrate(arches, [(0, 1)] * dimensions, sampler=sampler)
        yield {"method": name, "points": result.samples, **judged(1, result)}
