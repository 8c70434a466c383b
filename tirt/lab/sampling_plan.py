"""How an integration's samples are divided: into replicates, and those into runs.

A run is to the samplers what a pixel is in a render: up to 2³⁰ samples under a key of their own. Samples within a
stratified or Sobol run depend on each other, but runs do not. So the spread of the replicates gives an honest error.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tirt.base import limits
from tirt.base.values import choice, whole_number

SAMPLERS = ("sobol", "stratified", "independent")  # those that the lab has in any dimension and precision
PRECISIONS: dict[str, Any] = {"double": np.float64, "single": np.float32}
REPLICATES = 32  # the standard error is then itself known to 13%


@dataclass(frozen=True)
class SamplingPlan:
    samples: int
    sampler: str
    precision: str
    seed: int
    replicates: int
    runs: int  # run i belongs to replicate i % replicates, and the first `samples % runs` have one sample more
    strata: tuple[int, ...]  # the number of strata along each axis, for the stratified sampler

    @property
    def dtype(self) -> Any:
        return PRECISIONS[self.precision]

    def samples_by_replicate(self) -> list[int]:
        each, extra = divmod(self.samples, self.replicates)
        return [each + (replicate < extra) for replicate in range(self.replicates)]


def plan_sampling(
    samples: int,
    dimensions: int = 1,
    sampler: str = "independent",
    precision: str = "double",
    seed: int = 0,
    replicates: int = REPLICATES,
) -> SamplingPlan:
    samples = whole_number("samples", samples, 1, limits.MAX_SAMPLES)
    sampler, precision = choice("sampler", sampler, SAMPLERS), choice("precision", precision, list(PRECISIONS))
    seed = whole_number("seed", seed, 0, limits.MAX_SEED)
    replicates = min(samples, whole_number("replicates", replicates, 1, limits.MAX_REPLICATES))
    runs = replicates * math.ceil(samples / (replicates * limits.MAX_SPP))
    strata: tuple[int, ...] = ()
    if sampler == "stratified":
        strata = largest_grid(samples // runs, dimensions)
        samples = runs * math.prod(strata)
    return SamplingPlan(samples, sampler, precision, seed, replicates, runs, strata)


def largest_grid(cells: int, dimensions: int) -> tuple[int, ...]:
    """The sides of the grid with the most cells, up to `cells`, among those whose sides differ by at most one."""
    side = round(cells ** (1 / dimensions))
    sides = [side - (side**dimensions > cells)] * dimensions
    for axis in range(dimensions):
        sides[axis] += math.prod(sides) // sides[axis] * (sides[axis] + 1) <= cells
    return tuple(sides)
