"""Sums that many threads add to at once, without rounding.

Atomics land in any order, so a floating-point sum would change in its last digits from run to run. Here a sum is one
long fixed-point number, in limbs that integer atomics add to.
"""

from fractions import Fraction

import numpy as np

from tirt.base.arrays import Array
from tirt.runtime.prelude import DeviceArray, ti

LIMB_BITS, LIMBS = 32, 66  # spans every f64; an i64 limb has room for 2³¹ terms
UNIT = Fraction(1, 2**1074)  # the smallest f64


@ti.data_oriented
class ExactSums:
    def __init__(self, rows: int, columns: int) -> None:
        self.limbs = ti.field(ti.i64, (rows, LIMBS, columns))

    @ti.func
    def add(self, row: ti.i32, column: ti.i32, term: ti.f64) -> ti.u1:
        """Adds `term` to one sum, and returns whether it is finite. If not, that sum is invalid."""
        bits = ti.bit_cast(term, ti.i64) & ti.i64(2**63 - 1)
        place = ti.max(ti.i32(bits >> 52) - 1, 0)
        digits, shift = ti.u64(bits - (ti.i64(place) << 52)), place % LIMB_BITS
        low = ti.u64(ti.u32(digits)) << shift
        high = ((digits >> LIMB_BITS) << shift) | (low >> LIMB_BITS)
        parts = ti.Vector([ti.u32(low), ti.u32(high), ti.u32(high >> LIMB_BITS)])
        for limb in ti.static(range(3)):
            if parts[limb] != 0:
                part = ti.i64(parts[limb])
                ti.atomic_add(self.limbs[row, place // LIMB_BITS + limb, column], ti.select(term < 0, -part, part))
        return bits >> 52 < 2047

    def take(self, rows: int, columns: int) -> Array:
        """Returns the sums as Python integers in multiples of `UNIT`, and resets them to zero."""
        limbs = np.empty((rows, LIMBS, columns), np.int64)
        self._move_to(limbs)
        sums = np.zeros((rows, columns), object)
        for limb in np.flatnonzero(limbs.any(axis=(0, 2))).tolist():
            sums += limbs[:, limb].astype(object) << (LIMB_BITS * limb)
        return sums

    @ti.kernel
    def _move_to(self, limbs: DeviceArray):  # type: ignore[no-untyped-def]
        for place in ti.grouped(limbs):
            limbs[place], self.limbs[place] = self.limbs[place], 0
