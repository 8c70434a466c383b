"""Arithmetic on the cells of a uniform grid."""

import numpy as np

from tirt.base.arrays import Array
from tirt.grid.bounds import Bounds

MOST_CELLS_A_SIDE = 2**14
STEPS_PER_HALVING = 4


def sample_of(bounds: Bounds, count: int) -> Bounds:
    """At random, because every nth shape of a lattice could lie in one row."""
    return bounds if len(bounds) <= count else bounds[np.random.default_rng(0).integers(len(bounds), size=count)]


def longest_sides(bounds: Bounds) -> Array:
    x, y, z = (bounds.high - bounds.low).T
    return np.asarray(np.maximum(np.maximum(x, y), z))


def possible_sizes(extent: Array, most_cells: int) -> Array:
    """Rows of cell counts along x, y and z, from one cell to the most allowed, each with cells nearly cubic."""
    along_longest = 2 ** np.arange(0, np.log2(MOST_CELLS_A_SIDE), 1 / STEPS_PER_HALVING)
    sizes = np.maximum(np.round(along_longest[:, None] * extent / extent.max()), 1).astype(int)
    return np.asarray(sizes[sizes.prod(axis=1) <= most_cells])


def finest_of(sizes: Array, extent: Array, shortest_side: float) -> Array:
    """The last of `possible_sizes` whose cells are no shorter than that."""
    return np.asarray(sizes[sizes.max(axis=1) <= max(1, extent.max() / shortest_side)][-1])


def places_of(points: Array, whole: Bounds, size: Array) -> Array:
    """The cell of each point, along x, y and z."""
    places = (points - whole.low) * (size / np.maximum(whole.high - whole.low, np.finfo(np.float32).tiny))
    return np.asarray(np.minimum(places.astype(np.int32), size.astype(np.int32) - 1))


def cells_of(points: Array, whole: Bounds, size: Array) -> Array:
    """The cell of each point, as one number in which z runs fastest."""
    return np.asarray(np.ravel_multi_index(tuple(places_of(points, whole, size).T), size))
