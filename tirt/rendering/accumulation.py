"""A film that fills launch by launch, for a render or a window."""

import time
from typing import Any

import numpy as np

from tirt.base import interruptions
from tirt.base.arrays import Array
from tirt.base.errors import OptionError
from tirt.kinds.contracts import explained
from tirt.rendering import methods
from tirt.rendering.film import Film, blank_film
from tirt.rendering.kernel import launch_of, queue_of_capacity, trace_jobs
from tirt.rendering.options import Options
from tirt.rendering.schedule import Schedule
from tirt.runtime import backend
from tirt.world.device_scene import World


class Accumulation:
    def __init__(self, world: World, schedule: Schedule, film: Film | None = None) -> None:
        """Compiles the kernels. A `film` that is given must be blank."""
        self.world, self.schedule, self.seconds = world, schedule, 0.0
        self.options: Options = schedule.options
        self.sampler = methods.on_device(methods.sampler_of(self.options))
        self.integrator = methods.on_device(methods.integrator_of(self.options))
        self.queue = queue_of_capacity(schedule.tuning.largest_launch)
        self.film = film or blank_film(self.options.pixels)
        _compile(world, self.integrator, self.sampler, self.queue, self.film)

    @interruptions.held()  # or the film could hold samples that the schedule does not know of
    def launch(self, members: dict[str, int]) -> None:
        """Takes the samples of a launch from the schedule."""
        options, started = self.options, time.perf_counter()
        trace_jobs(self.world, self.integrator, self.sampler, self.queue, launch_of(members))
        if backend.runs_shaders() and self.queue.next_job[None] != members["jobs"]:
            raise cut_short()
        self.film.add(self.queue.tallies, members["jobs"], members["first_pixel"], options.pixels, options.strata**2)
        backend.wait()
        took = time.perf_counter() - started
        self.seconds += took
        self.schedule.record(members, took)

    def develop(self, image: Array) -> int:
        """Fills the image with means and errors, as `Film.develop` does."""
        steepest = self.sampler.steepest_gain(self.schedule.position.spp)
        return self.film.develop(image, not self.sampler.is_independent, steepest)


def cut_short() -> OptionError:
    return OptionError("backend", f"this {backend.name()} driver cuts the scene's longest paths short; use cpu")


@backend.once_per_runtime
def _compile(world: World, integrator: Any, sampler: Any, queue: Any, film: Film) -> None:
    """Runs the kernels on no jobs, so that neither the clock nor Ctrl-C waits for their compilation."""
    with explained():
        trace_jobs(world, integrator, sampler, queue, launch_of({}))
    film.add(queue.tallies, 0, 0, 1, 1)
    film.develop(np.empty((2, 1, 1, 3), np.float32), False, 1)
