"""Samplers: uniform numbers in [0, 1)², addressed by seed, pixel, sample and dimension.

A dimension is a pair of numbers, and dimension 0 is the position in the pixel. A sampler keeps no state, so a sample
is the same whichever thread takes it, and when.
"""

import math
from typing import Any

from tirt.runtime import backend
from tirt.runtime.bits import BELOW_ONE, GOLDEN, mix, multiply_add, reverse_bits, to_unit_interval
from tirt.runtime.prelude import Record, Template, ti, uvec2, vec2
from tirt.sampling import sobol
from tirt.sampling.philox import philox


@ti.dataclass
class Sample(Record):
    key: ti.u32  # from `pixel_key`
    index: ti.i32
    strata: ti.i32  # the side of the stratified sampler's grid
    stride: ti.i32  # from `stride_for`


@ti.func
def pixel_key(seed: ti.u32, pixel: ti.i32) -> ti.u32:
    return mix(mix(seed ^ ti.u32(GOLDEN)) ^ mix(pixel))


@ti.func
def random_words(key: ti.u32, dimension: ti.i32) -> uvec2:
    return mix(multiply_add(2 * dimension + ti.Vector([1, 2]), ti.u32(GOLDEN), key))


@ti.data_oriented
class Sampler:
    """A subclass gives `words`, the 32 binary digits of each number."""

    words: Any

    @ti.func
    def draw(self, sample: Template, dimension: ti.i32) -> vec2:
        return to_unit_interval(self.words(sample, dimension))


class Independent(Sampler):
    """Plain random numbers."""

    @ti.func
    def words(self, sample: Template, dimension: ti.i32) -> uvec2:
        return philox(uvec2(dimension, sample.index), sample.key)


class Stratified(Independent):
    """One sample in each cell of a square grid over the pixel, and plain random numbers after that."""

    @ti.func
    def draw(self, sample: Template, dimension: ti.i32) -> vec2:
        u = to_unit_interval(self.words(sample, dimension))
        if dimension == 0:
            u = ti.min((_cell_of(sample) + u) / sample.strata, BELOW_ONE)
        return u


@ti.func
def _cell_of(sample: Template) -> vec2:
    """First one colour of a chessboard and then the other, because the two differ by just the error of the whole.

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


class Sobol(Sampler):
    """Owen-scrambled Sobol points, stratified in every pair. Each run of 2^digits samples is scrambled afresh."""

    def __init__(self, digits: int = 16) -> None:
        table = sobol.lookup_table(digits)
        self.digits, self.table = digits, ti.field(getattr(ti, f"u{2 * digits}"), table.shape)
        self.table.from_numpy(table)

    @ti.func
    def words(self, sample: Template, dimension: ti.i32) -> uvec2:
        pair, index = dimension & (sobol.PAIRS - 1), sample.index
        point = self.table[pair, index & 255]
        for byte in ti.static(range(1, self.digits // 8)):
            point ^= self.table[pair, 256 * byte + ((index >> 8 * byte) & 255)]
        seeds = random_words(sample.key ^ ti.u32(index >> ti.static(min(self.digits, 31))), dimension)
        # Half the pixels swap x and y. Else two pairs that move together would do so everywhere, unseen by error bars.
        swap = (seeds.x >> 31) * self.digits
        return reverse_bits(_owen_scramble(uvec2(point >> swap, point >> (swap ^ self.digits)), seeds))


@ti.func
def _owen_scramble(digits: uvec2, seed: uvec2) -> uvec2:
    """Flips each bit by a hash of the bits below it: Laine and Karras's method, with Nathan Vegdahl's constants."""
    x = multiply_add(multiply_add(digits, 1, seed), (seed >> ti.u32(16)) | 1, 0)
    x ^= multiply_add(x, 0x05526C56, 0)
    return x ^ multiply_add(x, 0x53A22864, 0)


@backend.once_per_runtime
def sampler_named(name: str) -> Any:
    """By its class: "blue-noise" is `BlueNoise`."""
    return globals()[name.title().replace("-", "")]()
