"""The framebuffer: for each pixel, the mean of its samples and their spread.

A plain sum in single precision drifts long before 2²⁴ samples, and many GPUs have no other. So a pixel sums only how
far its samples lie from the mean at its last small batch, and those differences mostly cancel.
"""

from tirt.base import limits
from tirt.base.arrays import Array
from tirt.images.relmse import DARK
from tirt.rendering.spread import Spread, ends_large_batch, ends_small_batch, stratification_gain, with_batch
from tirt.runtime import backend, read_back
from tirt.runtime.bits import divide, is_finite, not_a_number
from tirt.runtime.prelude import DeviceArray, Field, Record, Ref, ti, vec2, vec3

SMALLEST_CAPACITY = 2**19
TILE = 16  # one pixel has too few large batches, so those of a tile are pooled


@ti.dataclass
class Tally(Record):
    """The running mean of a few samples of one pixel."""

    mean: vec3
    kept: ti.i32
    dropped: ti.i32  # samples left out because they were NaN or infinite


@ti.func
def add_sample(tally: Ref[Tally], radiance: vec3) -> None:
    if is_finite(radiance.sum()):
        tally.kept += 1
        tally.mean += (radiance - tally.mean) / tally.kept  # unlike a sum, exact for a constant
    else:
        tally.dropped += 1


@ti.func
def _mean(base: vec3, excess: vec3, kept: ti.i32) -> vec3:
    return base + excess / ti.max(kept, 1)


@ti.data_oriented
class Film:
    def __init__(self, capacity: int) -> None:
        self.excess = vec3.field(shape=capacity)  # the sum of sample - small.mean
        self.kept = ti.field(ti.i32, capacity)
        self.dropped = ti.field(ti.i32, capacity)
        self.small, self.large = Spread.field(shape=capacity), Spread.field(shape=capacity)
        self.pooled = vec2.field(shape=capacity // TILE + limits.MAX_SIDE)  # for each row of each tile

    @ti.kernel
    def clear(self, pixels: ti.i32):  # type: ignore[no-untyped-def]
        for pixel in range(pixels):
            self.excess[pixel], self.kept[pixel], self.dropped[pixel] = 0, 0, 0
            self.small[pixel], self.large[pixel] = Spread(), Spread()

    @ti.kernel
    def add(self, tallies: Field, count: ti.i32, first_pixel: ti.i32, pixels: ti.i32, cells: ti.i32):  # type: ignore[no-untyped-def]
        """Adds tally i to pixel `(first_pixel + i) % pixels`. A pixel's go in order, so sums are reproducible."""
        for first in range(ti.min(count, pixels)):
            pixel, row = divide(first_pixel + first, pixels)[1], first
            excess, kept, dropped = self.excess[pixel], self.kept[pixel], self.dropped[pixel]
            small, large = self.small[pixel], self.large[pixel]
            while row < count:
                tally = tallies[row]
                excess += (tally.mean - small.mean) * tally.kept
                kept += tally.kept
                dropped += tally.dropped
                if ends_large_batch(kept + dropped, cells):
                    large = with_batch(large, _mean(small.mean, excess, kept), kept + dropped)
                if ends_small_batch(kept + dropped):
                    small, excess = with_batch(small, _mean(small.mean, excess, kept), kept + dropped), vec3(0)
                row += pixels
            self.excess[pixel], self.kept[pixel], self.dropped[pixel] = excess, kept, dropped
            self.small[pixel], self.large[pixel] = small, large

    @ti.func
    def mean_at(self, pixel: ti.i32) -> vec3:
        return _mean(self.small[pixel].mean, self.excess[pixel], self.kept[pixel])

    def develop(self, image: Array, stratifies: bool, steepest: float) -> int:
        """Fills `image[0]` with the means and `image[1]` with their standard errors, or NaN where they are unknown.

        Returns how many pixels dropped a sample.
        """
        with read_back.filling(image) as floats:
            return int(self._develop(floats, *image.shape[1:3], stratifies, steepest))

    @ti.kernel
    def _develop(
        self, floats: DeviceArray, height: ti.i32, width: ti.i32, stratifies: ti.i32, steepest: ti.f32
    ) -> ti.i32:
        spoilt = 0
        tiles_across = (width + TILE - 1) // TILE
        for strip in range(tiles_across * height if stratifies else 0):
            y, tile = divide(strip, tiles_across)
            row, left = y * width, tile * TILE
            self.pooled[strip] = self._relative_variances(row + left, row + ti.min(left + TILE, width))
        for pixel in range(width * height):
            y, x = divide(pixel, width)
            if self.dropped[pixel] > 0:
                spoilt += 1
            mean, kept = self.mean_at(pixel), self.kept[pixel]
            variance = with_batch(self.small[pixel], mean, kept + self.dropped[pixel]).variance
            pooled, top = vec2(0), y - y % TILE
            for row in range(top, ti.min(top + TILE, height) if stratifies else top):
                pooled += self.pooled[row * tiles_across + x // TILE]
            is_known = (kept > 1) & (variance.x >= 0)
            stderr = ti.sqrt(variance * stratification_gain(pooled[0], pooled[1], steepest) / kept)
            for channel in ti.static(range(3)):
                floats[3 * pixel + channel] = ti.select(kept > 0, mean[channel], not_a_number())
                floats[3 * (width * height + pixel) + channel] = ti.select(is_known, stderr[channel], not_a_number())
        return spoilt

    @ti.func
    def _relative_variances(self, first: ti.i32, end: ti.i32) -> vec2:
        """The relative variance summed over a range of pixels, as estimated from small batches and from large."""
        sums = vec2(0)
        for pixel in range(first, end):
            mean, taken = self.mean_at(pixel), self.kept[pixel] + self.dropped[pixel]
            small, large = with_batch(self.small[pixel], mean, taken), with_batch(self.large[pixel], mean, taken)
            if (small.variance.x >= 0) & (large.variance.x >= 0):
                sums += vec2((small.variance / (mean**2 + DARK)).sum(), (large.variance / (mean**2 + DARK)).sum())
        return sums

    @ti.kernel
    def read_state(self, kept: DeviceArray, spreads: DeviceArray):  # type: ignore[no-untyped-def]
        """Copies out each pixel's sample count and batch statistics, which `restore` needs besides the mean."""
        for pixel in kept:
            kept[pixel] = self.kept[pixel]
            for size, field in ti.static(enumerate((self.small, self.large))):
                spreads[pixel, size, 6] = field[pixel].taken
                for channel in ti.static(range(3)):
                    spreads[pixel, size, channel] = field[pixel].variance[channel]
                    spreads[pixel, size, 3 + channel] = field[pixel].mean[channel]

    @ti.kernel
    def restore(self, mean: DeviceArray, kept: DeviceArray, taken: DeviceArray, spreads: DeviceArray):  # type: ignore[no-untyped-def]
        for pixel in kept:
            self.kept[pixel], self.dropped[pixel] = kept[pixel], taken[pixel] - kept[pixel]
            for channel in ti.static(range(3)):
                excess = (mean[pixel, channel] - spreads[pixel, 0, 3 + channel]) * kept[pixel]
                self.excess[pixel][channel] = ti.select(kept[pixel] > 0, excess, 0)
            for size, field in ti.static(enumerate((self.small, self.large))):
                field[pixel].taken = spreads[pixel, size, 6]
                for channel in ti.static(range(3)):
                    field[pixel].variance[channel] = spreads[pixel, size, channel]
                    field[pixel].mean[channel] = spreads[pixel, size, 3 + channel]


@backend.once_per_runtime
def _film(capacity: int, number: int) -> Film:
    return Film(capacity)


def blank_film(pixels: int, number: int = 0, room: int = 0) -> Film:
    """A cleared film. Each `number` is a separate film; sizes up to `room` pixels share one, and so its kernels."""
    film = _film(backend.capacity_for((Film, number), max(pixels, room), SMALLEST_CAPACITY), number)
    film.clear(pixels)
    return film


def largest_capacity() -> int:
    """The most pixels that a render can have without allocating a new film."""
    return max(backend.capacities_of((Film, 0)), default=0)
