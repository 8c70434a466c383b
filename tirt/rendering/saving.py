"""Writes a result to a file, and holds the one rule for the .exr files that are too precious to replace."""

import functools
from pathlib import Path

from tirt.base import files
from tirt.base.errors import InputError
from tirt.description.digest import Identity
from tirt.images import writing
from tirt.rendering import render_files
from tirt.rendering.options import Options
from tirt.rendering.render_files import Record
from tirt.rendering.result import Result, difference

LONG_RENDER_SECONDS = 60
METHOD = ("sampler", "integrator")


def save(result: Result, path: Path, gamma: str | float | None = None, or_beside: bool = True) -> Path:
    """As `files.write`."""
    if not writing.is_exr(path):
        return writing.save(result.mean, path, gamma)
    with files.locked(path):
        refuse_to_lose_work(path, result.scene, result.options, result.seeds, samples_in(result))
        return files.write(path, functools.partial(render_files.write_render, result), or_beside)


def refuse_to_lose_work(path: Path, scene: Identity, options: Options, seeds: tuple[int, ...], samples: int) -> None:
    """Precious work gives way only to as many samples of its picture; if unfinished, only to its own seed."""
    if (old := record_in(path)) and (work := work_in(old, scene, options)):
        is_continued = old.finished or set(old.seeds) <= set(seeds)
        if difference(old, scene, options, *METHOD) or samples < samples_in(old) or not is_continued:
            raise InputError(path, f"holds {work}, which would be lost; delete it or choose another name")


def work_in(old: Record, scene: Identity, options: Options) -> str | None:
    """What makes a stored render precious, if this one were to take its place."""
    if not old.finished:
        return "an unfinished render"
    if old.seconds >= LONG_RENDER_SECONDS and not difference(old, scene, options, *METHOD):
        return f"{old.seconds:,.0f} s of this very render"
    return None


def record_in(path: Path) -> Record | None:
    """None if the file is missing or no render of tirt's. One of a newer format is refused."""
    try:
        return render_files.read_record(path)
    except render_files.NewerFormatError:
        raise
    except InputError:
        return None


def samples_in(render: Result | Record) -> int:
    return render.position.samples(render.options.pixels)
