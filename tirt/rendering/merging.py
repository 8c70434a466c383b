"""`tirt.merge`: joins independent renders of one scene."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tirt.base import limits
from tirt.base.arrays import Array
from tirt.base.errors import InputError
from tirt.images import writing
from tirt.images.sizes import bands
from tirt.rendering import render_files, saving
from tirt.rendering.records import METHOD, RenderRecord, difference
from tirt.rendering.result import Result, load_render

type Source = str | os.PathLike[str] | Result


def merge(
    *renders: Source | Iterable[Source], out: str | os.PathLike[str] | None = None, gamma: str | float | None = None
) -> Result:
    """Joins renders of different seeds, as .exr files, `Result`s or lists of them. Every sample counts the same."""
    parts: list[Path | Result] = [
        part if isinstance(part, Result) else Path(os.path.expanduser(part))
        for given in renders
        for part in ([given] if isinstance(given, str | os.PathLike | Result) else given)
    ]
    target = writing.optional_output(out, gamma, (part for part in parts if isinstance(part, Path)))
    converts = len(parts) == 1 and target and not writing.is_exr(target)
    if len(parts) < 2 and not converts:
        raise InputError("merge", "needs two or more renders to join, as in: tirt merge a.exr b.exr --out all.exr")
    records = [part.record if isinstance(part, Result) else render_files.read_record(part) for part in parts]
    names = [f"render {number}" if isinstance(part, Result) else str(part) for number, part in enumerate(parts, 1)]
    seeds = _checked_seeds(names, records)
    spp = sum(record.position.spp for record in records)
    if spp > limits.MAX_SPP:
        raise InputError("merge", f"{spp:,} samples a pixel are past the limit of {limits.MAX_SPP:,}")
    first = records[0]
    if target and writing.is_exr(target):
        saving.refuse_to_lose_work(target, first.scene, first.options, seeds, spp * first.options.pixels)

    result = Result(
        *_joined(parts, (first.options.height, first.options.width)),
        spp=spp,
        seconds=sum(record.seconds for record in records),
        backend=first.backend if all(record.backend == first.backend for record in records) else "mixed",
        non_finite=sum(record.non_finite for record in records),
        options=dataclasses.replace(first.options, spp=spp, time=None, target_error=None),
        scene=first.scene,
        seeds=seeds,
        rare_light=max((record.rare_light for record in records), key=lambda light: light.radiance),
    )
    return dataclasses.replace(result, path=result.write(target, gamma)) if target else result


def _checked_seeds(names: list[str], records: list[RenderRecord]) -> tuple[int, ...]:
    owners: dict[int, str] = {}
    for name, record in zip(names, records, strict=True):
        # Any sampler and integrator give the same image, but not with the same weight for a sample.
        if other := difference(record, records[0].scene, records[0].options, *METHOD):
            raise InputError(name, f"does not go with {names[0]}, as it has {other}")
        for seed in record.seeds:
            if seed in owners:
                raise InputError(name, f"has seed {seed}, as {owners[seed]} has, so samples would count twice")
            owners[seed] = name
    return tuple(owners)


def _joined(parts: list[Path | Result], shape: tuple[int, int]) -> tuple[Array, Array, Array]:
    """The mean, its standard error and the sample counts. One part is in memory at a time."""
    total, variance, squares = np.zeros((3, *shape, 3))
    samples, parts_seen = np.zeros((2, *shape, 1), np.int32)
    for part in parts:
        result = part if isinstance(part, Result) else load_render(part)
        for rows in bands(*shape):
            count = result.samples[rows, :, None]
            mean = np.where(count > 0, result.mean[rows], 0).astype(float)
            total[rows] += count * mean
            squares[rows] += count * mean**2
            variance[rows] += np.where(count > 0, count * result.stderr[rows].astype(float), 0) ** 2
            samples[rows] += count
            parts_seen[rows] += count > 0
        del result
    image = np.empty((2, *shape, 3), np.float32)
    with np.errstate(divide="ignore", invalid="ignore"):
        for rows in bands(*shape):
            image[0, rows] = mean = total[rows] / samples[rows]
            # Where a part is too short to know its own error, the spread between the parts still tells.
            between = np.maximum(squares[rows] - total[rows] * mean, 0) / (parts_seen[rows] - 1) * samples[rows]
            between = np.where(parts_seen[rows] > 1, between, np.nan)
            image[1, rows] = np.sqrt(np.where(np.isnan(variance[rows]), between, variance[rows])) / samples[rows]
    return image[0], image[1], samples[..., 0]
