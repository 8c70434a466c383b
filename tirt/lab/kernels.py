"""Kernels that evaluate a trial (a function of one random sample): one keeps each value, the other only sums."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tirt.base import limits
from tirt.lab.numbers import Numbers, sample_at
from tirt.runtime.exact_sums import ExactSums
from tirt.runtime.prelude import DeviceArray, DeviceFunction, Field, Numeric, Ref, ti
from tirt.sampling.sampler import pixel_key

BLOCK = 128  # samples summed in the trial's own precision, before the sum goes on in double
NO_JOB = 2**62
LAUNCH = ("seed", "samples", "replicates", "runs", "job_size", "first_job", "end_job", "next_job", "bad_job")
NEXT_JOB, BAD_JOB = LAUNCH.index("next_job"), LAUNCH.index("bad_job")


@ti.data_oriented
class Totals:
    """For each component and replicate, the sum of value - pivot (row 2i) and of its square (row 2i + 1)."""

    def __init__(self) -> None:
        self.pivot = ti.field(ti.f64, limits.MAX_COMPONENTS)
        self.sums = ExactSums(2 * limits.MAX_COMPONENTS, limits.MAX_REPLICATES)
        self.launch = ti.field(ti.i64, len(LAUNCH))

    def prepare(self, **members: int) -> None:
        self.launch.from_numpy(np.array([members[name] for name in LAUNCH], np.int64))


@ti.func
def as_vector(value: Numeric) -> Any:
    if ti.static(value.is_tensor()):
        return ti.cast(value, float)
    else:
        return ti.Vector([ti.cast(value, float)])


@ti.kernel
def keep_values(
    trial: DeviceFunction, numbers: Ref[Numbers], seed: ti.u32, run: ti.i32, first: ti.i32, values: DeviceArray
) -> ti.i32:
    """Stores each sample's value in a row of `values`. Returns the trial's vector length, or 0 for a scalar."""
    length = 0
    for row in range(values.shape[0]):
        sample = sample_at(pixel_key(seed, run), first + row)
        value = trial(numbers, sample)
        vector = as_vector(value)
        ti.atomic_max(length, ti.static(vector.n * value.is_tensor()))
        for column in range(ti.min(vector.n, values.shape[1])):
            values[row, column] = vector[column]
    return length


def summing_kernel(
    trial: Callable[..., Any], numbers: Any, components: int, totals: Totals, threads: int, dealt: int
) -> Any:
    """Builds the kernel that sums a trial. It has no arguments, as passing any costs more than ten million samples.

    If `dealt` equals `threads`, each thread is assigned its first job. If it is 0, all jobs come from the queue.
    """

    @ti.kernel
    def sum_values():  # type: ignore[no-untyped-def]
        for thread in range(threads):
            seed, samples, replicates, runs, job_size, first_job, end_job = [
                totals.launch[member] for member in ti.static(range(NEXT_JOB))
            ]
            job = first_job + thread
            if ti.static(not dealt):
                job = ti.atomic_add(totals.launch[NEXT_JOB], 1)
            while job < end_job:  # a job is `job_size` samples of one run; jobs sweep the runs again and again
                run, first = ti.i32(ti.raw_mod(job, runs)), ti.i32(ti.raw_div(job, runs) * job_size)
                end = ti.i32(ti.min(first + job_size, ti.raw_div(samples + runs - 1 - run, runs)))
                sums = _sum(trial, numbers, components, totals.pivot, pixel_key(ti.u32(seed), run), first, end)
                for row in range(2 * components):
                    if not totals.sums.add(row, ti.raw_mod(run, ti.i32(replicates)), sums[row >> 1, row & 1]):
                        ti.atomic_min(totals.launch[BAD_JOB], job)
                if first_job + dealt >= end_job:
                    break
                job = ti.atomic_add(totals.launch[NEXT_JOB], 1)

    return sum_values


@ti.func
def _sum(
    trial: DeviceFunction,
    numbers: Ref[Numbers],
    components: Ref[int],
    pivots: Field,
    key: ti.u32,
    first: ti.i32,
    end: ti.i32,
) -> Any:
    """A row for each component: the weighted sum of value - pivot, and of its square."""
    pivot = ti.Vector([ti.cast(pivots[i], float) for i in ti.static(range(components))])
    total, total_square = ti.Vector.zero(ti.f64, components), ti.Vector.zero(ti.f64, components)
    while first < end:
        block, block_square = ti.Vector.zero(float, components), ti.Vector.zero(float, components)
        for index in range(first, ti.min(first + BLOCK, end)):
            sample = sample_at(key, index)
            value = trial(numbers, sample)
            offset = as_vector(value) - pivot
            block += sample.weight * offset
            block_square += sample.weight * offset * offset
        total += block
        total_square += block_square
        first += BLOCK
    return ti.Matrix([[total[i], total_square[i]] for i in ti.static(range(components))])
