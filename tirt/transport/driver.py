"""Runs a checked render on the device, launch by launch."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np

from tirt.components.film import blank_film
from tirt.device import backend
from tirt.device.prelude import ti
from tirt.device.samplers import sampler_named
from tirt.host.geometry import Array
from tirt.host.options import Options
from tirt.host.result import Interrupted, Result
from tirt.packing.tables import Packed
from tirt.transport.kernel import Launch, queue_of_capacity, trace_jobs
from tirt.transport.schedule import Schedule
from tirt.transport.world import World, upload_world

Progress: TypeAlias = Callable[[float], object]


def run(packed: Packed, options: Options, backend_name: str | None, debug: bool, progress: Progress | None) -> Result:
    with ThreadPoolExecutor(1) as helper, backend.running(backend_name, debug):
        # The first touch of fresh memory takes as long as a short render, so it happens meanwhile.
        image = helper.submit(np.full, (options.height, options.width, 3), np.nan, np.float32)
        return _render(packed, options, image, progress)


@backend.once_per_runtime
def _compile(world: World, integrator: str, sampler: Any, queue: Any, film: Any) -> None:
    """Runs both kernels on no jobs, so that compilation stays off the clock."""
    trace_jobs(world, integrator, sampler, queue, Launch())
    film.add(queue.tallies, 0, 0, 1)
    ti.sync()


def _render(packed: Packed, options: Options, image: Future[Array], progress: Progress | None) -> Result:
    schedule = Schedule(options, packed.cost, backend.cpu_threads() if backend.name() == "cpu" else None)
    sampler, world = sampler_named(options.sampler), upload_world(packed)
    queue, film = queue_of_capacity(schedule.tuning.largest_launch), blank_film(options.pixels)
    seconds = 0.0

    def launch(members: dict[str, int]) -> float:
        started = time.perf_counter()
        trace_jobs(world, options.integrator, sampler, queue, Launch(**members))
        film.add(queue.tallies, members["jobs"], members["first_pixel"], options.pixels)
        ti.sync()
        return time.perf_counter() - started

    def result() -> Result:
        non_finite = film.develop(mean := image.result())
        return Result(mean, schedule.spp_done, seconds, str(backend.name()), non_finite, options)

    _compile(world, options.integrator, sampler, queue, film)
    try:
        while schedule.jobs_done < schedule.jobs:
            members = schedule.next_launch()
            took = launch(members)
            seconds += took
            schedule.record(members["jobs"], took)
            if progress:
                progress(schedule.jobs_done / schedule.jobs)
        return result()
    except KeyboardInterrupt:
        if not schedule.jobs_done:
            raise
        raise Interrupted(result()) from None
