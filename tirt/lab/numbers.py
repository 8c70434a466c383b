"""The renderer's samplers, giving numbers in the open interval (0, 1) with every bit that the precision has."""

from typing import Any

import numpy as np

from tirt.base import limits
from tirt.lab.sampling_plan import PRECISIONS, SamplingPlan
from tirt.rendering.methods import on_device
from tirt.runtime import backend
from tirt.runtime.bits import to_unit_interval
from tirt.runtime.prelude import Field, Numeric, Ref, ti
from tirt.sampling import Independent, Sobol
from tirt.sampling.sampler import Sample, random_words

LOW_BITS = 2**30  # dimension + this holds a double's low bits
BENDS = 2**29  # and axis + this the axis's bend
MOST_BEND = 0.25  # of all axes together


@ti.func
def sample_at(key: ti.u32, index: ti.i32) -> Any:
    """A sampler's address, and the weight with which a trial's value counts there."""
    return ti.Struct(key=key, index=index, weight=1.0)


@ti.data_oriented
class Numbers:
    """A trial's source of numbers. A `float` in its functions, and in the trial's, has its precision."""

    def __init__(self, sampler: str, precision: str) -> None:
        self.independent = on_device(Independent())
        self.source = on_device(Sobol(digits=32)) if sampler == "sobol" else self.independent
        self.strata = ti.field(ti.i32, limits.MAX_DIMENSIONS) if sampler == "stratified" else None
        self.stratified, self.double = sampler == "stratified", precision == "double"
        self.has_cells = sampler != "independent"
        self.below_one = 1 - float(np.finfo(PRECISIONS[precision]).epsneg)

    @ti.func
    def draw(self, sample: Ref[Sample], dimension: ti.i32) -> Any:
        """A pair of numbers. The random bits become the digits of a float in [1, 2), and half a step centres it."""
        words = self.source.words(sample, dimension)
        from_one = ti.Vector([0.0, 0.0])
        if ti.static(self.double):
            low_words = self.independent.words(sample, dimension + LOW_BITS)
            digits = (ti.cast(words, ti.u64) << ti.u64(20)) | (low_words >> ti.u32(12)) | ti.u64(0x3FF << 52)
            from_one = ti.Vector([ti.bit_cast(digits.x, ti.f64), ti.bit_cast(digits.y, ti.f64)])
        else:
            digits = (words >> ti.u32(9)) | 0x3F800000
            from_one = ti.Vector([ti.bit_cast(digits.x, ti.f32), ti.bit_cast(digits.y, ti.f32)])
        return from_one - self.below_one

    @ti.func
    def point(self, sample: Ref[Sample], dimensions: Ref[int], first_pair: ti.i32 = 0) -> Any:
        """A point of the unit cube."""
        u = ti.Vector.zero(float, dimensions)
        for pair in range((dimensions + 1) // 2):
            drawn = self.draw(sample, first_pair + pair)
            u[ti.min(2 * pair + 1, dimensions - 1)], u[2 * pair] = drawn.y, drawn.x
        if ti.static(self.stratified):
            u = ti.min(_into_cell(u, sample, self.strata), self.below_one)
        return u

    @ti.func
    def bent_point(self, sample: Ref[Sample], dimensions: Ref[int]) -> Any:
        """As `point`, but each run bends its cells a little differently, and the sample's weight makes up for that.

        With the same cells, a step near a cell's edge gives every run the same error, which their spread cannot show.
        """
        u = self.point(sample, dimensions)
        if ti.static(self.has_cells):
            for axis in range(dimensions):
                bend = (2 * to_unit_interval(random_words(sample.key, BENDS + axis).x) - 1) * (MOST_BEND / dimensions)
                sample.weight *= 1 + bend * (1 - 2 * u[axis])  # the derivative of the next line
                u[axis] += bend * u[axis] * (1 - u[axis])
        return u


_numbers = backend.once_per_runtime(Numbers)


def numbers_for(plan: SamplingPlan) -> Numbers:
    numbers = _numbers(plan.sampler, plan.precision)
    if numbers.strata:
        numbers.strata.from_numpy(np.resize(np.array(plan.strata, np.int32), limits.MAX_DIMENSIONS))
    return numbers


@ti.func
def _into_cell(u: Numeric, sample: Ref[Sample], strata: Field) -> Any:
    """Moves a point of the unit cube into the sample's own cell of a grid with `strata[axis]` cells a side.

    Cells are walked along diagonals from a random start, so that the first few samples are spread out too.
    """
    point, rest, cell = u, ti.u32(sample.index), ti.u32(0)
    for axis in range(u.n):
        cells, start = ti.u32(strata[axis]), random_words(sample.key, axis).x >> 2  # raw_mod is signed, even of u32
        cell = ti.raw_mod(start + rest + cell, cells)
        rest = ti.raw_div(rest, cells)
        point[axis] = (cell + u[axis]) / cells
    return point
