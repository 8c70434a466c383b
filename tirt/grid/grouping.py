"""Sorts shapes into groups that each suit one uniform grid, and a few left over to be scanned.

A uniform grid wants shapes of one size, evenly spread. So oversized shapes, strays and dense clusters are each taken
out into a group of their own. The groups are a flat list, and a ray tries every one.
"""

import numpy as np

from tirt.base.arrays import Array
from tirt.grid.bounds import Bounds
from tirt.grid.resolution import cells_of, finest_of, longest_sides, possible_sizes, sample_of

MOST_SCANNED = 32  # in a scene that has no grid
MOST_LEFT_OVER = 12  # a group this small is scanned too
MOST_GROUPS = 128
MOST_PASSES = 16  # over all the shapes
OVERSIZED = 4  # times the median size
STRAY_SHARE, STRAY_MARGIN = 0.01, 0.25
DENSE = 16  # times the mean density


def grouped(bounds: Bounds) -> tuple[Array, list[Array]]:
    """The rows to scan, and the rows of each grid."""
    everything = np.arange(len(bounds))
    if len(bounds) <= MOST_SCANNED:
        return everything, []
    done: list[Array] = []
    waiting, effort = [everything], 0
    while waiting:
        rows = waiting.pop()
        effort += len(rows)
        spare = MOST_GROUPS - len(done) - len(waiting) - 1
        may_split = len(rows) > MOST_LEFT_OVER and spare > 0 and effort <= MOST_PASSES * len(bounds)
        if may_split and len(parts := _parts(bounds[rows], spare)) > 1:
            waiting += [rows[part] for part in parts]
        else:
            done.append(rows)
    scanned = np.concatenate([everything[:0], *(rows for rows in done if len(rows) <= MOST_LEFT_OVER)])
    return np.sort(scanned), [rows for rows in done if len(rows) > MOST_LEFT_OVER]


def _parts(bounds: Bounds, spare: int) -> list[Array]:
    sizes = longest_sides(bounds)
    typical = float(np.median(sizes))
    label = sizes > OVERSIZED * typical
    if not label.any():
        label = _strays(bounds, typical)
    if not label.any():
        label = _clusters(bounds, typical, spare)
    parts = np.split(np.argsort(label, kind="stable"), np.bincount(label).cumsum())
    return [part for part in parts if len(part)]


def _strays(bounds: Bounds, typical: float) -> Array:
    """Those well outside the box that holds nearly all."""
    some = sample_of(bounds, 1024)
    few = min(max(MOST_LEFT_OVER, int(STRAY_SHARE * len(some))), len(some) // 8)
    low, high = np.partition(some.low, few, axis=0)[few], -np.partition(-some.high, few, axis=0)[few]
    margin = STRAY_MARGIN * (high - low) + typical / 2
    outside = (bounds.low < low - margin) | (bounds.high > high + margin)
    return np.asarray(outside[:, 0] | outside[:, 1] | outside[:, 2])


def _clusters(bounds: Bounds, typical: float, spare: int) -> Array:
    """For each shape the number of its cluster, or 0. Many clusters are better left to one fine grid."""
    whole = bounds.whole()
    extent = whole.high - whole.low
    size = finest_of(possible_sizes(extent, len(bounds) // 2), extent, typical)
    cell = cells_of(bounds.centres(), whole, size)
    dense = np.bincount(cell, minlength=size.prod()).reshape(size) > 2 * DENSE
    if dense.any():
        from scipy import ndimage

        cluster, count = ndimage.label(ndimage.maximum_filter(dense, 3))
        if count <= min(spare, 2 * len(bounds) ** (1 / 3)):
            return np.asarray(cluster.ravel()[cell], np.uint8)
    return np.zeros(len(bounds), bool)
