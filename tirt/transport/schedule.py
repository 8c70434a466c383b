"""Cuts a render into jobs, and the jobs into launches short enough for Ctrl-C and a desktop's watchdog.

Jobs depend only on the scene, the options and the backend, which keeps pixels reproducible. Launches follow the
clock, and where they are cut changes no pixel.
"""

import math
from dataclasses import dataclass

from tirt.device.backend import CPU_LOOP_CHUNK
from tirt.host.options import Options

SHADING_COST = 8  # costs are counted in shape tests
COSTLIEST_JOB = 2**20
MOST_JOBS_PER_PIXEL = 1024  # where possible, because one thread adds them up
MOST_GROWTH = 16  # from one launch to the next
MOST_TOTAL_GROWTH = 64  # or after rows of sky, one launch could take on all the costly rows
GPU_THREADS = 2**19


@dataclass(frozen=True)
class Tuning:
    largest_job: int  # in samples; a long job leaves threads idle at the end of a launch
    fewest_jobs: int  # in a render
    most_jobs_per_claim: int  # CPU cores would fight over the queue's counter
    first_launch_cost: int  # if every path were as long as it may be
    launch_seconds: float
    smallest_launch: int  # in jobs; with fewer, threads idle and the launch ends no sooner
    largest_launch: int


GPU = Tuning(
    largest_job=64,
    fewest_jobs=2**21,
    most_jobs_per_claim=1,
    first_launch_cost=2**35,
    launch_seconds=0.1,
    smallest_launch=2**16,
    largest_launch=5 * 2**20,
)
CPU = Tuning(
    largest_job=4,
    fewest_jobs=1,
    most_jobs_per_claim=64,
    first_launch_cost=2**26,
    launch_seconds=0.03,  # a launch is a few rows, and the next rows may cost thirty times as much
    smallest_launch=16,
    largest_launch=2**18,
)


class Schedule:
    def __init__(self, options: Options, tests_per_bounce: int, cpu_threads: int | None) -> None:
        self.options, self.cpu_threads = options, cpu_threads
        self.tuning = tuning = CPU if cpu_threads else GPU
        costliest_sample = (tests_per_bounce + SHADING_COST) * options.max_depth
        wanted = max(options.pixels * options.spp // tuning.fewest_jobs, options.spp // MOST_JOBS_PER_PIXEL)
        size = min(wanted, tuning.largest_job, options.spp, COSTLIEST_JOB // costliest_sample)
        self.job_size = 2 ** (max(1, size).bit_length() - 1)
        self.jobs = options.pixels * math.ceil(options.spp / self.job_size)
        self.jobs_done = 0
        self._affordable = tuning.first_launch_cost // (costliest_sample * self.job_size)
        self._most = max(min(MOST_TOTAL_GROWTH * self._affordable, tuning.largest_launch), tuning.smallest_launch)

    @property
    def spp_done(self) -> int:
        """The samples that every pixel has."""
        return min(self.options.spp, self.jobs_done // self.options.pixels * self.job_size)

    def next_launch(self) -> dict[str, int]:
        """The members of a `Launch`."""
        options, tuning = self.options, self.tuning
        jobs = min(max(self._affordable, tuning.smallest_launch), self._most, self.jobs - self.jobs_done)
        claims_wanted = 64 * (self.cpu_threads or 1)
        return {
            "jobs": jobs,
            "job_size": self.job_size,
            "first_pixel": self.jobs_done % options.pixels,
            "first_sample": self.spp_done,
            "threads": CPU_LOOP_CHUNK * self.cpu_threads if self.cpu_threads else min(jobs, GPU_THREADS),
            "jobs_per_claim": min(tuning.most_jobs_per_claim, math.ceil(jobs / claims_wanted)),
            "width": options.width,
            "pixels": options.pixels,
            "spp": options.spp,
            "strata": math.isqrt(options.spp),
            "max_depth": options.max_depth,
            "seed": options.seed,
        }

    def record(self, jobs: int, seconds: float) -> None:
        self.jobs_done += jobs
        self._affordable = int(jobs * min(MOST_GROWTH, self.tuning.launch_seconds / seconds))
