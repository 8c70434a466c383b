"""Cuts a render into jobs, and the jobs into launches short enough for Ctrl-C and a desktop's watchdog.

Jobs depend only on the scene, the options and the backend, which keeps pixels reproducible. Launches follow the
clock, and where they are cut changes no pixel.
"""

import math
from dataclasses import dataclass

from tirt.base import machine
from tirt.rendering.options import Options
from tirt.rendering.records import Position
from tirt.rendering.spread import SMALL_BATCHES_PER_DOUBLING
from tirt.runtime import backend, pacing
from tirt.sampling.stratified import stride_for

SHADING_COST = 8  # costs are counted in shape tests
MOST_JOBS_PER_PIXEL = 1024  # where possible, because one thread adds them up
MOST_SWEEPS = 2**14  # in a launch, for the same reason
FEWEST_JOBS_PER_PIXEL = 4  # from 16 spp, because errors come from the spread between jobs
GPU_THREADS = 2**19


@dataclass(frozen=True)
class Tuning:
    largest_job: int  # in samples; a long job leaves threads idle at the end of a launch
    costliest_job: int
    fewest_jobs: int  # in a render
    smallest_claim: int  # in samples; with fewer, threads would fight over the queue's counter
    first_launch_cost: int  # if every path were as long as it may be; on CUDA, for each of the GPU's processors
    costliest_launch: int  # or after rows of sky, one launch could take on all the costly rows
    launch_seconds: float
    smallest_launch: int  # in jobs; with fewer, threads idle and the launch ends no sooner
    largest_launch: int


GPU = Tuning(
    largest_job=64,
    costliest_job=2**20,
    fewest_jobs=2**21,
    smallest_claim=4,
    first_launch_cost=2**31,
    costliest_launch=2**41,
    launch_seconds=0.1,
    smallest_launch=2**16,
    largest_launch=10 * 2**20,
)
SHADERS = Tuning(  # safe for a laptop's GPU, and for lavapipe, which gives a thread 65,535 turns of all its loops
    largest_job=16,
    costliest_job=2**14,
    fewest_jobs=2**19,
    smallest_claim=1,
    first_launch_cost=2**30,
    costliest_launch=2**36,
    launch_seconds=0.1,
    smallest_launch=2**12,
    largest_launch=2**20,
)
CPU = Tuning(
    largest_job=8,
    costliest_job=2**20,
    fewest_jobs=1,
    smallest_claim=256,
    first_launch_cost=2**26,
    costliest_launch=2**32,
    launch_seconds=0.03,  # a launch is a few rows, and the next rows may cost thirty times as much
    smallest_launch=16,
    largest_launch=2**18,
)


def power_of_two_within(number: int) -> int:
    return 1 << max(number.bit_length() - 1, 0)


def fixed_members(options: Options) -> dict[str, int]:
    """The members that every `Launch` of a render shares."""
    names = ("width", "pixels", "strata", "max_depth", "seed")
    return {name: getattr(options, name) for name in names} | {"stride": stride_for(options.strata)}


class Schedule:
    def __init__(self, options: Options, tests_per_bounce: int, position: Position) -> None:
        self.options, self.position = options, position
        self.tuning = tuning = {"cpu": CPU, "cuda": GPU}.get(str(backend.name()), SHADERS)
        costliest_sample = (tests_per_bounce + SHADING_COST) * options.max_depth
        wanted = max(options.pixels * options.spp // tuning.fewest_jobs, options.spp // MOST_JOBS_PER_PIXEL)
        for_errors = options.spp // min(max(math.isqrt(options.spp), 2), FEWEST_JOBS_PER_PIXEL)
        size = power_of_two_within(min(wanted, tuning.largest_job, tuning.costliest_job // costliest_sample))
        self._largest_job = min(size, power_of_two_within(for_errors))
        self._claim = max(size, tuning.smallest_claim)  # so that jobs cut short for errors add no claims
        processors = machine.cuda_processors() if tuning is GPU else 1
        self._affordable = processors * tuning.first_launch_cost // costliest_sample  # in samples
        self._most = tuning.costliest_launch // costliest_sample

    def next_launch(self, goal: int, most_samples: int | None = None) -> dict[str, int]:
        """The members of a `Launch` on the way to `goal` samples a pixel."""
        options, tuning, position = self.options, self.tuning, self.position
        job_size, end = self._next_sweeps(goal)
        jobs_left = options.pixels * math.ceil((end - position.spp) / job_size) - position.pixels_ahead
        affordable = min(
            min(self._affordable, most_samples or self._most, self._most) // job_size, tuning.largest_launch
        )
        jobs = min(max(affordable, tuning.smallest_launch), jobs_left, MOST_SWEEPS * options.pixels)
        threads = claims_wanted = min(jobs, GPU_THREADS) if tuning is GPU else jobs
        if tuning is CPU:
            threads, claims_wanted = backend.CPU_LOOP_CHUNK * backend.cpu_threads(), 64 * backend.cpu_threads()
        return {
            "jobs": jobs,
            "job_size": job_size,
            "first_pixel": position.pixels_ahead,
            "first_sample": position.spp,
            "threads": threads,
            "jobs_per_claim": min(max(self._claim // job_size, 1), math.ceil(jobs / claims_wanted)),
            "end_sample": end,
            **fixed_members(options),
        }

    def _next_sweeps(self, goal: int) -> tuple[int, int]:
        """A size of job, and the sample up to which it serves. Jobs must end where the film's batches do."""
        options, first = self.options, self.position.spp
        size, end = self._largest_job, goal
        if options.time is not None or options.target_error:  # it may stop anywhere, so jobs grow with it
            size = min(size, max(power_of_two_within(first) // SMALL_BATCHES_PER_DOUBLING, 1))
            if size < self._largest_job:
                end = min(end, 2 * SMALL_BATCHES_PER_DOUBLING * size)
        if options.strata > 1:
            large_batch_ends = (options.strata**2 * 2**doublings // 2 for doublings in range(32))
            end = min([end, *(sample for sample in large_batch_ends if sample > first and sample % size)])
        if first % size:
            end = min(end, first + -first % size)
        if self.position.pixels_ahead and self.position.spp_ahead != min(first + size, end):  # begun with other jobs
            return self.position.spp_ahead - first, self.position.spp_ahead
        return size, end

    def record(self, launch: dict[str, int], seconds: float) -> None:
        sweeps, ahead = divmod(launch["first_pixel"] + launch["jobs"], launch["pixels"])
        spp = min(launch["first_sample"] + sweeps * launch["job_size"], launch["end_sample"])
        self.position = Position(spp, ahead, min(spp + launch["job_size"], launch["end_sample"]) if ahead else 0)
        samples = launch["jobs"] * launch["job_size"]
        self._affordable = pacing.next_size(samples, seconds, self.tuning.launch_seconds, self._affordable)
