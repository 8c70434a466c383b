"""Vector maths on NumPy arrays. The last axis holds x, y and z."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

PARALLEL = 1e-9  # the sine of an angle that is only rounding
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def cross(a: Array, b: Array) -> Array:
    """The cross product. The overhead of `np.cross` would be a large part of packing a small scene."""
    return np.asarray(a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT])


def length(a: Array) -> Array:
    return np.sqrt(dot(a, a))


def unit(a: Array) -> Array:
    return np.asarray(a / length(a)[..., None])


def triples(values: Iterable[Iterable[float]]) -> Array:
    return np.fromiter(itertools.chain.from_iterable(values), float).reshape(-1, 3)
