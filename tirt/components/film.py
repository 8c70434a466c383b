"""The framebuffer: for each pixel, the sum of its samples."""

from tirt.device import backend
from tirt.device.bits import is_finite, not_a_number
from tirt.device.prelude import Array, Record, Template, ti, vec3
from tirt.host import geometry, limits

SMALLEST_CAPACITY = 2**19


@ti.dataclass
class Tally(Record):
    """A few samples of one pixel."""

    mean: vec3
    kept: ti.i32
    dropped: ti.i32  # for not being finite


@ti.func
def add_sample(tally: Template, radiance: vec3) -> None:
    if is_finite(radiance.sum()):
        tally.kept += 1
        tally.mean += (radiance - tally.mean) / tally.kept  # unlike a sum, exact for a constant
    else:
        tally.dropped += 1


@ti.data_oriented
class Film:
    def __init__(self, capacity: int) -> None:
        self.sum = ti.Vector.field(3, ti.f64, capacity)  # a single-precision sum drifts long before 2²⁴ samples
        self.kept = ti.field(ti.i32, capacity)
        self.dropped = ti.field(ti.i32, capacity)

    @ti.kernel
    def clear(self, pixels: ti.i32):  # type: ignore[no-untyped-def]
        for pixel in range(pixels):
            self.sum[pixel], self.kept[pixel], self.dropped[pixel] = 0, 0, 0

    @ti.kernel
    def add(self, tallies: Template, count: ti.i32, first_pixel: ti.i32, pixels: ti.i32):  # type: ignore[no-untyped-def]
        """Tally i belongs to pixel `(first_pixel + i) % pixels`. A pixel's are added in order, so sums repeat."""
        for first in range(ti.min(count, pixels)):
            pixel, row = (first_pixel + first) % pixels, first
            total, kept, dropped = self.sum[pixel], self.kept[pixel], self.dropped[pixel]
            while row < count:
                tally = tallies[row]
                total += ti.cast(tally.mean, ti.f64) * tally.kept
                kept += tally.kept
                dropped += tally.dropped
                row += pixels
            self.sum[pixel], self.kept[pixel], self.dropped[pixel] = total, kept, dropped

    def develop(self, mean: geometry.Array) -> int:
        """Fills in the mean of each pixel, NaN where it has no sample. Returns how many samples were dropped."""
        return int(self._read(mean.reshape(-1, 3)))

    @ti.kernel
    def _read(self, mean: Array) -> ti.i64:
        dropped = ti.i64(0)
        for pixel in range(mean.shape[0]):
            if self.dropped[pixel] > 0:
                dropped += self.dropped[pixel]
            for channel in ti.static(range(3)):
                mean[pixel, channel] = not_a_number()
                if self.kept[pixel] > 0:
                    mean[pixel, channel] = ti.f32(self.sum[pixel][channel] / ti.f64(self.kept[pixel]))
        return dropped


_film_of_capacity = backend.once_per_runtime(Film)


def blank_film(pixels: int) -> Film:
    film = _film_of_capacity(min(backend.capacity_for(pixels, SMALLEST_CAPACITY), limits.MAX_PIXELS))
    film.clear(pixels)
    return film
