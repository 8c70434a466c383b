"""Intervals cover at their stated rate for steps, spikes and kinks, wherever those lie among the sampler's cells."""

import numpy as np
import pytest
from scipy import stats
from support import FALSE_ALARMS, SAMPLERS

import tirt
from tirt.runtime.prelude import ti

SAMPLES, CELLS, TRIALS = 2**12, 2**7, 250
WIDTH = 8 / SAMPLES  # of the spike, which about 8 samples meet


def exact_values(at):
    return np.array([at, at**2 / 2, WIDTH, (at**2 + (1 - at) ** 2) / 2])


@pytest.mark.parametrize(
    ("sampler", "dimensions"), [*((name, 1) for name in SAMPLERS), ("sobol", 2), ("stratified", 2)]
)
def test_intervals_cover_steps_spikes_and_kinks(sampler, dimensions):
    place = ti.field(ti.f64, ())

    @ti.func
    def rough(p):
        x = p[0] - place[None]
        return ti.Vector([x < 0, (x < 0) * p[0], ti.abs(x) < WIDTH / 2, ti.abs(x)])

    random, covered = np.random.default_rng(0), np.zeros((2, 4), int)
    for seed in range(2 * TRIALS):
        at = random.uniform(0.02, 0.98)
        place[None] = at = (round(at * CELLS) + 0.01) / CELLS if seed % 2 else at  # just past the edge of a cell
        found = tirt.integrate(rough, [(0, 1)] * dimensions, SAMPLES, sampler=sampler, seed=seed)
        low, high = found.interval()
        covered[seed % 2] += (low <= exact_values(at)) & (exact_values(at) <= high)
        assert (np.abs(found.estimate - exact_values(at)) < 8 * found.stderr)[[0, 1, 3]].all()
    # A count of a few hits is too coarse for exactly 95%, so for the spike more will do.
    for count, side in zip(covered.ravel(), ["two-sided", "two-sided", "less", "two-sided"] * 2, strict=True):
        assert stats.binomtest(int(count), TRIALS, 0.95, side).pvalue > FALSE_ALARMS


def test_an_interval_leans_towards_rare_samples():
    """With four hits expected, Student's symmetric interval covers only nine times in ten."""

    @ti.func
    def spike(x):
        return -1.0 * (x < 4 / SAMPLES)

    results = [tirt.integrate(spike, (0, 1), SAMPLES, sampler="independent", seed=seed) for seed in range(1200)]

    def covers(intervals):
        count = sum(low <= -4 / SAMPLES <= high for low, high in intervals)
        return stats.binomtest(count, len(results), 0.95, "less").pvalue > FALSE_ALARMS

    assert covers(result.interval() for result in results)
    assert not covers((each.estimate - 1.96 * each.stderr, each.estimate + 1.96 * each.stderr) for each in results)
