"""One sample in each cell of a square grid over the pixel, and plain random numbers after that."""

import math

from tirt.runtime.bits import BELOW_ONE
from tirt.runtime.prelude import OnDevice, Ref, ti, vec2
from tirt.sampling.sampler import Sample, Sampler, random_words


class Stratified(Sampler):
    def strata(self, spp: int) -> int:
        return math.isqrt(spp)

    @ti.func
    def draw(self: OnDevice, sample: Ref[Sample], dimension: ti.i32) -> vec2:
        u = self.random(sample, dimension)
        if dimension == 0:
            u = ti.min((_cell_of(sample) + u) / sample.strata, BELOW_ONE)
        return u


@ti.func
def _cell_of(sample: Ref[Sample]) -> vec2:
    """The sample's cell of the grid.

    One colour of a chessboard comes first and then the other, because the two differ by just the error of the whole.
    Within a colour the cells are scattered from a random start, so that an interrupted render is unbiased too.
    """
    side = sample.strata
    cells, half = side * side, side * side >> 1
    turn = ti.raw_mod(sample.index, cells)
    if turn < 2 * half:
        colour = ti.i32(turn >= half)
        turn = 2 * ti.raw_mod((turn - colour * half) * sample.stride, half) + colour
    cell = ti.raw_mod(turn + ti.i32(random_words(sample.key, 0).x >> 2), cells)
    row = ti.raw_div(cell, side)
    return vec2((cell - row * side) ^ (row & ~side & 1), row)


def stride_for(strata: int) -> int:
    """A step through the cells of one colour that visits them all, far from those just visited."""
    half = max(strata**2 // 2, 1)
    longest = min(round(half * (3 - math.sqrt(5)) / 2) + 1, 2**31 // half - 1)
    return next(stride for stride in range(longest, 0, -1) if math.gcd(stride, half) == 1)
