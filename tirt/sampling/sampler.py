"""The contract of a sampler."""

from typing import ClassVar

from tirt.kinds.kind import Kind, on_device
from tirt.runtime.bits import GOLDEN, mix, multiply_add, to_unit_interval
from tirt.runtime.internals import record
from tirt.runtime.prelude import OnDevice, Record, Ref, ti, uvec2, vec2
from tirt.sampling.philox import philox


@record
class Sample(Record):
    """Which sample of which pixel is being taken."""

    key: ti.u32  # a hash of the seed and the pixel
    index: ti.i32  # counts the pixel's samples
    strata: ti.i32  # what `Sampler.strata` gave
    stride: ti.i32  # for the stratified sampler


@ti.func
def pixel_key(seed: ti.u32, pixel: ti.i32) -> ti.u32:
    return mix(mix(seed ^ ti.u32(GOLDEN)) ^ mix(pixel))


@ti.func
def random_words(key: ti.u32, dimension: ti.i32) -> uvec2:
    """Two hashed words, which are the same for all the samples of a pixel."""
    return mix(multiply_add(2 * dimension + ti.Vector([1, 2]), ti.u32(GOLDEN), key))


class Sampler(Kind):
    """Gives uniform numbers in [0, 1), as a function of a `Sample` and a dimension.

    A dimension is a pair of numbers: 0 for the place in the pixel, 1 for the lens, and then three for each bounce.
    Those for time and for a material's lobes are past 50,000. A sampler keeps no state, so a sample is the same
    whichever thread takes it. Each number must be uniform over the pixels, and independent of the other dimensions.

    A sampler writes `draw` or `words`. Its keys are constants of the kernel.
    """

    key_roles = ("number",)
    is_independent: ClassVar[bool] = False  # whether a pixel's samples are; error bars allow for it if not

    @classmethod
    def required(cls) -> list[str]:
        return ["words"] if cls.draw is Sampler.draw else []

    @ti.func
    def draw(self: OnDevice, sample: Ref[Sample], dimension: ti.i32) -> vec2:
        """The pair of numbers."""
        return to_unit_interval(self.words(sample, dimension))

    @on_device
    def words(self: OnDevice, sample: Ref[Sample], dimension: ti.i32) -> uvec2:
        """The pair, as the first 32 binary digits of each."""

    @ti.func
    def random(self: OnDevice, sample: Ref[Sample], dimension: ti.i32) -> vec2:
        """Plain random numbers, for a sampler to build on."""
        return to_unit_interval(philox(uvec2(dimension, sample.index), sample.key))

    def strata(self, spp: int) -> int:
        """For a sampler that fills a square grid, its side. A render takes whole grids."""
        return 1

    def steepest_gain(self, spp: int) -> float:
        """The least that spp × variance can shrink to as the samples double, as `rendering/spread.py` explains."""
        return 1
