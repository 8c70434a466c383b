"""Tests whether two pictures differ significantly, on tiles of every size from one cell to the whole image."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from tirt.base.arrays import Array
from tirt.comparison.cells import Cells, block_sums
from tirt.images.relmse import DARK

FALSE_ALARMS = 1e-3  # the false positive rate of all tests together, for normal noise; the rest allow for other noise
JUMPS = 3  # a tile may have this many bright samples too many or too few
MEDIAN_OF_A_SQUARED_NORMAL = 0.455
MOST_CORRELATION = 16
DIMMEST_TONE = 6  # in stops below the mean; a tone is a class of cells of like brightness
TONE_MARK = 0.1
TONE_CRITICAL, TONE_SLACK, FEWEST_IN_A_TONE = 4, 0.01, 400


@dataclass(frozen=True)
class Significance:
    marks: Array  # by cell: the relative difference of the smallest tile around it that differs, or 0
    cores: Array  # the marks from only the smallest tile size that found any, and the next size
    strength: float  # the largest ratio of a difference to what noise could explain
    detectable: float  # the smallest relative difference in brightness that would show, over the whole image
    detectable_locally: float  # the same in a typical tile, of about a 50th of the image
    unexcluded: float  # the largest relative difference in overall brightness that is not ruled out


def tile_significance(cells: Cells) -> Significance:
    difference = cells.image - cells.reference
    variance = cells.variance * (1 if cells.has_error_bars else _correlation(difference, cells.variance))
    level = np.maximum(np.abs(cells.image), np.abs(cells.reference))
    # A tile that missed its rare bright samples looks dark and quiet at once, so it is given the usual noise.
    usual = np.maximum(_noise_per_light(variance, level, 4), _noise_per_light(variance, level, max(level.shape)))
    visible = np.maximum(cells.unclipped, 0)
    sums = np.stack([difference, variance, usual * level, cells.may_exceed, cells.may_lack, cells.pixels, visible], -1)

    scales = math.ceil(math.log2(max(level.shape[:2]))) + 1
    marks, strength, detectable = np.zeros(level.shape[:2]), 0.0, []
    whole = remaining = sums
    findings = []
    for scale in range(scales):
        gap, above, below = _chance_bounds(whole, scales, cells.jump)
        strength = max(strength, float(np.max(np.maximum(gap / above, -gap / below))))
        detectable.append(float(np.median(np.min(np.maximum(above, below) / _lit(whole), axis=-1))))

        # What smaller tiles found is taken out, or it would mark all the larger ones around it.
        gap, above, below = _chance_bounds(remaining, scales, cells.jump)
        found = _marks(np.where(gap > 0, gap / above, gap / below), gap / _lit(remaining))
        marks = np.where(marks, marks, enlarged(found, 2**scale, marks.shape))
        findings += [marks] if marks.any() else []
        whole, remaining = block_sums(whole, 2), block_sums(remaining * (found == 0)[..., None, None], 2)
    by_tone = _tone_excess(sums, cells)
    if not findings:
        marks = _marks(by_tone, TONE_MARK * np.sign(by_tone))
    strength = max(strength, float(np.abs(by_tone).max()))
    cores = findings[:2][-1] if findings else marks
    return Significance(
        marks, cores, strength, detectable[-1], detectable[max(scales - 4, 0)], _unexcluded(sums, cells.jump)
    )


def _marks(excess: Array, relative: Array) -> Array:
    """Each tile's relative difference in the channel that differs most, or 0 if chance could explain it."""
    worst = np.abs(excess).argmax(axis=-1)[..., None]
    return np.take_along_axis(relative * (np.abs(excess) > 1), worst, axis=-1)[..., 0]


def _lit(sums: Array) -> Array:
    """The denominator of a relative difference: a tile's unclipped light, but at least `DARK` a pixel."""
    return np.asarray(np.maximum(sums[..., 6], DARK * sums[..., 5]) + 1e-300)


def _tone_excess(sums: Array, cells: Cells) -> Array:
    """Tests the pool of all cells below each brightness, wherever they lie. Tiles miss a wrong curve in dim colours.

    Returns for each cell its pool's difference, divided by what chance allows.
    """
    # The brightness comes from the neighbours, because sorting by a cell's own noise would bias its difference.
    near = np.pad(np.abs(cells.reference) / sums[..., 5], ((1, 1), (1, 1), (0, 0)), "reflect")
    level = np.maximum.reduce([near[:-2, 1:-1], near[2:, 1:-1], near[1:-1, :-2], near[1:-1, 2:]])
    tones = np.log2(np.clip(level / max(level.mean(), 1e-300) * 2**DIMMEST_TONE, 1, 2 ** (DIMMEST_TONE + 3))).astype(
        int
    )
    terms = [*np.moveaxis(sums, -1, 0), sums[..., 1] ** 1.5]
    difference, variance, _, may_exceed, may_lack, pixels, light, cubes = (
        np.bincount(tones.ravel(), term.ravel()).cumsum() for term in terms
    )
    jump = np.maximum(cubes / np.maximum(variance, 1e-300), cells.jump)
    # A pixel's channels share their noise, hence the 3.
    noise = TONE_CRITICAL * np.sqrt(3 * variance) + JUMPS * jump + TONE_SLACK * light
    allowed = noise + np.where(difference > 0, may_exceed, may_lack) + 1e-300
    return np.asarray(np.where(pixels >= FEWEST_IN_A_TONE, difference / allowed, 0)[tones])


def enlarged(tiles: Array, times: int, shape: tuple[int, ...]) -> Array:
    return np.asarray(tiles[np.arange(shape[0])[:, None] // times, np.arange(shape[1]) // times])


def _chance_bounds(sums: Array, scales: int, jump: float) -> tuple[Array, Array, Array]:
    """Each tile's difference, and how far above and below zero that could lie by chance."""
    difference, variance, usual_variance, may_exceed, may_lack, pixels, _ = np.moveaxis(sums, -1, 0)
    counts, which = np.unique(pixels, return_inverse=True)
    critical = -stdtrit(np.maximum(counts / 2, 1), FALSE_ALARMS / scales / (2 * difference.size))
    noise = critical[which].reshape(pixels.shape) * np.sqrt(np.maximum(variance, usual_variance)) + JUMPS * jump
    return difference, noise + may_exceed + 1e-300, noise + may_lack + 1e-300


def _unexcluded(sums: Array, jump: float) -> float:
    difference, variance, usual_variance, may_exceed, may_lack, pixels, visible = sums.sum(axis=(0, 1)).T
    noise = -stdtrit(max(pixels[0] / 2, 1), 0.025) * np.sqrt(np.maximum(variance, usual_variance)) + jump
    furthest = np.maximum(difference + may_lack, may_exceed - difference) + noise
    return float(furthest.sum() / max(visible.sum(), DARK * pixels.sum()))


def _noise_per_light(variance: Array, level: Array, side: int) -> Array:
    return enlarged(block_sums(variance, side) / np.maximum(block_sums(level, side), 1e-300), side, level.shape)


def _correlation(difference: Array, variance: Array) -> float:
    """The factor by which correlated pixels raise a cell's variance, as after JPEG or a wide pixel filter."""
    corners = [(slice(y, y - 1 or None), slice(x, x - 1 or None)) for y in (0, 1) for x in (0, 1)]
    contrast = sum(sign * difference[corner] for sign, corner in zip((1, -1, -1, 1), corners, strict=True))
    expected = np.sum([variance[corner] for corner in corners], axis=0)
    if not (expected > 0).any():
        return 1
    noisy = expected >= np.median(expected[expected > 0])
    ratio = np.median(np.square(contrast)[noisy] / expected[noisy]) / MEDIAN_OF_A_SQUARED_NORMAL
    return float(np.clip(ratio, 1, MOST_CORRELATION))
