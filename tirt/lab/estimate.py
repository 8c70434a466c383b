"""What an integration returns, and how its error is worked out."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from tirt.base.arrays import Array
from tirt.base.errors import InputError
from tirt.lab.sampling_plan import SamplingPlan

CRITICAL_SKEW = 2  # skewness is significant past this many standard errors, each √(6 / replicates)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A Monte Carlo estimate. Its figures are floats, or arrays for a vector integrand, and NaN where unknown."""

    estimate: Any
    stderr: Any
    """The standard error of `estimate`, rounding included."""
    std: Any
    """The standard deviation of one sample, with Bessel's correction."""
    samples: int
    """The samples taken, which for a stratified grid may be fewer than were asked for."""
    seconds: float
    """The time spent sampling, without start-up, compilation and read-back."""
    sampler: str
    precision: str
    backend: str
    replicates: Array = field(repr=False)
    """The estimates of the independent parts into which the samples were divided."""

    @property
    def efficiency(self) -> Any:
        """1 / (variance of the estimate × seconds)."""
        with np.errstate(divide="ignore", over="ignore"):
            return _plain(1 / (np.square(self.stderr) * self.seconds))

    def interval(self, confidence: float = 0.95) -> tuple[Any, Any]:
        """A confidence interval by Student's t. If rare samples skew the replicates, it is shifted towards them."""
        from scipy.special import stdtrit

        observations = self.samples if self.sampler == "independent" else len(self.replicates)
        t = stdtrit(observations - 1, (1 + confidence) / 2)
        # As in Wilson's interval for a proportion: with more rare samples, the variance would be larger too.
        lean = t * t * _rare_jump(self.replicates) / 2
        reach = np.hypot(t * self.stderr, lean)
        return _plain(self.estimate + lean - reach), _plain(self.estimate + lean + reach)

    def __getitem__(self, component: int) -> Self:
        """The estimate of one component of a vector integrand."""
        figures = {name: getattr(self, name)[component].item() for name in ("estimate", "stderr", "std")}
        return replace(self, **figures, replicates=self.replicates[:, component])


def _rare_jump(replicates: Array) -> Array:
    """How far one rare sample moves the estimate, from the replicates' skew; 0 if chance could explain that."""
    count, deviations = len(replicates), replicates - replicates.mean(axis=0)
    size = np.abs(deviations).max(axis=0)
    second, third = (np.mean((deviations / np.where(size > 0, size, 1)) ** power, axis=0) for power in (2, 3))
    is_skewed = third**2 > CRITICAL_SKEW**2 * 6 / count * second**3
    return np.where(is_skewed, size * third / np.maximum(second, 1 / count) / count, 0)


def _plain(figure: Any) -> Any:
    """Converts a NumPy scalar, which would print as np.float64(...), to a float. An array is unchanged."""
    return figure if np.ndim(figure) else float(figure)


def from_sums(
    plan: SamplingPlan, sums: Array, pivot: Array, scale: float, coarseness: float, seconds: float, backend: str
) -> Estimate:
    """Builds an `Estimate` from `sums`, which are exact fractions, so nothing is rounded before the subtractions.

    `sums` has two rows for each component, of value - pivot and of its square, and a column for each replicate.
    """
    real = np.finfo(plan.dtype)
    count, total, total_square = plan.samples, sums[::2].sum(axis=1), sums[1::2].sum(axis=1)
    if np.any((total != 0) & (total_square < count * float(real.tiny / real.eps))):
        raise InputError("integrand", f"is so small that its square underflows {plan.precision} precision; scale it up")
    offsets = sums[::2] / np.array(plan.samples_by_replicate(), object)
    std = _std_from_squares(np.maximum(total_square - total * total / count, 0), count - 1)
    if plan.sampler == "independent":
        stderr = std / math.sqrt(count)
    else:
        deviations = offsets - (total / count)[:, None]
        stderr = _std_from_squares((deviations**2).sum(axis=1), plan.replicates * (plan.replicates - 1))
    mean = pivot + (total / count).astype(float)
    # Rounding is much the same in every replicate, so their spread cannot show it.
    stderr = np.hypot(stderr, 2 * float(real.eps) * (np.abs(mean) + coarseness * std))
    return Estimate(
        estimate=scale * mean,
        stderr=scale * stderr,
        std=scale * std,
        samples=count,
        seconds=seconds,
        sampler=plan.sampler,
        precision=plan.precision,
        backend=backend,
        replicates=scale * (pivot + offsets.T.astype(float)),
    )


def _std_from_squares(squares: Array, freedom: int) -> Array:
    return np.sqrt((squares / freedom).astype(float)) if freedom else np.full(len(squares), np.nan)
