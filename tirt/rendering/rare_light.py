"""Light that only chance can find, and the error that it may hide until a sample has found it."""

import math
from dataclasses import dataclass

import numpy as np

from tirt.base.arrays import Array
from tirt.images.relmse import DARK

MOST_UNSEEN = 3  # what was expected this many times has, 19 times in 20, come at least once
GLARING = 100  # times the image's brightness


@dataclass(frozen=True)
class RareLight:
    """The brightest sample that a render may have missed so far, and how many such may be overdue."""

    radiance: float = 0
    source: str = ""
    count: float = MOST_UNSEEN

    def hidden_error(self, mean: Array, spp: int) -> float:
        """What they would add to the relative error, if they fell on the darkest pixels."""
        if not self.radiance:
            return 0
        darkest = float(np.fmin.reduce(mean, axis=None))
        return self.radiance / max(spp, 1) * math.sqrt(self.count / (mean.size / 3) / (darkest * darkest + DARK))

    def is_glaring(self, mean: Array) -> bool:
        """Whether it is so bright beside the image that a user should hear of it."""
        return self.radiance > GLARING * math.sqrt(DARK) and self.radiance > GLARING * float(mean.mean(dtype=float))

    def __str__(self) -> str:
        return f"light from {self.source} is found only by chance, in samples as bright as {self.radiance:.3g}"
