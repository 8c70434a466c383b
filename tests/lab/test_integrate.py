"""`tirt.integrate` against closed forms, and its error bars against its real errors."""

import functools
import math
import re

import numpy as np
import pytest
from scipy import stats
from support import FALSE_ALARMS, SAMPLERS

import tirt
from tirt.base import limits
from tirt.runtime import pacing
from tirt.runtime.prelude import ti
from tirt.sampling import warps


@ti.func
def square(x):
    return x * x


@ti.func
def disk(p):
    return p.norm_sqr() < 1


@ti.func
def exp_of_sum(x):
    return ti.exp(x.sum())


@ti.func
def off_axis_lobe(d):
    return ti.max(d.x * 0.6 + d.z * 0.8, 0) ** 2


@ti.func
def cos_cubed(d):
    return d.z**3


@ti.func
def log(x):
    return ti.log(x)


CASES = {
    "smooth": (square, (0, 2), 8 / 3),
    "edge": (disk, [(-1, 1), (0, 1)], math.pi / 2),
    "five dimensions": (exp_of_sum, [(0, 1)] * 5, (math.e - 1) ** 5),
    "sphere": (off_axis_lobe, "sphere", 2 * math.pi / 3),
}


def is_right(result, exact):
    low, high = result.interval(1 - FALSE_ALARMS)
    return np.all((low <= exact) & (exact <= high))


def covers(errors, half_widths):
    """Whether 95% intervals hold the truth 95% of the time."""
    return stats.binomtest(int(np.sum(np.abs(errors) <= half_widths)), len(errors), 0.95).pvalue > FALSE_ALARMS


@functools.cache
def over_seeds(case, sampler, samples=2048):
    f, domain, exact = CASES[case]
    results = [tirt.integrate(f, domain, samples, sampler=sampler, seed=seed) for seed in range(500)]
    return np.array([result.estimate - exact for result in results]), results


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("case", CASES)
def test_intervals_cover_the_truth_as_often_as_they_claim(case, sampler):
    errors, results = over_seeds(case, sampler)
    assert covers(errors, [result.interval()[1] - result.estimate for result in results])
    assert stats.ttest_1samp(errors, 0).pvalue > FALSE_ALARMS
    claimed = np.mean([result.stderr**2 for result in results])
    assert stats.ttest_1samp(errors**2, claimed).pvalue > FALSE_ALARMS


@pytest.mark.parametrize("sampler", ["stratified", "sobol"])
def test_planted_bug_the_plain_formula_for_dependent_points(sampler):
    errors, results = over_seeds("edge", sampler)
    assert not covers(errors, [1.96 * result.std / math.sqrt(result.samples) for result in results])


def test_planted_bug_an_error_bar_a_quarter_too_short():
    errors, results = over_seeds("edge", "sobol")
    assert not covers(errors, [0.75 * (result.interval()[1] - result.estimate) for result in results])


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_large_counts_stay_within_their_error(sampler, precision):
    for f, domain, exact in (CASES["smooth"], (cos_cubed, "hemisphere", math.pi / 2), (log, (0, 1), -1)):
        assert is_right(tirt.integrate(f, domain, 2**24, sampler=sampler, precision=precision), exact)


@pytest.mark.parametrize(("sampler", "slope"), [("independent", -0.5), ("stratified", -1.5), ("sobol", -1.5)])
def test_the_error_keeps_falling_below_single_precision(sampler, slope):
    few, many = (tirt.integrate(square, (0, 2), samples, sampler=sampler) for samples in (2**14, 2**26))
    # Each standard error is known to 13%, so the slope over a factor of 2¹² is known to 0.022.
    assert math.log(many.stderr / few.stderr, 2**12) == pytest.approx(slope, abs=0.1)
    assert is_right(many, 8 / 3)


def test_two_to_the_forty_samples(backend):
    """The CPU has time only for a count past 2³²."""
    samples = 2**40 + 3 if backend == "cuda" else 2**32 + 3
    result = tirt.integrate(disk, [(-1, 1)] * 2, samples, sampler="independent", precision="single")
    assert result.samples == samples and is_right(result, math.pi)
    assert result.stderr < 1.5 * math.sqrt(math.pi * (4 - math.pi) / samples)


def test_figures_follow_their_definitions():
    result = tirt.integrate(square, (0, 2), 7, sampler="independent")
    values = result.replicates  # one sample each
    assert (result.samples, len(values), type(result.estimate)) == (7, 7, float)
    assert (result.estimate, result.std) == pytest.approx((values.mean(), values.std(ddof=1)))
    assert result.stderr == pytest.approx(stats.sem(values))
    assert result.efficiency == pytest.approx(1 / (result.stderr**2 * result.seconds))
    assert result.interval(0.9) == pytest.approx(stats.t.interval(0.9, 6, values.mean(), stats.sem(values)))


@pytest.mark.parametrize("options", [{"samples": 1}, {"samples": 64, "replicates": 1}])
def test_an_error_that_cannot_be_known_is_nan(options):
    result = tirt.integrate(square, (0, 2), **options)
    assert 0 < result.estimate < 8 and math.isnan(result.stderr) and math.isnan(result.efficiency)


def test_a_small_variance_beside_a_large_mean():
    @ti.func
    def f(x):
        return 1e9 + x

    assert tirt.integrate(f, (0, 1)).std == pytest.approx(12**-0.5, rel=1e-5)


def test_vectors_and_many_dimensions():
    @ti.func
    def f(x):
        return ti.Vector([x[0], x[31] * x[30], x.sum()])

    result = tirt.integrate(f, [(0, 1)] * 31 + [(2, 4)], 2**14)
    assert is_right(result, [1, 3, 37]) and result.replicates.shape == (32, 3) and is_right(result[2], 37)


def test_random_boxes_against_their_closed_form():
    random = np.random.default_rng(0)
    for seed in range(60):
        box, samples = np.sort(random.uniform(-2, 2, (5, 2))), int(random.integers(2000, 20_000))
        result = tirt.integrate(exp_of_sum, box, samples, sampler=SAMPLERS[seed % 3], seed=seed)
        assert is_right(result, np.prod(np.diff(np.exp(box))))
        assert samples / 2 < result.samples <= samples and (result.samples == samples or result.sampler == "stratified")


def test_the_seed_alone_decides_every_digit(monkeypatch):
    def figures(seed):
        result = tirt.integrate(log, (0, 1), 3_000_001, sampler="independent", seed=seed)
        return result.estimate, result.stderr

    first = figures(1)
    monkeypatch.setattr(pacing, "MOST_GROWTH", 1.5)
    assert figures(1) == first != figures(2)


@ti.func
def cubic_pdf(x):
    return 3 * x * x / 8


@ti.func
def cube_root(u):
    return 2 * u ** (1 / 3)


@pytest.mark.parametrize(("precision", "rounding"), [("double", 1e-14), ("single", 1e-5)])
def test_the_exact_pdf_leaves_only_rounding(precision, rounding):
    result = tirt.integrate(square, (0, 2), pdf=cubic_pdf, inverse_cdf=cube_root, precision=precision)
    assert is_right(result, 8 / 3) and result.std < rounding and 0 < result.stderr < rounding


def test_points_outside_the_domain_count_as_zero():
    assert is_right(tirt.integrate(square, (0, 1), pdf=cubic_pdf, inverse_cdf=cube_root, sampler="independent"), 1 / 3)
    density = {"pdf": warps.pdf_sphere, "inverse_cdf": warps.sample_sphere}
    assert is_right(tirt.integrate(cos_cubed, "hemisphere", **density), math.pi / 2)


def test_an_infinite_domain():
    @ti.func
    def bell(x):
        return ti.exp(-x.norm_sqr())

    @ti.func
    def cauchy(x):
        return 1 / (math.pi**2 * (1 + x.x**2) * (1 + x.y**2))

    @ti.func
    def tangent(u):
        return ti.tan(math.pi * (u - 0.5))

    assert is_right(tirt.integrate(bell, [(-math.inf, math.inf)] * 2, pdf=cauchy, inverse_cdf=tangent), math.pi)


@pytest.mark.parametrize(("low", "high"), [(100, 101), (0, 1), (-1, 1), (1, 2), (-2, 0), (0, 3), (-3, 1)])
def test_no_point_falls_on_a_bound(low, high):
    """Every number that single precision can draw is drawn."""

    @ti.func
    def f(x):
        return ti.log(x - low) + ti.log(high - x)

    result = tirt.integrate(f, (low, high), 2**26, precision="single", replicates=8)
    assert is_right(result, 2 * (high - low) * (math.log(high - low) - 1))


@ti.func
def root_of_most(x):
    return ti.sqrt(x - 1e-5)


@ti.func
def minus_one(x):
    return -1


@ti.func
def huge(x):
    return 1e200 * x


@ti.func
def tiny(x):
    return 1e-200 * x


@ti.func
def of_two(x, y):
    return x * y


@pytest.mark.parametrize("precision", ["double", "single"])
def test_nan_is_refused_with_a_point_that_gives_it(precision):
    with pytest.raises(tirt.InputError, match=r"f: is nan at x = \S+; an integrand must be finite") as error:
        tirt.integrate(root_of_most, (0, 1), precision=precision)
    assert 0 < float(re.search(r"x = (\S+);", str(error.value))[1]) < 1e-5
    assert is_right(tirt.integrate(square, (0, 2), precision=precision), 8 / 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"f": lambda x: x}, "f: must be a function decorated with @ti.func"),
        ({"f": of_two}, "f: must take one argument"),
        ({"f": huge}, "overflows double precision"),
        ({"f": tiny}, "underflows double precision"),
        ({"domain": (2, 0)}, "low < high, not (2.0, 0.0)"),
        ({"domain": (0, math.nan)}, "low < high"),
        ({"domain": (0, math.inf)}, "give a pdf"),
        ({"domain": (0, 1, 2)}, "domain: must be (low, high)"),
        ({"domain": [(0, 1), (0,)]}, "domain: must be (low, high)"),
        ({"domain": "spere"}, "did you mean 'sphere'?"),
        ({"domain": [(0, 1)] * (limits.MAX_DIMENSIONS + 1)}, "past the limit"),
        ({"domain": (1e9, 1e9 + 1), "precision": "single"}, "too narrow"),
        ({"samples": 0}, "samples: must be a whole number"),
        ({"samples": 2**60}, "samples: must be a whole number"),
        ({"sampler": "halton"}, "unknown sampler"),
        ({"precision": 64}, "choose from double, single"),
        ({"pdf": cubic_pdf}, "inverse_cdf: is needed too"),
        ({"pdf": minus_one, "inverse_cdf": cube_root}, "pdf: is -1.0 at x = "),
        ({"pdf": cubic_pdf, "inverse_cdf": root_of_most}, "inverse_cdf: gives x = nan"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(tirt.InputError, match=re.escape(message)):
        tirt.integrate(**{"f": square, "domain": (0, 2)} | arguments)
