"""Samplers: uniform numbers in [0, 1)², addressed by seed, pixel, sample and dimension.

A dimension is a pair of numbers, and dimension 0 is the position in the pixel. A sampler keeps no state, so a sample
is the same whichever thread takes it, and when.
"""

from typing import Any

from tirt.device import backend, sobol
from tirt.device.bits import BELOW_ONE, GOLDEN, mix, multiply_add, reverse_bits, to_unit_interval
from tirt.device.philox import philox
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
            u = ti.min(into_cell(u, sample, ti.Vector([sample.strata, sample.strata])), BELOW_ONE)
        return u


@ti.func
def into_cell(u: Template, sample: Template, strata: Template) -> Any:
    """Moves a point of the unit cube into the sample's own cell of a grid with `strata[axis]` cells a side.

    Cells are walked along diagonals from a random start, so that an interrupted render is unbiased too.
    """
    point, rest, cell = u, ti.u32(sample.index), ti.u32(0)
    for axis in range(u.n):
        cells, start = ti.u32(strata[axis]), _random_words(sample.key, axis).x >> 2  # raw_mod is signed, even of u32
        cell = ti.raw_mod(start + rest + cell, cells)
        rest = ti.raw_div(rest, cells)
        point[axis] = (cell + u[axis]) / cells
    return point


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
        seeds = _random_words(sample.key ^ ti.u32(index >> ti.static(min(self.digits, 31))), dimension)
        return reverse_bits(_owen_scramble(uvec2(point, point >> self.digits), seeds))


@ti.func
def _owen_scramble(digits: uvec2, seed: uvec2) -> uvec2:
    """Flips each bit by a hash of the bits below it: Laine and Karras's method, with Nathan Vegdahl's constants."""
    x = multiply_add(multiply_add(digits, 1, seed), (seed >> ti.u32(16)) | 1, 0)
    x ^= multiply_add(x, 0x05526C56, 0)
    return x ^ multiply_add(x, 0x53A22864, 0)


@backend.once_per_runtime
def sampler_named(name: str) -> Any:
    return {"sobol": Sobol, "stratified": Stratified, "independent": Independent}[name]()
