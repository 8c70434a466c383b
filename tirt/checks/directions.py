"""What all checks share: their result, running device code on rows of numbers, and the χ² test of directions."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tirt.base import interruptions
from tirt.base.arrays import Array, length, unit
from tirt.base.errors import InputError
from tirt.base.statistics import chi_squared
from tirt.kinds.contracts import explained
from tirt.runtime import backend
from tirt.runtime.internals import inlined, is_taichi_function
from tirt.runtime.prelude import DeviceArray, ti

FALSE_ALARMS = 1e-5
SAMPLES, FEWER_SAMPLES, BINS = 400_000, 100_000, 16


@dataclass(frozen=True)
class Check:
    """True if it passed. The numbers are seeded, so a check gives the same answer each time."""

    what: str
    """The claim that was tested."""
    p_value: float
    detail: str

    def __bool__(self) -> bool:
        return self.p_value > FALSE_ALARMS

    def __repr__(self) -> str:
        outcome = "passed:" if self else "FAILED: it is not true that"
        return f"{outcome} {self.what}, p = {self.p_value:.2g} ({self.detail})"


def claim(what: str, holds: ArrayLike, share: float = 1) -> Check:
    """A claim that is no matter of chance. It must hold in that share of the cases; rounding may spoil the rest."""
    held = float(np.asarray(holds).mean()) if np.size(holds) else 1
    return Check(what, float(held >= share), f"it holds in {math.floor(1000 * held) / 10:g}% of the cases")


def is_close(one: Array, other: Array, tolerance: float = 2e-3) -> Array:
    return np.asarray(np.isclose(one, other, tolerance, 1e-6).all(axis=-1))


def is_amount(*values: Array) -> Array:
    """For each row, whether all is finite and not negative."""
    return np.asarray(np.all([(np.isfinite(each) & (each >= 0)).all(axis=1) for each in values], axis=0))


def uniform_numbers(count: int = SAMPLES) -> Array:
    return np.random.default_rng(1).integers(0, 2**24, (count, 3)) / 2**24


def random_directions(count: int, seed: int) -> Array:
    return unit(np.random.default_rng(seed).normal(size=(count, 3)))


def on_rows(function: Callable[..., Any]) -> Callable[..., Array]:
    """Makes a NumPy function of a `@ti.func`. That takes 3-vectors, and returns a tuple of numbers or 3-vectors.

    The arguments are broadcast to rows of three. The result has the shape (the tuple's length, rows, 3).
    """
    lengths = []

    @inlined
    def as_tuple(results: Any) -> Any:
        results = results if isinstance(results, tuple) else (results,)
        lengths.append(len(results))
        return [ti.cast(each, ti.f32) + ti.Vector([0.0] * 3) for each in results]

    @ti.kernel  # anew each time, as the function may read values that have changed
    def apply(count: ti.template(), rows: DeviceArray, results: DeviceArray):  # type: ignore[no-untyped-def,valid-type]
        for row in range(rows.shape[1]):
            given = [ti.Vector([rows[i, row, 0], rows[i, row, 1], rows[i, row, 2]]) for i in ti.static(range(count))]
            found = as_tuple(function(*given))
            for i, axis in ti.static(ti.ndrange(len(found), 3)):
                results[i, row, axis] = found[i][axis]

    def run(*arguments: ArrayLike) -> Array:
        rows = np.array(np.broadcast_arrays(*arguments, np.empty((1, 3)))[:-1], np.float32, order="C")
        with backend.running(), explained():
            if not lengths:  # it compiles, which tells how much it returns
                apply(len(rows), rows[:, :1].copy(), np.empty((16, 1, 3), np.float32))
            apply(len(rows), rows, results := np.empty((lengths[0], *rows.shape[1:]), np.float32))
        return results.astype(float)

    return run


@interruptions.remembered()
def check_directions(sample: Callable[..., Any], pdf: Callable[..., Any]) -> Check:
    """Holds `sample(u)`, from three uniform numbers to a unit vector, against `pdf(direction)` per solid angle.

    Both are `@ti.func`s of a 3-vector. A zero vector stands for a sample that was absorbed.
    """
    for name, function in {"sample": sample, "pdf": pdf}.items():
        if not is_taichi_function(function):
            raise InputError(name, "must be a function marked @ti.func")
    density = on_rows(pdf)
    return follows("directions follow their pdf", on_rows(sample)(uniform_numbers())[0], lambda rows: density(rows)[0])


def follows(what: str, drawn: Array, pdf: Callable[[Array], Array]) -> Check:
    """The χ² test of directions, with zero for those that were absorbed, against their density."""
    directions = drawn[drawn.any(axis=1)]
    if not len(directions) or not np.allclose(length(directions), 1, rtol=0, atol=1e-4):
        return Check(what, 0, "they are not all unit vectors")
    # Bins of equal area fill the cone that holds the samples, however narrow, and one more ring holds the rest.
    frame = np.linalg.svd(directions.sum(axis=0, keepdims=True))[2][::-1]
    x, y, z = frame @ unit(directions).T
    if z.mean() < 0:
        frame, x, y, z = -frame, -x, -y, -z
    drops = np.r_[np.linspace(0, np.clip(1.05 * (1 - z.min()), 1e-6, 2), BINS + 1), 2]
    counts, _, _ = np.histogram2d((1 - z).clip(0, 2), np.arctan2(y, x), [drops, np.linspace(-np.pi, np.pi, BINS + 1)])
    counts, bins, side = counts.ravel(), np.arange(counts.size), 2 * round(math.sqrt(len(drawn)) / 20)
    chances, variances = _integrals(pdf, frame, drops, bins, side)
    # Too few points may have fallen on a thin, sharp rim of the pdf, so the bins that fit worst get a closer look.
    worst = np.argsort((counts - chances * len(drawn)) ** 2 / (chances + variances * len(drawn) + 1e-5))[-4:]
    chances[worst], variances[worst] = _integrals(pdf, frame, drops, worst, 8 * side)
    if not (chances >= 0).all():
        return Check(what, 0, "the pdf is negative or not finite somewhere")
    p_value = chi_squared(counts, chances * len(drawn), variances * len(drawn) ** 2)[2] if chances.any() else 0
    return Check(
        what, p_value, f"the pdf sums to {chances.sum():.3f}, and {len(z) / len(drawn):.3f} of the samples go on"
    )


def _integrals(pdf: Callable[[Array], Array], frame: Array, drops: Array, bins: Array, side: int) -> tuple[Array, ...]:
    """The pdf's integral over some bins, from side² jittered points each, and the variance of that."""
    (ring, sector), steps = np.divmod(bins[:, None, None], BINS), np.arange(side)
    down, around = np.random.default_rng(2).random((2, len(bins), side, side))
    drop = drops[ring] + np.diff(drops)[ring] * (steps[:, None] + down) / side
    phi, radius = (sector + (steps + around) / side) / BINS * math.tau - math.pi, np.sqrt(drop * (2 - drop))
    points = np.stack([radius * np.cos(phi), radius * np.sin(phi), 1 - drop], axis=-1).reshape(-1, 3) @ frame
    density = pdf(points)[:, 0].reshape(drop.shape)
    density[~np.isfinite(density) | (density < 0)] = np.nan
    terms = density * np.diff(drops)[ring] * math.tau / BINS / side**2
    return terms.sum(axis=(1, 2)), np.sum((terms[..., ::2] - terms[..., 1::2]) ** 2, axis=(1, 2))
