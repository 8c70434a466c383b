"""Philox2x32-7, the counter-based generator of Salmon, Moraes, Dror and Shaw (2011)."""

from tirt.device.bits import GOLDEN, multiply_add
from tirt.device.prelude import ti, uvec2

MULTIPLIER = 0xD256D193
ROUNDS = 7  # its authors know of no statistical flaw from 6 on


@ti.func
def philox(counter: uvec2, key: ti.u32) -> uvec2:
    """64 random bits. Under each key, every counter gives different ones."""
    state = (ti.u64(counter.x) << 32) | counter.y  # in two halves, LLVM would multiply twice in each round
    for turn in range(ROUNDS):
        keyed = ti.u32(state) ^ multiply_add(turn, ti.u32(GOLDEN), key)
        state = ((state >> 32) * ti.u64(MULTIPLIER)) ^ (ti.u64(keyed) << 32)
    return uvec2(ti.u32(state >> 32), ti.u32(state))
