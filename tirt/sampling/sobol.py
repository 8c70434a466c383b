"""Owen-scrambled Sobol points, stratified in every pair of dimensions."""

from typing import Literal

from tirt.runtime.bits import multiply_add, reverse_bits
from tirt.runtime.prelude import OnDevice, Ref, ti, uvec2
from tirt.runtime.tables import Columns
from tirt.sampling import sobol_table
from tirt.sampling.sampler import Sample, Sampler, random_words


class Sobol(Sampler):
    digits: Literal[16, 32] = 16  # each run of 2^digits samples is scrambled afresh

    def tables(self) -> Columns:
        return {"table": sobol_table.lookup_table(self.digits)}

    def steepest_gain(self, spp: int) -> float:
        """Measured on smooth integrands, which gain far less where the samples are not a power of two."""
        return 1 if spp > 2**self.digits else 1 / 12 if spp.bit_count() == 1 else 0.6

    @ti.func
    def words(self: OnDevice, sample: Ref[Sample], dimension: ti.i32) -> uvec2:
        pair, index = dimension & (sobol_table.PAIRS - 1), sample.index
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
