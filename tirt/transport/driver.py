"""Runs a checked render on the device, launch by launch."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from tirt.components.film import blank_film
from tirt.components.spread import steepest_gain
from tirt.device import backend
from tirt.device.prelude import ti
from tirt.device.samplers import sampler_named
from tirt.host import machine, noise
from tirt.host.backends import render_needs
from tirt.host.errors import OptionError
from tirt.host.geometry import Array
from tirt.host.identity import Identity
from tirt.host.options import Options
from tirt.host.output import Checkpoints
from tirt.host.result import Bookmark, Position, Result
from tirt.packing.tables import Packed
from tirt.transport.kernel import Launch, queue_of_capacity, trace_jobs
from tirt.transport.schedule import Schedule
from tirt.transport.stopping import Stopping
from tirt.transport.world import World, upload_world


@dataclass(frozen=True)
class Request:
    packed: Packed
    scene: Identity
    options: Options
    earlier: Result | None = None  # to go on from
    progress: Callable[[float], object] | None = None
    checkpoints: Checkpoints | None = None


def run(request: Request, backend_name: str | None, debug: bool = False) -> Result:
    """After Ctrl-C, the result is not `finished`."""
    needs = render_needs(request.options.pixels, debug)
    with ThreadPoolExecutor(1) as helper, backend.running(backend_name, debug, needs):
        # The first touch of fresh memory takes as long as a short render, so it happens meanwhile.
        image = helper.submit(_blank_image, request.options)
        return _Render(request).run(image)


def _blank_image(options: Options) -> Array:
    return np.full((2, options.height, options.width, 3), np.nan, np.float32)


@backend.once_per_runtime
def _compile(world: World, integrator: str, sampler: Any, queue: Any, film: Any) -> None:
    """Runs the kernels on no jobs, so that neither the clock nor Ctrl-C waits for their compilation."""
    trace_jobs(world, integrator, sampler, queue, Launch())
    film.add(queue.tallies, 0, 0, 1, 1)
    film.develop(np.empty((2, 1, 1, 3), np.float32), False, 1)


class _Render:
    def __init__(self, request: Request) -> None:
        self.request, self.options, earlier = request, request.options, request.earlier
        self.start, self.seconds = (earlier.position, earlier.seconds) if earlier else (Position(), 0.0)
        self.schedule = Schedule(self.options, request.packed.cost, self.start)
        self.sampler, self.world = sampler_named(self.options.sampler), upload_world(request.packed)
        self.queue = queue_of_capacity(self.schedule.tuning.largest_launch)
        self.film = blank_film(self.options.pixels)
        if earlier:
            self._restore(earlier)
        _compile(self.world, self.options.integrator, self.sampler, self.queue, self.film)
        self.stopping = Stopping(self.options, self.start)

    def run(self, image: Future[Array]) -> Result:
        request, schedule = self.request, self.schedule

        def relative_error() -> float:
            return noise.relative_error(*self._developed(image.result())[0])

        try:
            while (goal := self.stopping.goal(schedule.position, relative_error)) > schedule.position.spp:
                if request.checkpoints and schedule.position != self.start:
                    request.checkpoints.offer(lambda: self._result(image.result(), finished=False))
                self._launch(schedule.next_launch(goal))
                if request.progress:
                    request.progress(self.stopping.fraction_done(schedule.position))
            return self._result(image.result(), finished=True)
        except KeyboardInterrupt:
            if schedule.position == self.start:
                raise
            with machine.interruptions_held(drop=True):
                return self._result(image.result(), finished=False)

    @machine.interruptions_held()  # or the film could hold samples that the schedule does not know of
    def _launch(self, members: dict[str, int]) -> None:
        options, started = self.options, time.perf_counter()
        trace_jobs(self.world, options.integrator, self.sampler, self.queue, Launch(**members))
        if backend.runs_shaders() and self.queue.next_job[None] != members["jobs"]:
            raise OptionError("backend", f"this {backend.name()} driver cuts the scene's longest paths short; use cpu")
        self.film.add(self.queue.tallies, members["jobs"], members["first_pixel"], options.pixels, options.strata**2)
        ti.sync()
        took = time.perf_counter() - started
        self.seconds += took
        self.schedule.record(members, took)

    def _developed(self, image: Array) -> tuple[Array, int]:
        steepest = steepest_gain(self.sampler, self.schedule.position.spp)
        return image, self.film.develop(image, self.options.sampler != "independent", steepest)

    @machine.interruptions_held()  # Taichi may be compiling
    def _result(self, image: Array, finished: bool) -> Result:
        options, position, shape = self.options, self.schedule.position, image.shape[1:3]
        (mean, stderr), spoilt_pixels = self._developed(image)
        samples, bookmark = np.broadcast_to(np.int32(position.spp), shape), None
        may_go_on = position.spp < options.spp and (self.request.checkpoints or not finished)
        if spoilt_pixels or may_go_on:
            samples, spreads = np.empty(shape, np.int32), np.empty((*shape, 2, 7), np.float32)
            self.film.read_state(samples.reshape(-1), spreads.reshape(-1, 2, 7))
            bookmark = Bookmark(position, self.stopping.time_left, spreads) if may_go_on else None
        non_finite = position.samples(options.pixels) - int(samples.sum(dtype=np.int64)) if spoilt_pixels else 0
        facts = position.spp, self.seconds, str(backend.name()), non_finite, options, self.request.scene
        return Result(mean, stderr, samples, *facts, (options.seed,), finished, bookmark)

    def _restore(self, earlier: Result) -> None:
        if earlier.bookmark:
            spreads = earlier.bookmark.spreads
        else:  # both sizes of batch start from the error that it ended with
            taken = np.full((*earlier.samples.shape, 1), earlier.spp, np.float32)
            variance = np.nan_to_num(earlier.stderr**2 * taken, nan=-1)
            spreads = np.stack([np.concatenate([variance, np.nan_to_num(earlier.mean), taken], axis=-1)] * 2, axis=2)
        taken = earlier.position.by_pixel(self.options.pixels)
        self.film.restore(earlier.mean.reshape(-1, 3), earlier.samples.reshape(-1), taken, spreads.reshape(-1, 2, 7))
