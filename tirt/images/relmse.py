"""Relative mean squared error (relMSE): an image's error as one number."""

import numpy as np

from tirt.base.arrays import Array
from tirt.images.sizes import bands

DARK = 0.01  # relMSE is variance / (value² + DARK), so that black does not count without limit


@np.errstate(over="ignore", invalid="ignore")  # past 10¹⁹, a square is infinite
def relative_error(mean: Array, stderr: Array) -> float:
    """The square root of relMSE, or NaN if any pixel's error is unknown.

    A lucky sample raises a pixel's value along with its error, which would hide that error. So, as far as its error
    allows, a pixel's value is taken from its four neighbours.
    """
    height, width, _ = mean.shape
    total = 0.0
    for rows in bands(height, width):
        top, end = rows.start, rows.stop
        near = np.pad(mean[max(top - 1, 0) : end + 1], ((int(top == 0), int(end == height)), (1, 1), (0, 0)), "reflect")
        value = (near[:-2, 1:-1] + near[2:, 1:-1] + near[1:-1, :-2] + near[1:-1, 2:]) / 4
        value = np.minimum(np.maximum(value, mean[rows] - stderr[rows]), mean[rows] + stderr[rows])
        total += float(np.sum(stderr[rows] ** 2 / (value**2 + DARK)))
    return float(np.sqrt(total / mean.size))
