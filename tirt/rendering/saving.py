"""Writes .exr files, by the one rule for those that are too precious to replace."""

import functools
from pathlib import Path

from tirt.base import files
from tirt.base.errors import InputError
from tirt.rendering import render_files
from tirt.rendering.options import Options
from tirt.rendering.records import METHOD, Identity, RenderRecord, difference

LONG_RENDER_SECONDS = 60


def save_render(render: render_files.Stored, path: Path, or_beside: bool) -> Path:
    """Writes an .exr file, unless work would be lost. Returns where it went, as `files.write` does."""
    with files.locked(path):
        new = render.record
        refuse_to_lose_work(path, new.scene, new.options, new.seeds, samples_in(new))
        return files.write(path, functools.partial(render_files.write_render, render), or_beside)


def refuse_to_lose_work(path: Path, scene: Identity, options: Options, seeds: tuple[int, ...], samples: int) -> None:
    """Precious work gives way only to as many samples of its picture; if unfinished, only to its own seed."""
    if (old := record_in(path)) and (work := work_in(old, scene, options)):
        is_continued = old.finished or set(old.seeds) <= set(seeds)
        if difference(old, scene, options, *METHOD) or samples < samples_in(old) or not is_continued:
            raise InputError(path, f"holds {work}, which would be lost; delete it or choose another name")


def work_in(old: RenderRecord, scene: Identity, options: Options) -> str | None:
    """What makes a stored render precious, if this one were to take its place."""
    if not old.finished:
        return "an unfinished render"
    if old.seconds >= LONG_RENDER_SECONDS and not difference(old, scene, options, *METHOD):
        return f"{old.seconds:,.0f} s of this very render"
    return None


def record_in(path: Path) -> RenderRecord | None:
    """None if the file is missing or no render of tirt's. One of a newer format is refused."""
    try:
        return render_files.read_record(path)
    except render_files.NewerFormatError:
        raise
    except InputError:
        return None


def samples_in(render: RenderRecord) -> int:
    return render.position.samples(render.options.pixels)
