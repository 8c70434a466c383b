"""Reduces two pictures, in one pass, to the sums over small square cells that the significance tests need."""

import functools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from tirt.base import machine
from tirt.base.arrays import Array
from tirt.comparison.clipping import clipping_terms, lost_to_clipping
from tirt.comparison.pictures import Picture
from tirt.images.relmse import DARK
from tirt.images.sizes import bands

SMALLEST_CELL, JPEG_CELL = 4, 16
MOST_CELLS = 2**17
PRECISION, FAINT = 1e-3, 2e-5  # relative and absolute tolerance, for single precision and ray offsets
STRATIFIED_MARGIN = 1.5  # a safety factor on variances from error bars, which are calibrated only per tile


@dataclass(frozen=True)
class Cells:
    """Per-cell sums, of shape (rows, columns, 3). If either picture is clipped at 1, both are."""

    side: int
    pixels: Array
    image: Array
    reference: Array
    unclipped: Array  # the reference's sum over the pixels that can show a change in brightness
    variance: Array  # of image − reference
    may_exceed: Array  # how far image − reference may lie above zero, for reasons other than noise
    may_lack: Array  # how far it may lie below zero
    jump: float  # the typical size of the outliers that dominate the variance
    has_error_bars: bool
    mse: float
    rel_mse: float


def sum_cells(image: Picture, reference: Picture) -> Cells:
    width, height = image.size
    side = JPEG_CELL if image.jpeg_step or reference.jpeg_step else SMALLEST_CELL
    while width * height > MOST_CELLS * side**2:
        side *= 2
    with ThreadPoolExecutor(min(machine.cpu_cores(), 4)) as threads:
        parts = list(threads.map(lambda rows: _band(image, reference, rows, side), bands(height, width, side)))
    sums = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    pixels, allowed = sums["pixels"], sums.get("rounding", 0) + PRECISION * np.abs(sums["reference"])
    has_error_bars = "stated" in sums
    variance = STRATIFIED_MARGIN * sums["stated"] if has_error_bars else np.minimum(sums["across"], sums["down"])
    lost = [lost_to_clipping(sums, which, variance) for which in ("image", "reference")]
    return Cells(
        side,
        pixels,
        sums["image"],
        sums["reference"],
        unclipped=sums["reference"] - sums.get("reference clipped", 0),
        variance=variance,
        may_exceed=allowed + FAINT * pixels + lost[1],
        may_lack=allowed + FAINT * pixels + lost[0],
        jump=float(sums["cubes"].sum() / max(sums["squares"].sum(), 1e-300)),
        has_error_bars=has_error_bars,
        mse=float(sums["mse"].sum() / pixels.sum()),
        rel_mse=float(sums["rel_mse"].sum() / pixels.sum()),
    )


def block_sums(values: Array, side: int) -> Array:
    """Sums an array over blocks of `side` × `side`. Those at the right and bottom edges may be smaller."""
    for _ in range(2):
        whole = len(values) // side * side
        sums = values[:whole].reshape(-1, side, *values.shape[1:]).sum(axis=1, dtype=float)
        rest = [values[whole:].sum(axis=0, keepdims=True, dtype=float)] if whole < len(values) else []
        values = np.concatenate([sums, *rest]).swapaxes(0, 1)
    return values


def linear_pair(image: Picture, reference: Picture) -> tuple[Array, Array]:
    if image.maxval or reference.maxval:
        return image.linear().clip(0, 1), reference.linear().clip(0, 1)
    return image.linear(), reference.linear()


def _band(image: Picture, reference: Picture, rows: slice, side: int) -> dict[str, Array]:
    above = min(rows.start, 1)
    ours, theirs = linear_pair(*(each.viewed(slice(rows.start - above, rows.stop + 1)) for each in (image, reference)))
    inner = slice(above, above + rows.stop - rows.start)
    # Noise changes from one pixel to the next. A real difference mostly does not, in one direction at least.
    across, down = (_roughness(ours - theirs, axis)[inner] for axis in (1, 0))
    ours, theirs, least = ours[inner], theirs[inner], np.minimum(across, down)
    image, reference, squared = image.viewed(rows), reference.viewed(rows), (ours - theirs) ** 2
    terms = {"image": ours, "reference": theirs, "across": across, "down": down}
    totals = {"mse": squared, "rel_mse": squared / (theirs**2 + DARK)}
    totals |= {"deviations": np.sqrt(across), "squares": least, "cubes": least * np.sqrt(least)}
    if image.stderr is not None and reference.stderr is not None:
        stderrs = image.stderr.astype(float), reference.factor * reference.stderr.astype(float)
        terms["stated"] = stderrs[0] ** 2 + stderrs[1] ** 2
    if rounded := [each for each in (image, reference) if each.maxval]:
        terms["rounding"] = functools.reduce(np.add, (each.rounding() for each in rounded))
        for which, picture, one, other in (("image", image, ours, theirs), ("reference", reference, theirs, ours)):
            by_cell, over_all = clipping_terms(which, picture, one, other)
            terms, totals = terms | by_cell, totals | over_all
        if smoothing := max(each.jpeg_smoothing for each in rounded):
            terms["rounding"] = terms["rounding"] + _lost_to_jpeg(ours, theirs, smoothing)
    sums = {name: block_sums(term, side) for name, term in terms.items()}
    sums["pixels"] = block_sums(np.ones((*ours.shape[:2], 1), np.uint8), side).repeat(3, axis=-1)
    return sums | {name: np.array([total.sum()]) for name, total in totals.items()}


def _roughness(values: Array, axis: int) -> Array:
    """Estimates each pixel's variance from the second difference along `axis`, or with one pixel from its square."""
    if values.shape[axis] < 2:
        return values**2
    padded = np.pad(values, [(1, 1) if each == axis else (0, 0) for each in range(3)], "reflect")
    return np.asarray(np.diff(padded, 2, axis) ** 2 / 6)


def _lost_to_jpeg(ours: Array, theirs: Array, smoothing: float) -> Array:
    """The light that JPEG may have removed: it smooths encoded values, whose variance is part of the linear mean."""
    roots = np.sqrt(theirs)
    noise, edges = (_roughness(each, 0) + _roughness(each, 1) for each in (np.sqrt(ours) - roots, roots))
    lost = smoothing * noise.mean(axis=-1, keepdims=True) + min(smoothing, 1) * edges.max(axis=-1, keepdims=True)
    return np.asarray(lost.repeat(3, axis=-1))
