"""Cuts a render into jobs, and the jobs into launches short enough for Ctrl-C and a desktop's watchdog.

Jobs depend only on the scene, the options and the backend, which keeps pixels reproducible. Launches follow the
clock, and where they are cut changes no pixel.
"""

import math
from dataclasses import dataclass

from tirt.host.options import Options

LAUNCH_SECONDS = 0.1
MOST_GROWTH = 16  # from one launch to the next; the part of the image timed so far may have been the cheap part
SHADING_COST = 8  # costs are counted in shape tests


@dataclass(frozen=True)
class Tuning:
    queue_capacity: int
    largest_job: int  # in samples
    fewest_jobs: int  # to keep all threads busy to the end
    most_jobs_per_claim: int
    first_launch_cost: int


GPU = Tuning(queue_capacity=2**22, largest_job=64, fewest_jobs=2**21, most_jobs_per_claim=1, first_launch_cost=2**35)
CPU = Tuning(queue_capacity=2**18, largest_job=4, fewest_jobs=1, most_jobs_per_claim=64, first_launch_cost=2**26)
GPU_THREADS = 2**19
CPU_LOOP_CHUNK = 512  # Taichi gives a CPU thread at least this many turns of a parallel loop
COSTLIEST_JOB = 2**20


class Schedule:
    def __init__(self, options: Options, shapes: int, cpu_threads: int | None) -> None:
        self.options, self.cpu_threads = options, cpu_threads
        self.tuning = tuning = CPU if cpu_threads else GPU
        costliest_sample = (shapes + SHADING_COST) * options.max_depth
        samples = options.pixels * options.spp
        limit = min(tuning.largest_job, options.spp, samples // tuning.fewest_jobs, COSTLIEST_JOB // costliest_sample)
        self.job_size = 2 ** (max(1, limit).bit_length() - 1)
        self.jobs = options.pixels * math.ceil(options.spp / self.job_size)
        self.jobs_done = 0
        self._affordable = tuning.first_launch_cost / (costliest_sample * self.job_size)

    @property
    def spp_done(self) -> int:
        """The samples that every pixel has."""
        return min(self.options.spp, self.jobs_done // self.options.pixels * self.job_size)

    def next_launch(self) -> dict[str, int]:
        """The members of a `Launch`."""
        options = self.options
        jobs = min(math.ceil(self._affordable), self.tuning.queue_capacity, self.jobs - self.jobs_done)
        claim = min(self.tuning.most_jobs_per_claim, math.ceil(jobs / (64 * (self.cpu_threads or 1))))
        return {
            "jobs": jobs,
            "job_size": self.job_size,
            "first_pixel": self.jobs_done % options.pixels,
            "first_sample": self.spp_done,
            "threads": CPU_LOOP_CHUNK * self.cpu_threads if self.cpu_threads else min(jobs, GPU_THREADS),
            "jobs_per_claim": claim,
            "width": options.width,
            "pixels": options.pixels,
            "spp": options.spp,
            "strata": math.isqrt(options.spp),
            "max_depth": options.max_depth,
            "seed": options.seed,
        }

    def record(self, jobs: int, seconds: float) -> None:
        self.jobs_done += jobs
        self._affordable = jobs * min(MOST_GROWTH, LAUNCH_SECONDS / seconds)
