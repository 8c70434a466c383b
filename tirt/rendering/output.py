"""Writes a render's output and checkpoints. An unfinished render never replaces a file, unless it continues it."""

import contextlib
import os
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tirt.base import files
from tirt.base.errors import InputError, OptionError, RenderWarning
from tirt.images import writing
from tirt.rendering import saving
from tirt.rendering.options import Options
from tirt.rendering.records import METHOD, Identity, difference
from tirt.rendering.result import Result, load_render

SHORTEST_INTERVAL, LONGEST_INTERVAL = 2, 60  # in seconds, between checkpoints


@contextlib.contextmanager
def opened(
    out: files.PathName | None, gamma: str | float | None, resume: bool, inputs: Iterable[Path]
) -> Iterator["Output | None"]:
    """Yields a render's `Output`, which may not be one of `inputs`. An .exr file stays locked until the block ends."""
    inputs = [] if out is None else list(inputs)
    path = writing.optional_output(out, gamma, inputs)
    if path and writing.is_exr(path):
        with files.locked(path):
            yield Checkpoints(path, resume, inputs)
    elif resume:
        raise OptionError("resume", "continues an .exr file, so it needs one as --out")
    else:
        yield Output(path, gamma) if path else None


class Output:
    """An image file, written when the render ends."""

    def __init__(self, path: Path, gamma: str | float | None) -> None:
        self.path, self.gamma = path, gamma

    def save(self, result: Result) -> Path:
        path = self.path if result.finished else files.free_name(self.path, f"{self.path.stem}.partial-")
        return result.write(path, self.gamma)


class Checkpoints(Output):
    """An .exr file saved periodically. If it holds another image, checkpoints go to a file beside it until the end."""

    def __init__(self, path: Path, resume: bool, inputs: Iterable[Path]) -> None:
        super().__init__(path, None)
        self.resume, self.beside = resume, path.with_stem(f"{path.stem}.checkpoint")
        needs_beside = os.path.exists(self.beside) or (path.exists() and not resume)
        self.checkpoint = writing.checked_output(self.beside, None, inputs) if needs_beside else path
        if resume and needs_beside and self._checkpoint_is_stale():
            self.checkpoint = path
        self.earlier = load_render(self.checkpoint) if resume and self.checkpoint.exists() else None
        self._started = self._last = self._took = 0.0

    def _checkpoint_is_stale(self) -> bool:
        """Whether the checkpoint beside the output file is stale: an earlier state of the render in that file."""
        main, stray = saving.record_in(self.path), saving.record_in(self.beside)
        if not main or not stray or main.seeds != stray.seeds or saving.samples_in(main) < saving.samples_in(stray):
            return False
        is_wanted = saving.work_in(main, stray.scene, stray.options) or main.position.spp >= stray.options.spp
        return bool(is_wanted) and not difference(main, stray.scene, stray.options, *METHOD)

    def guard(self, scene: Identity, options: Options) -> None:
        """Refuses a render that would overwrite earlier work, or that cannot resume it."""
        if not self.resume:
            for path in (self.checkpoint, self.path):
                if (old := saving.record_in(path)) and (work := saving.work_in(old, scene, options)):
                    advice = "continue it with --resume, or delete it or choose another name"
                    raise OptionError("out", f"{path} holds {work}; {advice}")
        elif not (earlier := self.earlier):
            warnings.warn(f"there is no {self.path} to resume, so this starts it", RenderWarning, stacklevel=3)
        elif len(earlier.seeds) > 1:
            raise InputError(self.checkpoint, "is a merge; to add to it, render another seed and merge again")
        elif other := difference(earlier.record, scene, options, *METHOD, "seed"):
            raise InputError(self.checkpoint, f"cannot be resumed, as it has {other}")
        else:
            saving.refuse_to_lose_work(self.path, scene, options, earlier.seeds, saving.samples_in(earlier.record))
        for path in (self.path, self.beside):
            files.remove_leftovers(path)

    def offer(self, snapshot: Callable[[], Result]) -> None:
        """Writes a checkpoint if one is due. It is called between kernel launches."""
        now = time.perf_counter()
        if not self._started:
            self._started = self._last = now
        if self._is_due(now):
            try:
                self._save_unfinished(snapshot(), or_beside=False)
            except InputError as error:  # the disk may have room again later
                warnings.warn(f"no checkpoint, but the render goes on: {error}", RenderWarning, stacklevel=2)
            self._last, self._took = now, time.perf_counter() - now

    def _is_due(self, now: float) -> bool:
        """Whether to checkpoint now: often at first, then once a minute, but for at most a twentieth of the time."""
        interval = min(max((self._last - self._started) / 4, SHORTEST_INTERVAL), LONGEST_INTERVAL)
        return now - self._last >= max(interval, 20 * self._took)

    def save(self, result: Result) -> Path:
        if not result.finished:
            return self._save_unfinished(result, or_beside=True)
        path = result.write(self.path)
        with contextlib.suppress(OSError):
            self.beside.unlink()
        return path

    def _save_unfinished(self, result: Result, or_beside: bool) -> Path:
        if self.checkpoint == self.path:
            try:
                return result.write(self.path, or_beside=False)
            except files.CannotReplace:  # so it goes where `--resume` will find it
                self.checkpoint = self.beside
        return result.write(self.beside, or_beside=or_beside)
