"""Renders a view again and again, better each time, in steps short enough to answer the user between them."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tirt.base.arrays import Array
from tirt.description.scene import Camera, Scene
from tirt.images import relmse
from tirt.rendering.accumulation import Accumulation
from tirt.rendering.film import blank_film
from tirt.rendering.options import Options
from tirt.rendering.rare_light import RareLight
from tirt.rendering.recent import needs_sums
from tirt.rendering.records import Position
from tirt.rendering.schedule import Schedule, power_of_two_within
from tirt.rendering.stopping import FIRST_CHECK
from tirt.rendering.traces import Trace
from tirt.rendering.tracing import Tracer
from tirt.rendering.unseen_light import rare_light_in
from tirt.runtime.tables import Columns
from tirt.window import drawing
from tirt.world.camera import camera_table
from tirt.world.device_scene import upload_camera, upload_world
from tirt.world.packing import pack

FRAME_SECONDS = 0.009  # of samples between two pictures, where that is at least one a pixel
STEP_SECONDS = 0.025  # of a launch, and of a first picture, which is as coarse as it must be
SLOWEST_RATE = 2e5  # samples a second, assumed until a view has been timed
MEASURING_SECONDS, MEASURING_GROWTH = 0.25, 1.2  # the least time, and growth of the samples, between two errors


class Side:
    """One sampler and integrator, and what it has made of the view."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.picture = np.zeros((options.height, options.width), np.uint32)
        self.image = np.empty((2, *self.picture.shape, 3), np.float32)  # means and errors, as last measured
        self.error, self.spoilt_pixels = math.nan, 0
        self.bound = math.nan  # as `Result.error_bound`
        self.rare_light: RareLight | None = None  # if it may hide most of the error
        self.error_map: Array | None = None


class Refiner:
    def __init__(self, scene: Scene, methods: Sequence[Options], most_spp: int) -> None:
        """The methods differ only in sampler and integrator. Nothing touches the device until `start`."""
        self.scene, self.options, self.sides = scene, methods[0], [Side(options) for options in methods]
        self.most_spp = min(most_spp, *(options.spp for options in methods))
        sums_over_lights = any(needs_sums(scene, options) for options in methods)
        self.packed = pack(scene, self.options.width, self.options.height, sums_over_lights)
        self.stops, self.maps_errors, self.is_paused = 0.0, False, False

    def start(self, camera: Camera) -> None:
        self.world = upload_world(self.packed)
        self.look(camera, is_near=False)

    def look(self, camera: Camera, is_near: bool = True) -> None:
        """Starts afresh from there. A view that `is_near` the last is taken to cost the same."""
        self.camera, self.spp, self.has_picture = camera, 0, False
        self.is_finished = self._rests = False
        self.rate: float = self.rate if is_near else SLOWEST_RATE
        self._accumulations: list[Accumulation] = []
        for side in self.sides:
            side.error, side.error_map, side.rare_light, side.spoilt_pixels = math.nan, None, None, 0
        self._steps: Iterator[bool] = self._refine()

    def stop(self) -> None:
        """Drops its steps. They refer back to it, which would keep its pictures until Python next looks for cycles."""
        self._steps = iter(())

    @property
    def is_idle(self) -> bool:
        return self.is_finished or (self.is_paused and self._rests)

    def step(self) -> bool:
        """Works for a moment. Returns whether the pictures changed."""
        return next(self._steps, False)

    def show_as(self, stops: float, maps_errors: bool) -> None:
        if stops != self.stops:
            self.stops = stops
            if self.spp:
                self._tone_map()
            else:
                self.look(self.camera)
        self.maps_errors = maps_errors

    def picture_of(self, side: Side) -> Array:
        if not self.maps_errors or math.isnan(side.error):
            return side.picture
        if side.error_map is None:
            side.error_map = drawing.error_map(*side.image)
        return side.error_map

    def camera_table(self, coarseness: float = 1) -> Columns:
        clearance = self.packed.clearance - math.dist(self.camera.lookfrom, self.scene.camera.lookfrom)
        table = camera_table(self.camera, self.packed.origin, self.options.width, self.options.height, clearance)
        return table | {"pixel_size": coarseness * table["pixel_size"]}

    def trace(self, side: Side, x: int, y: int) -> Trace:
        """The brightest sample that the pixel has taken."""
        if not self.spp:  # a coarse camera may be on the device
            self.look(self.camera)
        upload_camera(self.world, self.camera_table())
        tracer = Tracer(self.scene, self.packed, self.world, side.options)
        return tracer.trace(x, y, tracer.brightest(x, y, max(self.spp, 1)))

    def _refine(self) -> Iterator[bool]:
        """Yields what `step` returns. The sides take their samples in rounds, so that pictures show equal counts."""
        coarseness = self._coarseness()
        while coarseness > 1:
            self._begin(coarseness)
            yield from self._sample(1)
            if (finer := self._coarseness()) > max(0.7 * coarseness, 1):
                self._tone_map(coarseness)
                yield True
                break
            coarseness = finer
        self._begin(1)
        measured_spp, measured_at = 1, time.perf_counter()
        while not self.is_finished:
            goal = self._next_goal()
            yield from self._sample(goal)
            self.spp = goal
            self._tone_map()
            yield True
            is_due = goal >= MEASURING_GROWTH * measured_spp and time.perf_counter() - measured_at > MEASURING_SECONDS
            if is_due or goal == self.most_spp or self.is_paused:
                yield from self._measure()
                measured_spp, measured_at = goal, time.perf_counter()
            while self.is_paused:  # between rounds, so that every pixel has as many samples
                self._rests = True
                yield False
            self._rests = False

    def _coarseness(self) -> int:
        return math.ceil(math.sqrt(len(self.sides) * self.options.pixels / (self.rate * STEP_SECONDS)))

    def _begin(self, coarseness: int) -> None:
        upload_camera(self.world, self.camera_table(coarseness))
        size = {name: math.ceil(getattr(self.options, name) / coarseness) for name in ("width", "height")}
        self._accumulations = [
            Accumulation(
                self.world,
                Schedule(replace(side.options, **size), self.packed.cost, Position()),
                blank_film(size["width"] * size["height"], number, room=self.options.pixels),
            )
            for number, side in enumerate(self.sides)
        ]

    def _next_goal(self) -> int:
        affordable = int(self.rate * FRAME_SECONDS / (len(self.sides) * self.options.pixels))
        step = power_of_two_within(max(affordable, min(self.spp // 8, 4)))  # jobs of one sample are slow
        return min((self.spp // step + 1) * step, self.most_spp)

    def _sample(self, goal: int) -> Iterator[bool]:
        samples, seconds, rested = 0, 0.0, time.perf_counter()
        for accumulation in self._accumulations:
            schedule, pixels = accumulation.schedule, accumulation.options.pixels
            samples, seconds = samples + (goal - schedule.position.spp) * pixels, seconds - accumulation.seconds
            while schedule.position.spp < goal:
                if time.perf_counter() - rested > STEP_SECONDS / 2 and self.has_picture:
                    yield False
                    rested = time.perf_counter()
                accumulation.launch(schedule.next_launch(goal, int(self.rate * STEP_SECONDS)))
            seconds += accumulation.seconds
        self.rate = samples / seconds

    def _tone_map(self, coarseness: int = 1) -> None:
        for side, accumulation in zip(self.sides, self._accumulations, strict=True):
            options, (height, width) = accumulation.options, side.picture.shape
            side.picture = drawing.tone_mapped(accumulation.film, options.width, options.height, self.stops)
            if coarseness > 1:
                side.picture = side.picture.repeat(coarseness, axis=1)[:, :width].repeat(coarseness, axis=0)[:height]
        self.has_picture = True

    def _measure(self) -> Iterator[bool]:
        for side, accumulation in zip(self.sides, self._accumulations, strict=True):
            side.spoilt_pixels = accumulation.develop(side.image)
            yield False
        errors = []
        for side in self.sides:
            errors.append(relmse.relative_error(*side.image))
            yield False
        for side, error in zip(self.sides, errors, strict=True):
            side.error, side.error_map = error, None
            light = rare_light_in(self.packed, side.options, self.spp, self.camera_table())
            side.bound = math.hypot(error, light.hidden_error(side.image[0], self.spp))
            side.rare_light = light if side.bound > 2 * error and light.is_glaring(side.image[0]) else None
        target = self.options.target_error or -1
        is_precise = self.spp >= FIRST_CHECK and all(side.bound <= target for side in self.sides)
        self.is_finished = is_precise or self.spp == self.most_spp
        yield self.maps_errors
