"""Roots, sines, minima and maxima, by each backend's fastest instructions. Each keeps its argument's precision."""

import math
from typing import Any

from tirt.runtime import backend
from tirt.runtime.prelude import Numeric, ti, vec3

# The Taylor series of sin(πx) / x and cos(πx) in x², which reach single precision for |x| ≤ 1/2.
_TERMS = [(-1) ** (n // 2) * math.pi**n / math.factorial(n) for n in range(14)]
SINE, COSINE = _TERMS[1::2], _TERMS[::2]


@ti.func
def fast_sqrt(x: Numeric) -> Any:
    """√x. A GPU has an instruction for 1/√x, where `ti.sqrt` spends ten on the last bit; a CPU has one for √x."""
    if ti.static(backend.name() == "cpu"):
        return ti.sqrt(ti.max(x, 0))
    else:
        return x * ti.rsqrt(ti.max(x, 1e-30))


@ti.func
def unit(vector: Numeric) -> Any:
    """The vector normalised. Unlike `normalized`, it returns zero for the zero vector."""
    return vector * ti.rsqrt(ti.max(vector.norm_sqr(), 1e-36))


@ti.func
def on_unit_circle(u: Numeric) -> Any:
    """The cosine and sine of 2πu - π. A GPU's fast sine is most accurate between -π and π."""
    if ti.static(backend.name() == "cpu" and ti.cfg.default_fp == ti.f32):  # a call to libm spills every register
        x = u - 0.5
        sine, cosine = x * _series(SINE, x * x), _series(COSINE, x * x)  # of half the angle
        return ti.Vector([cosine * cosine - sine * sine, 2 * sine * cosine])
    else:
        angle = math.tau * u - math.pi
        return ti.Vector([ti.cos(angle), ti.sin(angle)])


@ti.func
def _series(c: Numeric, x: Numeric) -> Any:
    """Evaluates the polynomial with coefficients `c` by Estrin's scheme, whose products do not wait for each other."""
    x2 = x * x
    return (c[0] + c[1] * x + (c[2] + c[3] * x) * x2) + (c[4] + c[5] * x + c[6] * x2) * (x2 * x2)


@ti.func
def lesser(a: Numeric, b: Numeric) -> Any:
    """A faster `ti.min` that may return a NaN argument. On a CPU, excluding NaN costs several times the comparison."""
    if ti.static(backend.name() == "cpu"):
        return ti.select(a < b, a, b)
    else:
        return ti.min(a, b)


@ti.func
def greater(a: Numeric, b: Numeric) -> Any:
    if ti.static(backend.name() == "cpu"):
        return ti.select(a > b, a, b)
    else:
        return ti.max(a, b)


@ti.func
def least(v: vec3) -> ti.f32:
    return lesser(lesser(v.x, v.y), v.z)


@ti.func
def greatest(v: vec3) -> ti.f32:
    return greater(greater(v.x, v.y), v.z)
