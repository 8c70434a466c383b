"""Tests for differences as fine as the noise, which sums over tiles cannot see: a shift, a blur, another texture."""

from dataclasses import dataclass

import numpy as np

from tirt.base.arrays import Array
from tirt.comparison.cells import block_sums, linear_pair
from tirt.comparison.pictures import Picture

REACH = 3
MOST_PIXELS, STRIP = 2**19, 64
CRITICAL = 6  # standard errors
SMALLEST_SHIFT, SMALLEST_LOSS = 0.25, 0.2


@dataclass(frozen=True)
class Detail:
    shift: tuple[float, float] = (0, 0)  # of the image, in pixels to the right and down, where that is significant
    loss: float = 0  # the share of the reference's fine contrast that the image lacks, if significant

    @property
    def differs(self) -> bool:
        return any(self.shift) or self.loss > 0


def fitted_detail(image: Picture, reference: Picture, uncertainty: float) -> Detail:
    """Regresses the difference on the reference's gradients and contrast. `uncertainty` is that of mean brightness."""
    width, height = image.size
    if min(width, height) < 8 * REACH:
        return Detail()
    tops = range(0, height - 2 * REACH, STRIP * -(-width * height // MOST_PIXELS))
    strips = [slice(top, top + STRIP + 2 * REACH) for top in tops]
    fits = np.concatenate([_fits(*linear_pair(image.viewed(rows), reference.viewed(rows))) for rows in strips])
    agreement, energy = fits[:, 0], np.maximum(fits[:, 1].sum(axis=0), 1e-300)
    slope = agreement.sum(axis=0) / energy
    stderr = np.sqrt(np.sum((agreement - slope * fits[:, 1]) ** 2, axis=0)) / energy
    least = np.array([SMALLEST_SHIFT, SMALLEST_SHIFT, SMALLEST_LOSS]) + uncertainty + CRITICAL * stderr
    right, down, loss = np.where(np.abs(slope) > least, -slope, 0).tolist()
    return Detail((right, down), max(loss, 0))


def _fits(ours: Array, theirs: Array) -> Array:
    """Per-cell sums of pattern × difference and of pattern², for the x gradient, y gradient and local contrast."""
    height, width, _ = ours.shape

    def moved(x: int, y: int) -> Array:
        return theirs[REACH + y : height - REACH + y, REACH + x : width - REACH + x]

    def ring(radius: int) -> Array:
        return np.asarray((moved(radius, 0) + moved(-radius, 0) + moved(0, radius) + moved(0, -radius)) / 4)

    # No pattern holds the pixel itself, whose noise is in the difference too.
    patterns = (moved(1, 0) - moved(-1, 0)) / 2, (moved(0, 1) - moved(0, -1)) / 2, ring(1) - ring(REACH)
    difference = ours[REACH:-REACH, REACH:-REACH] - moved(0, 0)
    sums = [
        [block_sums(pattern * other, 4).sum(axis=-1).ravel() for other in (difference, pattern)] for pattern in patterns
    ]
    return np.transpose(sums)
