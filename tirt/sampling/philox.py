"""Philox2x32-7, the counter-based generator of Salmon, Moraes, Dror and Shaw (2011)."""

from tirt.runtime.bits import GOLDEN, high_product, multiply_add
from tirt.runtime.prelude import ti, uvec2

MULTIPLIER = 0xD256D193
ROUNDS = 7  # its authors know of no statistical flaw from 6 on


@ti.func
def philox(counter: uvec2, key: ti.u32) -> uvec2:
    """64 random bits. Under each key, every counter gives different ones."""
    left, right = counter.x, counter.y
    for turn in range(ROUNDS):
        # A GPU joins these two into one instruction, but not the halves of one 64-bit product.
        high, low = high_product(left, ti.u32(MULTIPLIER)), multiply_add(left, ti.u32(MULTIPLIER), 0)
        left, right = high ^ right ^ multiply_add(turn, ti.u32(GOLDEN), key), low
    return uvec2(left, right)
