import numpy as np
import pytest
from support import FALSE_ALARMS, SAMPLERS, cell_counts, is_net, uniform_p

import tirt
from tirt.checks.method_checks import numbers_of
from tirt.runtime.prelude import ti, uvec2
from tirt.sampling import sobol_table
from tirt.sampling.sampler import Sampler, random_words


def draw(*address, **named):
    numbers = numbers_of(*address, **named)
    assert numbers.min() >= 0 and numbers.max() < 1
    return numbers


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_every_sampler_passes_the_check(sampler):
    assert tirt.check_sampler(sampler)


def test_planted_bug_one_lattice_shifted_in_every_dimension():
    """Each sample is uniform, so renders are unbiased; but they never converge."""

    class Lattice(Sampler):
        @ti.func
        def words(self, sample, dimension):
            return uvec2(ti.u32(0xC13FA9A9), ti.u32(0x91E10DA5)) * sample.index + random_words(sample.key, dimension)

    check = tirt.check_sampler(Lattice())
    assert not check and "within a pixel" in check.detail
    assert repr(check).startswith("FAILED: it is not true that lattice is uniform")


def test_sobol_is_stratified_in_every_pair():
    for dimension in range(sobol_table.PAIRS + 10):
        points = draw("sobol", 5, 77, np.arange(2048), dimension)
        assert all(is_net(points[:count]) for count in (2, 4, 64, 2048))
        assert is_net(points[768:1024])


def test_sobol_goes_on_with_new_points_after_its_table_ends():
    first, second = draw("sobol", index=np.arange(2**17).reshape(2, -1), dimension=2)
    assert is_net(first) and is_net(second)
    assert len(np.unique(np.r_[first, second], axis=0)) == 2**17


def test_planted_bug_random_points_are_no_net():
    assert not is_net(draw("independent", index=np.arange(64)))


@pytest.mark.parametrize("strata", [1, 2, 3, 10, 31])
def test_stratified_has_one_sample_in_each_cell_of_the_pixel(strata):
    for pixel in range(4):
        points = draw("stratified", 0, pixel, np.arange(strata**2), spp=strata**2)
        assert (cell_counts(points, strata) == 1).all()


def test_stratified_bounces_are_independent():
    address = {"index": np.arange(64), "dimension": 2}
    np.testing.assert_array_equal(draw("stratified", **address), draw("independent", **address))


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("varied", ["seed", "pixel"])
@pytest.mark.parametrize("dimensions", [(0, 1), (2, 5), (2, 2 + sobol_table.PAIRS)])
def test_each_sample_is_uniform_across_dimensions(sampler, varied, dimensions):
    """What makes a render unbiased at any count, even an interrupted one."""
    points = draw(sampler, **{varied: np.arange(200_000)[:, None]}, index=5, dimension=dimensions)
    assert uniform_p(points.reshape(-1, 4), 8) > FALSE_ALARMS


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_neighbouring_pixels_and_seeds_are_independent(sampler):
    pixels = np.arange(200_000)
    here = draw(sampler, 0, pixels)
    for other in (draw(sampler, 0, pixels + 1), draw(sampler, 1, pixels), draw(sampler, 1, pixels + 1)):
        assert uniform_p(np.c_[here, other], 8) > FALSE_ALARMS


def test_successive_independent_samples_are_independent():
    assert uniform_p(draw("independent", index=np.arange(800_000)).reshape(-1, 4), 12) > FALSE_ALARMS


@pytest.mark.parametrize(("sampler", "rate"), [("independent", -1), ("stratified", -2), ("sobol", -3)])
def test_variance_of_a_smooth_integral_falls_at_the_known_rate(sampler, rate):
    """Sobol points that were only shifted, not Owen-scrambled, would fall at -2."""
    counts, errors = (64, 4096), []
    for count in counts:
        points = draw(sampler, 0, np.arange(400)[:, None], np.arange(count), spp=count)
        errors.append(np.mean((np.exp(points.sum(axis=-1)).mean(axis=1) - (np.e - 1) ** 2) ** 2))
    slope = np.log(errors[1] / errors[0]) / np.log(counts[1] / counts[0])
    # Each mean square of 400 is known to 7%, the slope to 0.025; Sobol's rate has a factor log n, worth 0.17.
    assert rate - 0.12 < slope < rate + (0.3 if sampler == "sobol" else 0.12)
