"""Where a render goes. Samples that are not a finished image never replace a file, unless they continue it."""

import os
import time
import warnings
from collections.abc import Callable
from pathlib import Path

from tirt.description.identity import Identity
from tirt.host import files, images
from tirt.host.errors import InputError, OptionError
from tirt.renders import render_files
from tirt.renders.options import Options, RenderWarning
from tirt.renders.result import Result, difference

SHORTEST_INTERVAL, LONGEST_INTERVAL = 2, 60  # in seconds, between checkpoints
LONG_RENDER_SECONDS = 60


class Output:
    """An image file, written when the render ends."""

    def __init__(self, path: Path, gamma: str | float | None) -> None:
        self.path, self.gamma = path, gamma

    def save(self, result: Result) -> Path:
        path = self.path if result.finished else files.free_name(self.path, f"{self.path.stem}.partial-")
        result.save(path, self.gamma)
        return path


class Checkpoints(Output):
    """An .exr file, written all along. If it holds another image, checkpoints go beside it until the end."""

    def __init__(self, path: Path, resume: bool) -> None:
        super().__init__(path, None)
        beside = path.with_stem(f"{path.stem}.checkpoint")
        needs_beside = os.path.exists(beside) or (path.exists() and not resume)
        self.checkpoint = images.checked_output(beside, None) if needs_beside else path
        self.resume = resume
        self.earlier = render_files.load_render(self.checkpoint) if resume and self.checkpoint.exists() else None
        self._started = self._last = self._took = 0.0

    def guard(self, scene: Identity, options: Options) -> None:
        """Refuses a render that would destroy work, or cannot continue it."""
        if not self.resume:
            if work := _work_in(self.checkpoint, scene, options) or _work_in(self.path, scene, options):
                raise OptionError("out", f"{work}; continue it with --resume, or delete it or choose another name")
            return
        if not self.earlier:
            warnings.warn(f"there is no {self.path} to resume, so this starts it", RenderWarning, stacklevel=3)
        elif len(self.earlier.seeds) > 1:
            raise InputError(self.checkpoint, "is a merge; to add to it, render another seed and merge again")
        elif other := difference(self.earlier, scene, options, "sampler", "integrator", "seed"):
            raise InputError(self.checkpoint, f"cannot be resumed, as it has {other}")
        files.remove_leftovers(self.checkpoint)

    def offer(self, snapshot: Callable[[], Result]) -> None:
        """Called between launches."""
        now = time.perf_counter()
        if not self._started:
            self._started = self._last = now
        if self._is_due(now):
            try:
                self.save(snapshot())
            except InputError as error:  # there may be room again later
                warnings.warn(f"no checkpoint, but the render goes on: {error}", RenderWarning, stacklevel=2)
            self._last, self._took = now, time.perf_counter() - now

    def _is_due(self, now: float) -> bool:
        """Often at first and then once a minute, unless writing would take more than a twentieth of the time."""
        interval = min(max((self._last - self._started) / 4, SHORTEST_INTERVAL), LONGEST_INTERVAL)
        return now - self._last >= max(interval, 20 * self._took)

    def save(self, result: Result) -> Path:
        path = self.path if result.finished else self.checkpoint
        result.save(path)
        if path != self.checkpoint:
            self.checkpoint.unlink(missing_ok=True)
        return path


def _work_in(path: Path, scene: Identity, options: Options) -> str | None:
    if not (record := render_files.record_to_replace(path)):
        return None
    if not record.finished:
        return f"{path} holds an unfinished render"
    if record.seconds >= LONG_RENDER_SECONDS and not difference(record, scene, options, "sampler", "integrator"):
        return f"{path} holds {record.seconds:,.0f} s of this very render"
    return None
