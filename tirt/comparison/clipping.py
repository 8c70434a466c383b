"""Estimates the light that an 8-bit picture lost where noise was clipped at 1, which makes noisy pictures too dark.

`which` is "image" or "reference": the picture that a term is about, and the start of the term's name.
"""

import numpy as np

from tirt.base.arrays import Array
from tirt.comparison.pictures import Picture

DIM = 0.8  # a "leap" is a pixel that is clipped in one picture and below this in the other
FALLING_TAIL = 2.7  # if a leap takes several samples, this many times more pixels get half way to 1 than reach it
VERY_NOISY = 0.25  # a pixel's standard deviation divided by the mean
# Bounds on a leap's mean overshoot above 1 in the books' scenes: from 16 spp up, and below 16 spp.
USUAL_EXCESS, FEW_SAMPLES_EXCESS = 1.25, 30
MOST_IN_COMMON = 0.8  # the share of the loss that cancels between pictures with equally many leaps


def clipping_terms(which: str, picture: Picture, own: Array, other: Array) -> tuple[dict[str, Array], dict[str, Array]]:
    """Per-pixel terms: those to sum by cell, and those to sum overall. `own` and `other` are the clipped pictures."""
    clipped = own >= 1
    if picture.stderr is not None:
        return {
            f"{which} clipped": clipped,
            f"{which} lost": clipped * np.minimum(picture.linear() - 1, picture.stderr),
        }, {}
    alone = ~(np.roll(clipped, 1, axis=1) & np.roll(clipped, -1, axis=1))  # a run is a lamp or a sky, not noise
    by_cell = {f"{which} clipped": clipped, f"{which} leaps": (clipped & alone) * (1 - other)}
    dim = alone & (other < DIM)
    return by_cell, {f"{which} all the way": clipped & dim, f"{which} half way": (2 * own >= 1 + other) & dim}


def lost_to_clipping(sums: dict[str, Array], which: str, variance: Array) -> Array | float:
    """A generous estimate of the light that each cell lost to clipping.

    Near 1, it is a standard deviation for each clipped pixel. Those that leapt there from far below may have gone
    much further, above all in a very noisy picture in which few stopped half way: there one sample is enough.
    """
    if f"{which} leaps" not in sums:
        return sums.get(f"{which} lost", 0)
    other = "reference" if which == "image" else "image"
    leaps, light = sums[f"{which} leaps"], np.abs(sums[other])
    lost = sums[f"{which} clipped"] * np.sqrt(variance / sums["pixels"]) + USUAL_EXCESS * leaps
    tail_falls = sums[f"{which} half way"].sum() >= FALLING_TAIL * sums[f"{which} all the way"].sum()
    if sums["deviations"].sum() > VERY_NOISY * sums[which].sum() and not tail_falls:
        lost += light * min(FEW_SAMPLES_EXCESS * leaps.sum() / max(light.sum(), 1e-300), 1)  # in cells without one too
    in_common = min(np.sum(sums.get(f"{other} leaps", 0)) / max(leaps.sum(), 1e-300), 1)
    return np.asarray(lost * (1 - MOST_IN_COMMON * in_common))
