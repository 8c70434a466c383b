"""Philox2x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw (2011)."""

from tirt.device.bits import GOLDEN, multiply_add
from tirt.device.prelude import ti, uvec2

MULTIPLIER = 0xD256D193
ROUNDS = 10


@ti.func
def philox(counter: uvec2, key: ti.u32) -> uvec2:
    """64 random bits. Under each key, every counter gives different ones."""
    left, right = counter.x, counter.y
    for turn in range(ROUNDS):
        product = ti.u64(left) * ti.u64(MULTIPLIER)
        left = ti.u32(product >> 32) ^ multiply_add(turn, ti.u32(GOLDEN), key) ^ right
        right = ti.u32(product)
    return uvec2(left, right)
