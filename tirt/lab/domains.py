"""The regions that `tirt.integrate` integrates over."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tirt.base import limits
from tirt.base.arrays import Array
from tirt.base.errors import OptionError, quoted
from tirt.base.values import choice

DIRECTIONS = {"sphere": 4 * math.pi, "hemisphere": 2 * math.pi}
SLACK = 16  # how far past its bounds a point may round, in units of rounding error


@dataclass(frozen=True)
class Domain:
    kind: str  # "interval", "box" or one of DIRECTIONS, whose bounds are the unit square
    low: Array
    high: Array

    @property
    def dimensions(self) -> int:
        return len(self.low)

    @property
    def measure(self) -> float:
        return DIRECTIONS.get(self.kind) or math.prod((self.high - self.low).tolist())

    @property
    def coarseness(self) -> float:
        """The largest ratio of a bound's magnitude to the box's size. Floats in the box are that many times coarser."""
        return float(np.max(np.maximum(-self.low, self.high) / (self.high - self.low)))

    def axes(self, dtype: Any) -> Array:
        """A row for each axis: start, size, the lowest and highest floats inside, and how far past them x may round.

        Points are kept off the bounds themselves, where integrands often blow up.
        """
        with np.errstate(over="ignore"):
            exact = np.array([self.low, self.high, self.high - self.low])
            low, high, size = rounded = exact.astype(dtype)
        overflows = (np.isinf(rounded) != np.isinf(exact)).any(axis=0)
        lowest, highest = np.nextafter(low, high), np.nextafter(high, low)
        if np.any(overflows | (lowest >= high)):
            raise OptionError("domain", f"is too narrow or too far out for {np.dtype(dtype).itemsize * 8}-bit floats")
        slack = SLACK * np.finfo(dtype).epsneg * np.abs(np.nan_to_num([low, high], posinf=0, neginf=0)).max(axis=0)
        return np.stack([low, size, lowest, highest, slack], axis=1, dtype=dtype)

    def may_round_onto_bounds(self, dtype: Any) -> bool:
        """Whether start + size × u can round to a bound of the domain. For (0, 1) or (-1, 1) it cannot."""
        start, size, lowest, highest, _ = self.axes(dtype).T
        first, last = np.finfo(dtype).epsneg, 1 - np.finfo(dtype).epsneg
        is_exact = np.frexp(size)[0] == 0.5  # a product with a power of two
        return not np.all(is_exact & (start + size * first >= lowest) & (start + size * last <= highest))


def checked_domain(domain: Any, may_be_infinite: bool) -> Domain:
    if isinstance(domain, str):
        return Domain(choice("domain", domain, list(DIRECTIONS)), np.zeros(2), np.ones(2))
    try:
        bounds = np.array(domain, float)
    except (TypeError, ValueError):
        bounds = np.empty(0)
    if bounds.ndim not in (1, 2) or bounds.shape[-1] != 2 or not bounds.size:
        raise OptionError(
            "domain", f'must be (low, high), a list of those, "sphere" or "hemisphere", not {quoted(domain)}'
        )
    low, high = bounds.reshape(-1, 2).T
    if len(low) > limits.MAX_DIMENSIONS:
        raise OptionError("domain", f"{len(low):,} dimensions are past the limit of {limits.MAX_DIMENSIONS}")
    if not np.all(low < high):
        axis = np.argmin(low < high)
        raise OptionError("domain", f"each range is (low, high) with low < high, not ({low[axis]}, {high[axis]})")
    region = Domain("interval" if bounds.ndim == 1 else "box", low, high)
    if not may_be_infinite and not 0 < region.measure < math.inf:
        advice = "give a pdf and its inverse_cdf" if np.isinf(bounds).any() else "rescale it"
        raise OptionError("domain", f"has a volume of {region.measure}, so it cannot be sampled uniformly; {advice}")
    return region
