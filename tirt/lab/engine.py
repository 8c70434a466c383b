"""Averages a trial, launch by launch."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from tirt.base import limits
from tirt.base.arrays import Array
from tirt.base.errors import InputError
from tirt.lab.estimate import Estimate, from_sums
from tirt.lab.kernels import BAD_JOB, NO_JOB, Totals, keep_values, summing_kernel
from tirt.lab.numbers import numbers_for
from tirt.lab.sampling_plan import SamplingPlan
from tirt.runtime import backend, pacing
from tirt.runtime.devices import LAB_NEEDS
from tirt.runtime.exact_sums import UNIT

type Trial = Callable[..., Any]

PILOT_SAMPLES = 64
LAUNCH_SECONDS = 0.1  # Ctrl-C waits for a launch
LARGEST_LAUNCH = 2**28  # in jobs
LARGEST_FIRST_LAUNCH = 64  # times the usual one, for a kernel that has been timed


@dataclass(frozen=True)
class JobSizes:
    dealt_jobs: int  # one to each thread. On a CPU the first core would get them all
    fewest_jobs: int
    largest_job: int  # in samples
    first_launch: int  # in samples


GPU = JobSizes(dealt_jobs=2**18, fewest_jobs=2**17, largest_job=512, first_launch=2**26)
CPU = JobSizes(dealt_jobs=0, fewest_jobs=2**12, largest_job=1024, first_launch=2**12)

_totals = backend.once_per_runtime(Totals)
_summing_kernel = backend.once_per_runtime(summing_kernel)


@backend.once_per_runtime
def _first_launch(kernel: object, samples: int) -> SimpleNamespace:
    """Cautious until this kernel has been timed."""
    return SimpleNamespace(samples=samples)


class NotFinite(InputError):
    """A trial gave NaN or infinity in this sample."""

    def __init__(self, run: int, index: int) -> None:
        super().__init__("trial", f"is not finite in sample {index} of run {run}")
        self.run, self.index = run, index


def values_of(trial: Trial, plan: SamplingPlan, count: int, run: int = 0, first: int = 0) -> Array:
    """The trial's value in each of `count` samples of one run."""
    values = np.empty((count, limits.MAX_DIMENSIONS))
    with backend.running(beyond_shaders=LAB_NEEDS, double=plan.precision == "double"):
        length = keep_values(trial, numbers_for(plan), plan.seed, run, first, values)
    return values[:, :length] if length else values[:, 0]


def average(trial: Trial, plan: SamplingPlan, scale: float = 1, coarseness: float = 1) -> Estimate:
    """`scale` times the mean of a trial, whose argument has `coarseness` times the rounding of a uniform number."""
    with backend.running(beyond_shaders=LAB_NEEDS, double=plan.precision == "double"):
        pilot = values_of(trial, plan, min(PILOT_SAMPLES, plan.samples // plan.runs))
        pivot = _pivot(pilot.reshape(len(pilot), -1), plan.dtype)
        sums, seconds = _sums(trial, plan, pivot)
        estimate = from_sums(plan, sums, pivot, scale, coarseness, seconds, str(backend.name()))
    return estimate if pilot.ndim > 1 else estimate[0]


def _pivot(pilot: Array, dtype: type) -> Array:
    """What to subtract from each value, so that a variance that is small beside the mean does not cancel away."""
    if pilot.shape[1] > limits.MAX_COMPONENTS:
        raise InputError("integrand", f"returns a vector longer than the limit of {limits.MAX_COMPONENTS}")
    pivot = np.zeros(pilot.shape[1])
    if np.isfinite(pilot).all():
        middle = np.sort(pilot, axis=0)[len(pilot) // 2]
        pivot = np.where(np.ptp(pilot / 2, axis=0) < np.abs(middle) / 2, middle, 0)
    return pivot.astype(dtype).astype(float)


def _sums(trial: Trial, plan: SamplingPlan, pivot: Array) -> tuple[Array, float]:
    """The sums that `Totals` describes, and the seconds that they took."""
    tuning, totals, components = CPU if backend.name() == "cpu" else GPU, _totals(), len(pivot)
    numbers, run_length = numbers_for(plan), math.ceil(plan.samples / plan.runs)
    # Jobs depend only on the plan and the backend, so where the clock cuts the launches changes no digit.
    job_size = min(max(1, plan.samples // tuning.fewest_jobs), tuning.largest_job)
    jobs = plan.runs * math.ceil(run_length / job_size)
    shape = {name: getattr(plan, name) for name in ("seed", "samples", "replicates", "runs")} | {"job_size": job_size}
    threads = tuning.dealt_jobs or backend.CPU_LOOP_CHUNK * backend.cpu_threads()
    sum_values = _summing_kernel(trial, numbers, components, totals, threads, tuning.dealt_jobs)
    totals.pivot.from_numpy(np.resize(pivot, limits.MAX_COMPONENTS))

    def launch(first_job: int, count: int) -> tuple[Array, float]:
        next_job = first_job + tuning.dealt_jobs
        totals.prepare(**shape, first_job=first_job, end_job=first_job + count, next_job=next_job, bad_job=NO_JOB)
        started = time.perf_counter()
        sum_values()
        backend.wait()
        seconds = time.perf_counter() - started
        if (bad := totals.launch[BAD_JOB]) != NO_JOB:
            piece, run = divmod(bad, plan.runs)
            _refuse(trial, plan, run, piece * job_size, min(job_size, run_length - piece * job_size))
        return totals.sums.take(2 * components, plan.replicates), seconds

    launch(0, 1)  # off the clock: compiles, and clears what an interrupted integration left
    sums, seconds, done = np.zeros((2 * components, plan.replicates), object), 0.0, 0
    first_launch = _first_launch(sum_values, tuning.first_launch)
    affordable = first_launch.samples // job_size
    while done < jobs:
        count = min(max(affordable, 1), LARGEST_LAUNCH, jobs - done)
        more, took = launch(done, count)
        sums, seconds, done = sums + more, seconds + took, done + count
        affordable = pacing.next_size(count, took, LAUNCH_SECONDS, affordable)
    first_launch.samples = min(affordable * job_size, LARGEST_FIRST_LAUNCH * tuning.first_launch)
    return sums * UNIT, seconds


def _refuse(trial: Trial, plan: SamplingPlan, run: int, first: int, count: int) -> NoReturn:
    values = values_of(trial, plan, count, run, first).reshape(count, -1)
    if (bad := ~np.isfinite(values).all(axis=1)).any():
        raise NotFinite(run, first + int(bad.argmax()))
    cause = f"reaches {np.abs(values).max():.3g}, whose square overflows {plan.precision} precision; scale it down"
    raise InputError("integrand", cause)
