"""Estimates a pixel's error by batch means: from how its mean moves as batches of samples arrive.

The samples of a stratified or Sobol pixel depend on each other, so their own variance says little about the error of
their mean. But a batch of consecutive samples is well spread by itself, and batches differ by about their own errors.
Small batches are many, and show how noisy each pixel is. Large ones are few, and show what stratification gains.
"""

from tirt.runtime.prelude import Record, Ref, ti, vec3

SMALL_BATCHES_PER_DOUBLING = 4
SOBOL_MARGIN = 1.2  # where Sobol's gains are mild, the last doubling of samples may bring none, or even lose a little


@ti.dataclass
class Spread(Record):
    variance: vec3  # of the mean, times the samples taken; negative until there are two batches
    mean: vec3  # the pixel's mean when its last batch ended
    taken: ti.f32  # the number of samples taken by then


@ti.func
def with_batch(spread: Ref[Spread], mean: vec3, taken: ti.i32) -> Spread:
    """Adds a finished batch. As in Welford's update it is compared with all earlier samples, and weighted by size."""
    variance, batch = spread.variance, taken - spread.taken
    if spread.taken == 0:
        variance = vec3(-1)
    elif batch > 0:
        share = ti.select(variance.x < 0, 1, ti.min(batch / spread.taken, 1))
        variance = (1 - share) * variance + share * spread.taken / batch * taken * (mean - spread.mean) ** 2
    return Spread(variance, mean, taken)


@ti.func
def ends_small_batch(taken: ti.i32) -> ti.u1:
    """Whether a small batch ends at this count: 1 to 8, 10, 12, 14, 16, 20, 24 and so on, if a job ends there too."""
    return taken // (2 * SMALL_BATCHES_PER_DOUBLING) < (taken & -taken)


@ti.func
def ends_large_batch(taken: ti.i32, cells: ti.i32) -> ti.u1:
    """Whether a large batch ends here: at half the stratified `cells` (1 for other samplers), and each doubling."""
    return (taken == cells // 2) | ((taken >= cells) & (_odd_part(taken) == _odd_part(cells)))


@ti.func
def _odd_part(count: ti.i32) -> ti.i32:
    return count >> ti.math.popcnt((count & -count) - 1)


@ti.func
def stratification_gain(by_small_batches: ti.f32, by_large_batches: ti.f32, steepest: ti.f32) -> ti.f32:
    """The factor that converts the variance estimated from small batches into that of all the samples together.

    Sobol points gain again from the large batches to the whole. Under a power law that is the same ratio once more,
    but laws flatten, so only about its square root is counted on: none of a mild gain, and no more than `steepest`.
    """
    ratio = ti.select(by_small_batches > 0, by_large_batches / by_small_batches, 1)
    return ratio * ti.sqrt(ti.math.clamp(ratio * (1 + ratio / 2), steepest, ti.select(steepest < 1, SOBOL_MARGIN, 1)))
