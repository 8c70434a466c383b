"""Light that paths find only by chance, and the error that it may hide until a sample has found it."""

import math
from dataclasses import dataclass

import numpy as np

from tirt.base.arrays import Array
from tirt.images.relmse import DARK

MOST_UNSEEN = 3  # the rule of three: an event expected 3 times occurs at least once with 95% probability
GLARING = 100  # times the image's brightness


@dataclass(frozen=True)
class RareLight:
    """The brightest sample that a render may have missed so far, and how many such may be overdue."""

    radiance: float = 0
    source: str = ""
    count: float = MOST_UNSEEN

    def hidden_error(self, mean: Array, spp: int) -> float:
        """The relative error that the missed samples would add, if they fell on the darkest pixels."""
        if not self.radiance:
            return 0
        darkest = float(np.fmin.reduce(mean, axis=None))
        return self.radiance / max(spp, 1) * math.sqrt(self.count / (mean.size / 3) / (darkest * darkest + DARK))

    def is_glaring(self, mean: Array) -> bool:
        """Whether this light is so much brighter than the image that the user should be warned."""
        return self.radiance > GLARING * math.sqrt(DARK) and self.radiance > GLARING * float(mean.mean(dtype=float))

    def __str__(self) -> str:
        return f"light from {self.source} is found only by chance, in samples as bright as {self.radiance:.3g}"
