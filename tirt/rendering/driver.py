"""Runs a checked render on the device, launch by launch."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tirt.base import interruptions
from tirt.base.arrays import Array
from tirt.base.errors import RenderWarning
from tirt.images import relmse
from tirt.rendering import memory_budget
from tirt.rendering.accumulation import Accumulation
from tirt.rendering.options import Options
from tirt.rendering.output import Checkpoints
from tirt.rendering.records import Identity, Position
from tirt.rendering.result import Bookmark, Result
from tirt.rendering.schedule import Schedule
from tirt.rendering.stopping import Stopping
from tirt.rendering.unseen_light import rare_light_in
from tirt.runtime import backend, read_back
from tirt.runtime.devices import render_needs
from tirt.world.device_scene import upload_world
from tirt.world.packing import Packed

LONG_WAIT = 2**26  # in samples, which take a CPU some seconds


@dataclass(frozen=True)
class Request:
    packed: Packed
    scene: Identity
    options: Options
    earlier: Result | None = None  # to go on from
    progress: Callable[[float], object] | None = None
    checkpoints: Checkpoints | None = None


def run(request: Request, backend_name: str | None, debug: bool = False) -> Result:
    """Renders. After Ctrl-C it still returns, with a result that is not `finished`."""
    options = request.options
    with (
        backend.running(backend_name, debug, render_needs(options.pixels, debug)),
        memory_budget.room_for(options, request.checkpoints is not None),
        read_back.blank((2, options.height, options.width, 3)) as image,
    ):
        return _Render(request).run(image)


class _Render:
    def __init__(self, request: Request) -> None:
        self.request, self.options, earlier = request, request.options, request.earlier
        self.start = earlier.position if earlier else Position()
        self.schedule = Schedule(self.options, request.packed.cost, self.start)
        self.accumulation = Accumulation(upload_world(request.packed), self.schedule)
        if earlier:
            self._restore(earlier)
        self.stopping, self._has_explained = Stopping(self.options, self.start), False

    def run(self, image: Callable[[], Array]) -> Result:
        request, schedule = self.request, self.schedule

        def measure() -> tuple[float, float]:
            self.accumulation.develop(image())
            return relmse.relative_error(*image()), self._hidden_error(image()[0])

        try:
            while (goal := self.stopping.goal(schedule.position, measure)) > schedule.position.spp:
                if request.checkpoints and schedule.position != self.start:
                    request.checkpoints.offer(lambda: self._result(image(), finished=False))
                self.accumulation.launch(schedule.next_launch(goal))
                if request.progress:
                    request.progress(self.stopping.fraction_done(schedule.position))
            return self._result(image(), finished=True)
        except KeyboardInterrupt:
            if schedule.position == self.start:
                raise
            with interruptions.held(drop=True):
                return self._result(image(), finished=False)

    def _hidden_error(self, mean: Array) -> float:
        """What light that no sample has found may add to the error. Warns once if that will take long."""
        options, spp = self.options, self.schedule.position.spp
        light = rare_light_in(self.request.packed, options, spp)
        hidden = light.hidden_error(mean, spp)
        assert options.target_error
        wait = min(hidden / options.target_error, options.spp / spp) * spp
        if not self._has_explained and wait * options.pixels > LONG_WAIT and wait > spp and light.is_glaring(mean):
            self._has_explained = True
            advice = "--time sets a limit" if options.integrator == "mis" else "the integrator mis may be far quicker"
            warnings.warn(f"the target will take long, as {light}; {advice}", RenderWarning, stacklevel=2)
        return hidden

    @interruptions.held()  # Taichi may be compiling
    def _result(self, image: Array, finished: bool) -> Result:
        options, position, shape = self.options, self.schedule.position, image.shape[1:3]
        (mean, stderr), spoilt_pixels = image, self.accumulation.develop(image)
        samples, bookmark = np.broadcast_to(np.int32(position.spp), shape), None
        may_go_on = position.spp < options.spp and (self.request.checkpoints or not finished)
        if spoilt_pixels or may_go_on:
            samples, spreads = np.empty(shape, np.int32), np.empty((*shape, 2, 7), np.float32)
            self.accumulation.film.read_state(samples.reshape(-1), spreads.reshape(-1, 2, 7))
            bookmark = Bookmark(position, self.stopping.time_left, spreads) if may_go_on else None
        non_finite = position.samples(options.pixels) - int(samples.sum(dtype=np.int64)) if spoilt_pixels else 0
        facts = position.spp, self.accumulation.seconds, str(backend.name()), non_finite, options, self.request.scene
        rare_light = rare_light_in(self.request.packed, options, position.spp)
        return Result(mean, stderr, samples, *facts, (options.seed,), finished, bookmark, rare_light)

    def _restore(self, earlier: Result) -> None:
        if earlier.bookmark:
            spreads = earlier.bookmark.spreads
        else:  # both sizes of batch start from the error that it ended with
            taken = np.full((*earlier.samples.shape, 1), earlier.spp, np.float32)
            variance = np.nan_to_num(earlier.stderr**2 * taken, nan=-1)
            spreads = np.stack([np.concatenate([variance, np.nan_to_num(earlier.mean), taken], axis=-1)] * 2, axis=2)
        taken = earlier.position.by_pixel(self.options.pixels)
        mean, kept = earlier.mean.reshape(-1, 3), earlier.samples.reshape(-1)
        self.accumulation.film.restore(mean, kept, taken, spreads.reshape(-1, 2, 7))
        self.accumulation.seconds = earlier.seconds
