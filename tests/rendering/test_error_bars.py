"""`stderr` and `relative_error` against the real spread over seeds, and the rules that stop a render."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from support import SAMPLERS, empty_scene, interrupted_at

import tirt
from tirt.images.relmse import relative_error
from tirt.rendering import stopping
from tirt.rendering.options import Options
from tirt.rendering.records import Position

SEEDS = 24


def honesty(results, stderrs=None):
    """The reported RMS error over the real one, relative as in relMSE: by pixel, and by the overall figure."""
    means = np.array([result.mean for result in results], float)
    stderrs = np.array([result.stderr for result in results], float) if stderrs is None else stderrs
    weight = 1 / (means.mean(axis=0) ** 2 + 0.01)
    real = np.mean(weight * means.var(axis=0, ddof=1))
    overall = np.mean([relative_error(*pair) ** 2 for pair in zip(means, stderrs, strict=True)])
    return np.sqrt(np.array([np.mean(weight * stderrs**2), overall]) / real)


def over_seeds(scene, **options):
    return [tirt.render(scene, seed=seed, **options) for seed in range(SEEDS)]


def within(ratios, sampler):
    low, high = (0.95, 1.05) if sampler == "independent" else (0.9, 1.5)
    return bool(np.all((low <= ratios) & (ratios <= high)))


def edges_only():
    """Dim quads at random angles, and no bounce: all the noise is that of the edges, where stratifying gains most."""
    random, scene = np.random.default_rng(0), empty_scene(background=0.3, size=32)
    scene.materials["lamp"] = tirt.Light(0.6)
    scene.quads = [tirt.Quad(*random.uniform(-1.5, 1.5, (3, 3)) * [[1], [0.5], [0.5]], "lamp") for _ in range(16)]
    return scene


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize(("scene", "spp"), [("edges", 64), ("edges", 81), ("edges", 400), (4, 100), (10, 64)])
def test_reported_errors_are_the_real_ones(sampler, scene, spp):
    assert within(
        honesty(over_seeds(edges_only() if scene == "edges" else scene, width=32, spp=spp, sampler=sampler)), sampler
    )


@pytest.mark.parametrize("sampler", ["sobol", "stratified"])
def test_the_plain_variance_of_the_samples_would_fail(sampler):
    plain = np.array([result.stderr for result in over_seeds(edges_only(), spp=64, nostrat=True)])
    assert honesty(over_seeds(edges_only(), spp=64, sampler=sampler), plain).min() > 2


def test_bright_samples_do_not_hide_their_own_error():
    results = over_seeds(10, width=32, spp=64, integrator="naive", nostrat=True)
    assert within(honesty(results), "independent")
    by_own_value = np.mean([result.stderr**2 / (result.mean**2 + 0.01) for result in results])
    assert by_own_value < 0.8 * np.mean([result.relative_error**2 for result in results])


def test_each_part_of_an_image_is_honest_by_itself():
    """Stratifying gains much at the edges and little in the bounces. Neither side is a whole number of tiles."""
    results = over_seeds(4, width=53, height=41, spp=64)
    for part in (np.s_[:, :16], np.s_[16:32, 16:32], np.s_[:, 32:], np.s_[32:]):
        parts = [SimpleNamespace(mean=each.mean[part], stderr=each.stderr[part]) for each in results]
        assert within(honesty(parts), "sobol")


def test_a_half_covered_pixel_has_the_error_of_a_coin():
    scene = empty_scene(size=1)
    scene.materials["lamp"] = tirt.Light(1)
    scene.quads.append(tirt.Quad((0, -9, 0), (9, 0, 0), (0, 18, 0), "lamp"))
    variances = [tirt.render(scene, spp=400, nostrat=True, seed=seed).stderr[0, 0, 0] ** 2 for seed in range(300)]
    assert abs(np.mean(variances) - 0.25 / 400) < 4 * np.std(variances) / np.sqrt(300)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_one_sample_has_no_error_to_tell_and_a_constant_has_none(sampler, run):
    single = tirt.render(width=8, spp=1, sampler=sampler)
    assert single.stderr.shape == (8, 8, 3) and single.stderr.dtype == np.float32
    assert np.isnan(single.stderr).all() and np.isnan(single.relative_error)
    assert (tirt.render(4, width=8, spp=4, sampler=sampler).stderr > 0).any()
    assert (tirt.render(empty_scene(0.3), spp=100, sampler=sampler).stderr == 0).all()
    assert "relative error unknown" in run(f"render --width 8 --spp 1 --sampler {sampler}")[1]
    assert json.loads(run(f"render --width 8 --spp 1 --sampler {sampler} --json")[1])["relative_error"] is None


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_errors_hold_for_a_render_that_was_interrupted_or_added_to(sampler, short_launches, folder):
    options = {"scene": 4, "width": 16, "sampler": sampler}
    assert within(honesty([interrupted_at(0.7, spp=144, seed=seed, **options) for seed in range(SEEDS)]), sampler)
    longer = []
    for seed in range(SEEDS):
        tirt.render(spp=49, seed=seed, out=f"{seed}.exr", **options)
        longer.append(tirt.render(spp=147, out=f"{seed}.exr", resume=True, **options))
    assert within(honesty(longer), sampler)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_target_error_is_really_reached_and_not_far_passed(sampler):
    options = {"width": 32, "sampler": sampler}
    results = over_seeds(4, target_error=0.012, **options)
    assert all(0.008 < result.relative_error <= 0.012 and result.spp > 16 for result in results)
    means = np.array([result.mean for result in results], float)
    assert np.sqrt(np.mean(means.var(axis=0, ddof=1) / (means.mean(axis=0) ** 2 + 0.01))) < 0.012 * 1.05
    assert tirt.render(4, target_error=1e-5, spp=36, **options).spp == 36


def test_a_render_that_stops_early_is_the_start_of_a_longer_one():
    stopped = tirt.render(4, width=16, target_error=0.01)
    np.testing.assert_allclose(stopped.mean, tirt.render(4, width=16, spp=stopped.spp).mean, rtol=1e-5)


def test_time_stops_a_render_with_the_same_samples_in_every_pixel(monkeypatch):
    """The clock ticks once for each sample of a pixel."""
    clock, options = SimpleNamespace(now=0.0), Options(10, 10, 2**30, 50, time=100.5)
    monkeypatch.setattr(stopping, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    rule = stopping.Stopping(options, Position())
    assert rule.goal(Position(), pytest.fail) == 2**30
    clock.now = 10
    assert rule.goal(Position(10), pytest.fail) == 100
    clock.now = 500
    assert (rule.goal(Position(10), pytest.fail), rule.goal(Position(10, 3, 12), pytest.fail)) == (10, 12)
    assert rule.goal(Position(0, 1, 1), pytest.fail) == 1


def test_time_through_the_command(run):
    facts = json.loads(run("render --width 8 --time 0.05 --out a.exr --json")[1])
    stored = tirt.load_render("a.exr")
    assert stored.finished and not facts["interrupted"] and (stored.samples == facts["spp"]).all() and facts["spp"] > 0
    assert "already" in run("render --out a.exr --resume")[2]
    assert (
        json.loads(run("render --out a.exr --resume --time 1000 --json --spp " + str(stored.spp + 3))[1])["spp"]
        == stored.spp + 3
    )
    assert tirt.render(width=8, time=1000, spp=5).spp == 5
