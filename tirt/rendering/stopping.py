"""When a render ends: at its spp, its time or its target error, whichever comes first."""

import math
import time
from collections.abc import Callable

from tirt.rendering.options import Options
from tirt.rendering.records import Position

FIRST_CHECK = 16  # in spp; fewer samples give too poor an estimate of their error
MOST_GROWTH = 8  # the largest factor by which spp grows from one check to the next
HOPED_FOR_RATE = 1.25  # variance is assumed to fall as 1 / spp to this power; too low a guess would overshoot


class Stopping:
    def __init__(self, options: Options, start: Position) -> None:
        self.options, self.started = options, time.perf_counter()
        self._samples_before = start.samples(options.pixels)
        self._expected = options.spp
        self._next_check = max(FIRST_CHECK, start.spp, start.spp_ahead) if options.target_error else options.spp

    @property
    def time_left(self) -> float | None:
        return None if self.options.time is None else max(self.options.time - self._elapsed, 0)

    @property
    def _elapsed(self) -> float:
        return time.perf_counter() - self.started

    def goal(self, position: Position, measure: Callable[[], tuple[float, float]]) -> int:
        """The spp to render up to next. It is the same for every pixel, and at least 1.

        `measure` returns the relative error, and the further error that light no sample has found yet may hide.
        """
        options, samples = self.options, position.samples(self.options.pixels)
        if options.target_error and self._next_check <= position.spp < options.spp:
            self._plan_check(position.spp, *(error / options.target_error for error in measure()))
        goal = min(self._next_check, options.spp)
        if self.time_left is not None and samples > self._samples_before:
            rate = (samples - self._samples_before) / self._elapsed
            goal = min(goal, int((samples + rate * self.time_left) / options.pixels))
        return max(goal, position.spp_ahead, 1)

    def _plan_check(self, spp: int, seen: float, hidden: float) -> None:
        """Picks the spp of the next check. Both errors are multiples of the target; `hidden` falls as 1 / spp."""
        if math.hypot(seen, hidden) <= 1:
            self._next_check = self._expected = spp
            return
        growth = 1.0
        for _ in range(8):
            excess = math.hypot(seen * growth ** (-HOPED_FOR_RATE / 2), hidden / growth)
            growth *= min(excess, 1e9)
        needed = max(spp * growth, spp + 1) if math.isfinite(seen + hidden) else spp * MOST_GROWTH
        step = max(2 ** spp.bit_length() // 16, 1)  # Sobol points are best at round numbers
        self._expected = min(math.ceil(needed / step) * step, self.options.spp)
        self._next_check = min(self._expected, MOST_GROWTH * spp)

    def fraction_done(self, position: Position) -> float:
        by_samples = position.samples(self.options.pixels) / self.options.pixels / self._expected
        return min(max(by_samples, self._elapsed / self.options.time if self.options.time else 0), 1)
