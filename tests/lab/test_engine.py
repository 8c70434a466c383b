"""The parts under `tirt.integrate`: the generator, the points, the counts and the sums."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from support import FALSE_ALARMS, SAMPLERS, cell_counts, is_net, uniform_p

from tirt.base import limits
from tirt.base.statistics import chi_squared, fitted_slope
from tirt.lab.engine import average, values_of
from tirt.lab.sampling_plan import largest_grid, plan_sampling
from tirt.runtime.exact_sums import UNIT, ExactSums
from tirt.runtime.prelude import DeviceArray, Template, ti, uvec2
from tirt.sampling.philox import philox


@pytest.mark.parametrize(
    "vector",  # counter, key and result, from Random123's kat_vectors
    [
        "00000000 00000000 00000000 257a3673 cd26be2a",
        "ffffffff ffffffff ffffffff ab302c4d 3dc9d239",
        "243f6a88 85a308d3 13198a2e bedbbe6b e4c770b3",
    ],
)
def test_philox_gives_the_published_vectors(vector):
    @ti.kernel
    def generate(rows: DeviceArray):
        for i in range(rows.shape[0]):
            rows[i, 0], rows[i, 1] = philox(uvec2(rows[i, 0], rows[i, 1]), rows[i, 2])

    words = [int(word, 16) for word in vector.split()]
    generate(rows := np.array([words[:3]], np.uint32))
    assert rows[0, :2].tolist() == words[3:]


@ti.kernel
def add_all(sums: Template, terms: DeviceArray):
    for i in terms:
        sums.add(0, i % 2, terms[i])


def test_sums_are_exact_for_every_magnitude():
    random, sums = np.random.default_rng(0), ExactSums(1, 2)
    terms = np.r_[random.normal(size=4000) * 2.0 ** random.integers(-1070, 1020, 4000), 0, -0.0, 5e-324, 1.79e308]
    add_all(sums, terms)
    assert (sums.take(1, 2) * UNIT).tolist() == [[sum(map(Fraction, terms[half::2])) for half in (0, 1)]]
    assert not sums.take(1, 2).any()


@ti.func
def index_is_odd(numbers, sample):
    return sample.index & 1


@pytest.mark.parametrize(("samples", "replicates"), [(1, 1), (33, 32), (100_003, 7), (2**32 + 12_345, 3)])
def test_every_sample_is_taken_once(samples, replicates):
    plan = plan_sampling(samples, precision="single", replicates=replicates)
    odd = sum(len(range(run, samples, plan.runs)) // 2 for run in range(plan.runs))
    assert average(index_is_odd, plan).estimate == odd / samples


def test_plans_add_up_at_any_size():
    random = np.random.default_rng(0)
    for samples in [limits.MAX_SAMPLES, 2**40, *(int(2**power) for power in random.uniform(0, 50, 300))]:
        dimensions, replicates = int(random.integers(1, 20)), int(random.integers(1, 257))
        for sampler in SAMPLERS:
            plan = plan_sampling(samples, dimensions, sampler, replicates=replicates)
            assert sum(plan.samples_by_replicate()) == plan.samples and samples / 4 < plan.samples <= samples
            assert plan.runs % plan.replicates == 0 and plan.samples <= plan.runs * limits.MAX_SPP


def test_grids():
    assert [largest_grid(cells, 3) for cells in (1, 7, 8, 1000, 1331 - 1)] == [
        (1, 1, 1), (2, 2, 1), (2, 2, 2), (10, 10, 10), (11, 11, 10),
    ]  # fmt: skip


@ti.func
def three_numbers(numbers, sample):
    return numbers.point(sample, 3)


def points(sampler, count, run=0, first=0, precision="double"):
    return values_of(three_numbers, plan_sampling(count, 3, sampler, precision, replicates=1), count, run, first)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_grid_has_one_point_in_each_cell(precision):
    assert (cell_counts(points("stratified", 7 * 7 * 6, precision=precision), (7, 7, 6)) == 1).all()


def test_the_last_cells_of_the_largest_grids_lie_in_the_cube():
    plan = plan_sampling(limits.MAX_SPP, 3, "stratified", replicates=1)
    u = np.concatenate([values_of(three_numbers, plan, 1, run, limits.MAX_SPP - 1) for run in range(500)])
    assert u.min() > 0 and u.max() < 1 and uniform_p(u, 3) > FALSE_ALARMS


def test_sobol_points_are_nets_far_into_a_run():
    assert all(is_net(points("sobol", 4096, first=first)[:, :2]) for first in (0, 2**16, 2**30 - 4096))


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_double_has_52_random_bits(sampler):
    u = points(sampler, 50_000)
    assert all(uniform_p(u * 2.0**bits % 1, 8) > FALSE_ALARMS for bits in (30, 44))


def test_planted_bug_a_single_has_no_such_bits():
    assert uniform_p(points("independent", 50_000, precision="single") * 2.0**30 % 1, 8) < 1e-20


def test_the_runs_of_a_large_count_are_independent():
    here = points("independent", 50_000)
    for run, first in ((1, 0), (1023, 0), (0, 2**30 - 50_000)):
        assert uniform_p(np.c_[here[:, :2], points("independent", 50_000, run, first)[:, :2]], 6) > FALSE_ALARMS


def test_chi_squared_is_pearsons():
    counts, expected = [18, 31, 51], [20, 30, 50]
    theirs = stats.chisquare(counts, expected)
    assert chi_squared(counts, expected) == pytest.approx((theirs.statistic, 2, theirs.pvalue))


def test_a_fitted_slope_and_its_error():
    random, counts = np.random.default_rng(0), np.array([10, 1000, 30_000])
    fits = np.array([fitted_slope(counts, random.normal(size=(3, 64)) * counts[:, None] ** -0.75) for _ in range(400)])
    assert stats.ttest_1samp(fits[:, 0], -0.75).pvalue > FALSE_ALARMS
    assert fits[:, 1].mean() == pytest.approx(fits[:, 0].std(), rel=4.5 / math.sqrt(2 * 400))
