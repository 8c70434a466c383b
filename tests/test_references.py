"""Against images that other renderers made; tests/data/README.md says which."""

import numpy as np
import pytest
from support import DATA, agrees, one_sided_cornell, runs

import tirt
from tirt.host.options import INTEGRATORS, SAMPLERS
from tirt.scenes import BUILT_IN

SCENES = {
    "cornell": lambda: tirt.load_scene("cornell"),
    "cornell-one-sided": one_sided_cornell,
    "quads": lambda: tirt.load_scene("quads"),
    "lamps": lambda: tirt.load_scene(DATA / "lamps.toml"),
}


def matches_reference(name, scene, **options):
    reference = np.load(DATA / f"{name}.npz")
    height, width, _ = reference["mean"].shape
    return agrees(runs(scene, width=width, height=height, **options), reference["mean"], reference["stderr"])


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("name", SCENES)
def test_reference(name, sampler, integrator):
    # A t-test needs every tile to have found the lamps many times, which takes longer by luck.
    spp = (256 if integrator == "random-walk" else 64) * (4 if name == "lamps" else 1)
    assert matches_reference(name, SCENES[name](), sampler=sampler, integrator=integrator, spp=spp)


def test_planted_bug_a_lamp_one_and_a_half_percent_bright():
    scene = one_sided_cornell()
    scene.materials["lamp"].emit *= 1.015
    assert not matches_reference("cornell-one-sided", scene)


def test_planted_bug_too_few_bounces():
    assert not matches_reference("cornell-one-sided", one_sided_cornell(), max_depth=6)


def test_planted_bug_a_box_turned_the_other_way():
    scene = one_sided_cornell()
    scene.boxes[1].rotate_y *= -1
    assert not matches_reference("cornell-one-sided", scene)


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("number", BUILT_IN)
def test_built_in_scenes_have_only_finite_samples(number, integrator):
    result = tirt.render(number, width=150, spp=64, integrator=integrator)
    assert result.non_finite == 0
    assert np.isfinite(result.mean).all() and result.mean.min() >= 0 and result.mean.mean() > 0.05
