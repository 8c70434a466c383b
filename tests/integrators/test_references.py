"""Against images that other renderers made; tests/data/README.md says which."""

import msgspec
import numpy as np
import pytest
from support import DATA, INTEGRATORS, SAMPLERS, agree, agrees, one_sided_cornell, runs

import tirt
from tirt.scenes import BUILT_IN


def night():
    """Scene 5's lamps over a checkered ground, a clay sphere and a moving one of fuzzy metal."""
    scene = tirt.load_scene("simple-light")
    scene.materials["ground"] = tirt.load_scene("checkered-spheres").materials["checker"]
    scene.materials |= {"clay": tirt.Lambertian((0.7, 0.3, 0.1)), "steel": tirt.Metal(0.8, 0.3)}
    scene.spheres[0].material, scene.spheres[1].material = "ground", "clay"
    scene.spheres.append(tirt.Sphere((3, 0.7, 3), 0.7, "steel", center2=(3, 1.4, 4)))
    return scene


BUILT_IN_REFERENCES = (
    *("cornell", "quads", "checkered-spheres", "cornell-aluminium"),
    *("cornell-glass", "cornell-smoke", "three-spheres"),
)
SCENES = {name: name for name in BUILT_IN_REFERENCES}
SCENES |= {"cornell-one-sided": one_sided_cornell(), "night": night(), "lamps": DATA / "lamps.toml"}


def matches_reference(name, scene, **options):
    reference = np.load(DATA / f"{name}.npz")
    height, width, _ = reference["mean"].shape
    return agrees(runs(scene, width=width, height=height, **options), reference["mean"], reference["stderr"])


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("name", SCENES)
def test_reference(name, integrator):
    """The samplers take turns, so each meets each integrator on at least three scenes."""
    sampler = SAMPLERS[(list(SCENES).index(name) + INTEGRATORS.index(integrator)) % len(SAMPLERS)]
    # A t-test needs every tile to have found the lamps many times, which takes longer by luck.
    spp = (256 if integrator == "random-walk" else 64) * (4 if name in ("lamps", "night") else 1)
    assert matches_reference(name, SCENES[name], sampler=sampler, integrator=integrator, spp=spp)


@pytest.mark.parametrize(
    ("name", "material", "change"),
    [
        ("cornell-smoke", "soot", {"density": 0.0105}),
        ("three-spheres", "glass", {"ior": 1.48}),
        ("three-spheres", "gold", {"fuzz": 0.9}),
    ],
)
def test_planted_bug_a_material_slightly_off(name, material, change):
    scene = tirt.load_scene(name)
    scene.materials[material] = msgspec.structs.replace(scene.materials[material], **change)
    assert not matches_reference(name, scene)


def test_planted_bug_a_sphere_that_stands_still():
    scene = night()
    scene.spheres[-1].center, scene.spheres[-1].center2 = (3, 1.05, 3.5), (3, 1.05, 3.501)
    assert not matches_reference("night", scene)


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


@pytest.mark.parametrize("number", BUILT_IN)
def test_built_in_scenes_have_only_finite_samples(number):
    result = tirt.render(number, width=150, spp=64)
    assert result.non_finite == 0
    assert np.isfinite(result.mean).all() and result.mean.min() >= 0 and result.mean.mean() > 0.05


@pytest.mark.parametrize("integrator", ["naive", "mixture"])
def test_the_integrators_agree_on_the_final_scene(integrator):
    other = runs("final", width=16, spp=512, integrator=integrator, first_seed=100)
    assert agree(runs("final", width=16, spp=256), other)
