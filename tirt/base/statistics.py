"""Statistical tests and fits that the demos and the test suite share."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

FEWEST_EXPECTED = 5  # below this a bin's count is too far from normal


def chi_squared(counts: ArrayLike, expected: ArrayLike, variance: ArrayLike = 0) -> tuple[float, int, float]:
    """Pearson's χ², its degrees of freedom and its p-value, with sparse bins pooled.

    Unlike scipy's, it notices a pdf that does not sum to 1. `variance` is that of `expected`, if it is an estimate.
    """
    counts, expected, variance = np.ravel(counts), np.ravel(expected), np.ravel(np.add(expected, variance))
    sparse = expected < FEWEST_EXPECTED
    misfit = np.sum((counts - expected)[~sparse] ** 2 / variance[~sparse])
    misfit += (counts - expected)[sparse].sum() ** 2 / max(variance[sparse].sum(), 1)
    freedom = int((~sparse).sum() + expected[sparse].any()) - 1
    return float(misfit), freedom, float(chdtrc(freedom, misfit))


def fitted_slope(counts: ArrayLike, errors: ArrayLike) -> tuple[float, float]:
    """The slope of log RMS error against log sample count, and that slope's standard error.

    `errors` has a row of independent runs for each count.
    """
    squares, x = np.asarray(errors) ** 2, np.log(np.asarray(counts))
    mean_square = squares.mean(axis=1)
    weights = (x - x.mean()) / np.sum((x - x.mean()) ** 2)
    relative_variance = squares.var(axis=1, ddof=1) / squares.shape[1] / mean_square**2
    return float(weights @ np.log(mean_square) / 2), float(np.sqrt(weights**2 @ relative_variance) / 2)
