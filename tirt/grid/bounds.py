"""Bounding boxes along the axes, a row for each shape."""

from dataclasses import dataclass

import numpy as np

from tirt.base.arrays import Array


@dataclass(frozen=True)
class Bounds:
    low: Array
    high: Array

    def __len__(self) -> int:
        return len(self.low)

    def __getitem__(self, rows: Array) -> "Bounds":
        return Bounds(self.low[rows], self.high[rows])

    def centres(self) -> Array:
        return np.asarray((self.low + self.high) / 2)

    def whole(self) -> "Bounds":
        """One box around them all."""
        # NumPy is slow along a short last axis.
        low, high = ([end(axis) for axis in side.T] for side, end in ((self.low, np.min), (self.high, np.max)))
        return Bounds(np.array(low), np.array(high))
