"""Hashing and bit tricks on u32 numbers, or on vectors of them.

Shift a vector by a `ti.u32`: a plain integer there crashes Taichi's debug mode.
"""

from typing import Any

from tirt.runtime import backend
from tirt.runtime.prelude import Numeric, Several, ti

GOLDEN = 0x9E3779B9  # 2³² / φ: its multiples are spread evenly
BELOW_ONE = 1 - 2.0**-24


@ti.func
def multiply_add(a: Numeric, b: Numeric, c: Numeric) -> Any:
    """a·b + c modulo 2³². Debug mode reports every u32 overflow, but not a u64 cut down to 32 bits."""
    return ti.cast(ti.cast(a, ti.u64 if ti.static(backend.is_debug()) else ti.u32) * b + c, ti.u32)


@ti.func
def high_product(a: ti.u32, b: ti.u32) -> ti.u32:
    """The high 32 bits of the 64-bit product a·b."""
    if ti.static(backend.runs_shaders()):  # shaders have no u64, so long multiplication with 16-bit digits
        a_high, a_low, b_high, b_low = a >> 16, a & 0xFFFF, b >> 16, b & 0xFFFF
        middle = a_high * b_low + (a_low * b_low >> 16)
        return a_high * b_high + (middle >> 16) + (a_low * b_high + (middle & 0xFFFF) >> 16)
    else:
        return ti.u32((ti.u64(a) * ti.u64(b)) >> 32)


@ti.func
def divide(count: ti.i32, by: ti.i32) -> Several:
    """`divmod` for non-negative numbers, which saves the instructions that handle signs."""
    quotient = ti.i32(ti.raw_div(ti.u32(count), ti.u32(by)))
    return quotient, count - quotient * by


@ti.func
def mix(word: Numeric) -> Any:
    """Chris Wellons's lowbias32: a bijection in which each input bit flips each output bit half the time."""
    x = ti.cast(word, ti.u32)
    x = multiply_add(x ^ (x >> ti.u32(16)), ti.u32(0x7FEB352D), 0)
    x = multiply_add(x ^ (x >> ti.u32(15)), ti.u32(0x846CA68B), 0)
    return x ^ (x >> ti.u32(16))


@ti.func
def reverse_bits(word: Numeric) -> Any:
    """Reverses the order of the 32 bits. LLVM recognises this pattern and emits one instruction where there is one."""
    x = word
    for shift, mask in ti.static(((1, 0x55555555), (2, 0x33333333), (4, 0x0F0F0F0F), (8, 0x00FF00FF), (16, 0xFFFF))):
        x = ((x >> ti.u32(shift)) & mask) | ((x & mask) << ti.u32(shift))
    return x


@ti.func
def to_unit_interval(word: Numeric) -> Any:
    """The top 24 bits as a number in [0, 1). All 32 could round up to 1."""
    return ti.cast(word >> ti.u32(8), ti.f32) * 2.0**-24


@ti.func
def is_finite(x: ti.f32) -> ti.u1:
    """Tests the exponent bits, because fast math optimises away comparisons with NaN and infinity."""
    return (ti.bit_cast(x, ti.u32) & 0x7F800000) != 0x7F800000


@ti.func
def is_nonzero(x: ti.f32) -> ti.u1:
    """Also true of NaN, which must reach the film to be reported."""
    return (ti.bit_cast(x, ti.u32) & 0x7FFFFFFF) != 0


@ti.func
def sign_bit(x: ti.f32) -> ti.i32:
    return ti.i32(ti.bit_cast(x, ti.u32) >> 31)


@ti.func
def not_a_number() -> ti.f32:
    return ti.bit_cast(ti.u32(0x7FC00000), ti.f32)
