"""The kernels that run a trial: one keeps each sample's value, the other only sums."""

from typing import Any

from tirt.device.exact_sums import ExactSums
from tirt.device.prelude import Array, Template, ti
from tirt.device.samplers import Sample, pixel_key
from tirt.host import limits

BLOCK = 32  # samples summed in the trial's own precision, before the sum goes on in double
NO_JOB = 2**31 - 1


@ti.data_oriented
class Totals:
    """For each component and replicate, the sum of value - pivot (row 2i) and of its square (row 2i + 1)."""

    def __init__(self) -> None:
        self.pivot = ti.field(ti.f64, limits.MAX_COMPONENTS)
        self.sums = ExactSums(2 * limits.MAX_COMPONENTS, limits.MAX_REPLICATES)
        self.first_bad_job = ti.field(ti.i32, ())
        # Whole numbers, set once an integration: every argument of a kernel slows every launch.
        self.plan = ti.field(ti.i64, 5)


@ti.func
def as_vector(value: Template) -> Any:
    if ti.static(value.is_tensor()):
        return ti.cast(value, float)
    else:
        return ti.Vector([ti.cast(value, float)])


@ti.kernel
def keep_values(trial: Template, numbers: Template, seed: ti.u32, run: ti.i32, first: ti.i32, values: Array) -> ti.i32:
    """Fills a row for each sample. Returns the length of the trial's vector, or 0 if it gives a number."""
    length = 0
    for row in range(values.shape[0]):
        value = trial(numbers, Sample(pixel_key(seed, run), first + row))
        vector = as_vector(value)
        ti.atomic_max(length, ti.static(vector.n * value.is_tensor()))
        for column in range(ti.min(vector.n, values.shape[1])):
            values[row, column] = vector[column]
    return length


@ti.kernel
def sum_values(  # type: ignore[no-untyped-def]
    trial: Template, numbers: Template, components: Template, totals: Template, first_job: ti.i64, jobs: ti.i32
):
    """A job is `job_size` samples of one run; jobs sweep the runs again and again. Each ends with a few atomics."""
    for job in range(jobs):
        seed, samples, replicates, runs, job_size = ti.static([totals.plan[i] for i in range(5)])
        run, first = ti.i32((first_job + job) % runs), ti.i32((first_job + job) // runs * job_size)
        end = ti.i32(ti.min(first + job_size, (samples + runs - 1 - run) // runs))
        key = pixel_key(ti.u32(seed), run)
        pivot = ti.Vector([ti.cast(totals.pivot[i], float) for i in ti.static(range(components))])

        total, total_square = ti.Vector.zero(ti.f64, components), ti.Vector.zero(ti.f64, components)
        while first < end:
            block, block_square = ti.Vector.zero(float, components), ti.Vector.zero(float, components)
            for index in range(first, ti.min(first + BLOCK, end)):
                value = trial(numbers, Sample(key, index))
                offset = as_vector(value) - pivot
                block += offset
                block_square += offset * offset
            total += block
            total_square += block_square
            first += BLOCK

        for row in range(2 * components):
            term = ti.select(row % 2, total_square[row // 2], total[row // 2])
            if not totals.sums.add(row, run % ti.i32(replicates), term):
                ti.atomic_min(totals.first_bad_job[None], job)
