"""Samplers: uniform numbers in [0, 1)², addressed by seed, pixel, sample and dimension.

A dimension is a pair of numbers, and dimension 0 is the position in the pixel. A sampler keeps no state, so a sample
is the same whichever thread takes it, and when.
"""

from typing import Any

from tirt.device import backend, sobol
from tirt.device.bits import BELOW_ONE, GOLDEN, mix, multiply_add, reverse_bits, to_unit_interval
from tirt.device.prelude import Record, Template, ti, uvec2, vec2


@ti.dataclass
class Sample(Record):
    key: ti.u32  # from `pixel_key`
    index: ti.i32
    strata: ti.i32  # ⌊√spp⌋


@ti.func
def pixel_key(seed: ti.u32, pixel: ti.i32) -> ti.u32:
    return mix(mix(seed ^ ti.u32(GOLDEN)) ^ mix(pixel))


@ti.func
def _random_words(key: ti.u32, dimension: ti.i32) -> uvec2:
    return mix(multiply_add(2 * dimension + ti.Vector([1, 2]), ti.u32(GOLDEN), key))


@ti.data_oriented
class Independent:
    """Plain random numbers."""

    @ti.func
    def draw(self, sample: Template, dimension: ti.i32) -> vec2:
        return to_unit_interval(_random_words(sample.key ^ mix(sample.index), dimension))


@ti.data_oriented
class Stratified:
    """One sample in each cell of a square grid over the pixel, and plain random numbers after that."""

    def __init__(self) -> None:
        self.independent = Independent()

    @ti.func
    def draw(self, sample: Template, dimension: ti.i32) -> vec2:
        u = self.independent.draw(sample, dimension)
        if dimension == 0:
            # Cells are walked along diagonals from a random start, so that an interrupted render is unbiased too.
            strata, index = ti.u32(sample.strata), ti.u32(sample.index)
            start = _random_words(sample.key, 0) % strata
            cell = (start + uvec2(index, index + index // strata)) % strata
            u = ti.min((cell + u) / strata, BELOW_ONE)
        return u


@ti.data_oriented
class Sobol:
    """Owen-scrambled Sobol points, stratified in every pair. Each run of 2¹⁶ samples is scrambled afresh."""

    def __init__(self) -> None:
        table = sobol.lookup_table()
        self.table = ti.field(ti.u32, table.shape)
        self.table.from_numpy(table)

    @ti.func
    def draw(self, sample: Template, dimension: ti.i32) -> vec2:
        pair, index = dimension & (sobol.PAIRS - 1), sample.index
        point = self.table[pair, index & 255] ^ self.table[pair, 256 + ((index >> 8) & 255)]
        seeds = _random_words(sample.key ^ ti.u32(index >> sobol.DIGITS), dimension)
        return to_unit_interval(reverse_bits(_owen_scramble(uvec2(point, point >> sobol.DIGITS), seeds)))


@ti.func
def _owen_scramble(digits: uvec2, seed: uvec2) -> uvec2:
    """Flips each bit by a hash of the bits below it: Laine and Karras's method, with Nathan Vegdahl's constants."""
    x = multiply_add(multiply_add(digits, 1, seed), (seed >> ti.u32(16)) | 1, 0)
    x ^= multiply_add(x, 0x05526C56, 0)
    return x ^ multiply_add(x, 0x53A22864, 0)


@backend.once_per_runtime
def sampler_named(name: str) -> Any:
    return {"sobol": Sobol, "stratified": Stratified, "independent": Independent}[name]()
