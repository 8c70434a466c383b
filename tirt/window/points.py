"""A demo's window, which animates plain and stratified sample points side by side, in repeated rounds."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tirt.base.arrays import Array
from tirt.window.gui import BACKGROUND, DIM, Line, Window

SIDE, RADIUS = 400, 185  # in pixels: the side of each half of the window, and the radius of the unit circle in it
ARRIVING_SECONDS, ROUND_SECONDS = 3, 4.5
TILT, RADIANS_A_SECOND = math.radians(65), 0.2  # the view's angle from a sphere's pole, and its speed of spin
INSIDE, OUTSIDE, BEHIND = 0x58B4FF, 0xFF9A40, 0x2C4A66


class Show(NamedTuple):
    title: str
    exact: float
    round: Callable[[], dict[str, Array]]  # for each half: rows of a point's coordinates and then its estimate


class PointsViewer:
    def __init__(self, name: str, shows: Sequence[Show]) -> None:
        self.window = Window(f"tirt: {name}", 2 * SIDE, SIDE, 4)
        self._shows, self._number, self.is_paused = shows, 0, False
        self._clock = self._spin = 0.0
        self._start()

    def run(self) -> None:
        before = time.perf_counter()
        while self.window.is_open:
            now = time.perf_counter()
            self.frame(min(now - before, 0.2))
            before = now

    def frame(self, seconds: float) -> None:
        for key in (event.key for event in self.window.events() if event.kind == "press"):
            self.is_paused ^= key == " "
            if key == "d":
                self._number = (self._number + 1) % len(self._shows)
                self._start()
            elif key in ("q", "Escape"):
                self.window.close()
                return
        if not self.is_paused:
            self._clock, self._spin = self._clock + seconds, self._spin + RADIANS_A_SECOND * seconds
        if self._clock > ROUND_SECONDS:
            self._next_round()
        self._draw()
        self.window.show(idle=True)

    def _start(self) -> None:
        self.show = self._shows[self._number]
        self.errors: list[list[float]] = []  # of each round, for each half
        self._next_round()

    def _next_round(self) -> None:
        self._rows, self._clock = self.show.round(), 0.0
        self.errors.append([rows[:, -1].mean() - self.show.exact for rows in self._rows.values()])

    def _draw(self) -> None:
        self.window.picture[:] = BACKGROUND
        share = min(self._clock / ARRIVING_SECONDS, 1) ** 2
        whole_rounds = np.array(self.errors[: None if share == 1 else -1])
        estimates, spreads = [], []
        for half, (kind, rows) in enumerate(self._rows.items()):
            arrived = rows[: max(round(share * len(rows)), 1)]
            self._plot(self.window.picture[:, half * SIDE :], arrived, 3 if len(rows) < 5000 else 1)
            estimate = arrived[:, -1].mean()
            error = estimate - self.show.exact
            estimates.append(f"{kind}: {estimate:.4f} from {len(arrived):,} points, error {error:+.4f}")
            if len(whole_rounds):
                rms = math.sqrt(np.mean(whole_rounds[:, half] ** 2))
                spreads.append(f"RMS error of whole rounds: {rms:.2g}, over {len(whole_rounds)}")
        keys = "pause: space    " + "other directions: D    " * (len(self._shows) > 1) + "quit: Q"
        title = f"{self.show.title}: exactly {self.show.exact:.4f}"
        self.window.write([Line("\t".join(estimates)), Line("\t".join(spreads)), Line(title), Line(keys, DIM)])

    def _plot(self, picture: Array, rows: Array, size: int) -> None:
        around = np.linspace(0, math.tau, 2000)
        circle = np.c_[np.cos(around), np.sin(around)]
        _dots(picture, circle, DIM, 1)
        if rows.shape[1] == 3:
            _dots(picture, circle / np.abs(circle).max(axis=1, keepdims=True), DIM, 1)
            _dots(picture, rows[:, :2], np.where(rows[:, 2] > 0, INSIDE, OUTSIDE), size)
        else:
            right = np.array([math.cos(self._spin), math.sin(self._spin), 0])
            towards = np.array([math.sin(TILT) * right[1], -math.sin(TILT) * right[0], math.cos(TILT)])
            seen = rows[:, :3] @ np.c_[right, np.cross(towards, right), towards]
            _dots(picture, circle * (1, math.cos(TILT)), DIM, 1)  # the equator
            _dots(picture, seen[seen[:, 2] < 0, :2], BEHIND, size)
            _dots(picture, seen[seen[:, 2] >= 0, :2], INSIDE, size)


def _dots(picture: Array, points: Array, colour: Array | int, size: int) -> None:
    x, y = (SIDE // 2 - size // 2 + np.rint(points * (RADIUS, -RADIUS)).astype(int)).T
    for down, right in np.ndindex(size, size):
        picture[y + down, x + right] = colour
