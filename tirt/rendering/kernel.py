"""The render kernel: threads that take jobs from a queue and trace their paths."""

from typing import Any

from tirt.integrators.integrator import Integrator
from tirt.rendering.film import Tally, add_sample
from tirt.rendering.paths import Path, bounce, start_path
from tirt.runtime import backend
from tirt.runtime.bits import divide
from tirt.runtime.prelude import Record, Ref, Several, ti, vec2
from tirt.sampling.sampler import Sample, Sampler, pixel_key
from tirt.world.device_scene import World

# Taichi fits two blocks into a processor, so this leaves a thread 64 registers, and enough threads to hide each load.
CUDA_BLOCK = 512


@ti.data_oriented
class Queue:
    """The next job that nobody has taken, and a place for each job's result."""

    def __init__(self, capacity: int) -> None:
        self.next_job = ti.field(ti.i32, shape=())
        self.tallies = Tally.field(shape=capacity)


queue_of_capacity = backend.once_per_runtime(Queue)


@ti.dataclass
class Launch(Record):
    """A run of jobs. A job is `job_size` samples of one pixel; jobs sweep the image again and again."""

    jobs: ti.i32
    job_size: ti.i32
    first_pixel: ti.i32
    first_sample: ti.i32
    threads: ti.i32
    jobs_per_claim: ti.i32
    width: ti.i32
    pixels: ti.i32
    end_sample: ti.i32
    strata: ti.i32
    stride: ti.i32
    max_depth: ti.i32
    seed: ti.u32


_launch = backend.once_per_runtime(Launch)


def launch_of(members: dict[str, int]) -> Launch:
    """Always the same one, because Taichi makes a new class for each."""
    launch: Any = _launch()
    for name in launch.keys:
        launch[name] = members.get(name, 0)
    return launch


@ti.kernel
def trace_jobs(  # type: ignore[no-untyped-def]
    world: Ref[World], integrator: Ref[Integrator], sampler: Ref[Sampler], queue: Ref[Queue], launch: Launch
):
    """Takes the samples of a launch.

    It is one flat loop, not a loop over bounces inside one over samples inside one over jobs. The threads of
    a GPU warp move in step, so in nested loops they would all wait for the longest path. Here a
    thread whose path has ended starts the next one while its neighbours go on. A path is tallied at the top of
    the loop: with that at the bottom, LLVM nests the loops again.

    A driver may end a shader that loops for long, and say nothing. So there a thread has one job, and `next_job`
    counts those that were done.
    """
    queue.next_job[None] = 0
    if ti.static(backend.name() == "cuda"):
        ti.loop_config(block_dim=CUDA_BLOCK)
    for thread in range(launch.threads):
        job, end_of_claim, end_of_job = 0, 0, 0
        pixel, sample, path, tally = vec2(0), Sample(strata=launch.strata, stride=launch.stride), Path(), Tally()
        goes_on = False
        if ti.static(backend.runs_shaders()):
            queue.tallies[thread].kept = -1
        while True:
            if not goes_on:
                if path.state.depth > 0:  # not on the thread's first turn
                    add_sample(tally, path.state.radiance)
                    sample.index += 1
                if sample.index == end_of_job:
                    if path.state.depth > 0:
                        queue.tallies[job], tally = tally, Tally()
                        job += 1
                    if ti.static(backend.runs_shaders()):
                        job = ti.select(path.state.depth > 0, launch.jobs, thread)
                    elif job == end_of_claim:
                        job = ti.atomic_add(queue.next_job[None], launch.jobs_per_claim)
                        end_of_claim = job + launch.jobs_per_claim
                    if job >= launch.jobs:
                        break
                    pixel, end_of_job = open_job(launch, job, sample)
                path = start_path(world, sampler, sample, pixel)
            goes_on = bounce(world, integrator, sampler, sample, path, launch.max_depth)
        if ti.static(backend.runs_shaders()):
            queue.next_job[None] += ti.i32(queue.tallies[thread].kept >= 0)


@ti.func
def open_job(launch: Ref[Launch], job: ti.i32, sample: Ref[Sample]) -> Several:
    """Sets `sample` to the job's first. Returns the pixel's corner and the sample index at which the job ends."""
    sweep, pixel = divide(launch.first_pixel + job, launch.pixels)
    sample.key = pixel_key(launch.seed, pixel)
    sample.index = launch.first_sample + sweep * launch.job_size
    y, x = divide(pixel, launch.width)
    return vec2(x, y), ti.min(sample.index + launch.job_size, launch.end_sample)
