"""No error is claimed that light which no sample has found yet could belie."""

import json

import numpy as np
import pytest
from support import agree, interrupted_at, runs

import tirt
from tirt.formats.scene_writing import toml_of
from tirt.rendering import driver
from tirt.rendering.rare_light import RareLight
from tirt.world import lamps

pytestmark = pytest.mark.usefixtures("folder")


def floor_under(lamp_radius, cover=None, background=0, size=8):
    """The camera sees only the floor, to which the bare lamp gives about 0.27."""
    camera = tirt.Camera((0, 1, 0), (0, 0, 0), 40, (0, 0, 1))
    materials = {"floor": tirt.Lambertian(0.5), "filament": tirt.Light(5 / lamp_radius**2)}
    scene = tirt.Scene(camera, background, tirt.RenderDefaults(size, size), materials)
    scene.quads.append(tirt.Quad((-5, 0, -5), (0, 0, 10), (10, 0, 0), "floor"))
    scene.spheres.append(tirt.Sphere((0, 3, 0), lamp_radius, "filament"))
    if cover:
        scene.materials["cover"] = cover
        if isinstance(cover, tirt.Dielectric):
            scene.spheres.append(tirt.Sphere((0, 3, 0), 0.2, "cover"))
        else:  # a mirror above, and a shade below
            scene.materials["black"] = tirt.Lambertian(0)
            scene.quads.append(tirt.Quad((-2, 3.5, -2), (0, 0, 4), (4, 0, 0), "cover"))
            scene.quads.append(tirt.Quad((-0.05, 2.95, -0.05), (0, 0, 0.1), (0.1, 0, 0), "black"))
            scene.spheres[0].center, scene.quads[-1].corner = (1, 3, 0), (0.93, 2.95, -0.05)
    return tirt.load_scene(scene)


HIDDEN = {
    "in glass": ({"cover": tirt.Dielectric(1.5)}, "mis"),
    "in glass, under a sky": ({"cover": tirt.Dielectric(1.5), "background": 0.5}, "mis"),
    "off metal, mixture": ({"cover": tirt.Metal(1, 0.5)}, "mixture"),
    "off a mirror": ({"cover": tirt.Metal(1)}, "mis"),
    "off fuzzy metal": ({"cover": tirt.Metal(1, 0.011)}, "mis"),
    "naive": ({}, "naive"),
}


@pytest.mark.parametrize("case", HIDDEN)
def test_a_target_is_not_claimed_while_a_lamp_is_unfound(case):
    keys, integrator = HIDDEN[case]
    with pytest.warns(tirt.RenderWarning, match="not assured.*the lamp 'filament' is found only by chance"):
        result = tirt.render(floor_under(1e-4, **keys), integrator=integrator, target_error=0.05, spp=64)
    assert result.spp == 64 and result.relative_error < 0.05 and result.error_bound > 1


def test_planted_bug_without_the_allowance_it_stops_black(monkeypatch):
    monkeypatch.setattr(driver, "rare_light_in", lambda *_: RareLight())
    result = tirt.render(floor_under(1e-4), integrator="naive", target_error=0.05)
    assert result.spp == 16 and not result.mean.any()


@pytest.mark.filterwarnings("ignore::tirt.RenderWarning")
def test_a_target_that_is_claimed_is_met():
    """Two renders in three have not met the lamp when the error is first measured."""
    scene = floor_under(0.12, size=4)
    exact = tirt.render(scene, spp=4096).mean
    results = [tirt.render(scene, integrator="naive", target_error=0.15, seed=seed) for seed in range(20)]
    squares = [np.mean((result.mean - exact) ** 2 / (exact**2 + 0.01)) for result in results]
    assert np.mean(squares) < 0.15**2 + 3 * np.std(squares) / np.sqrt(20) and max(squares) < 0.3**2


def test_it_says_once_what_holds_it_and_a_resumed_render_goes_on():
    scene = floor_under(1e-4, tirt.Dielectric(1.5))
    with pytest.warns(tirt.RenderWarning, match="will take long, as light from the lamp 'filament'") as caught:
        interrupted_at(1e-6, scene=scene, target_error=0.05)
    assert len(caught) == 1
    assert tirt.render(scene, spp=16, out="a.exr").error_bound == tirt.load_render("a.exr").error_bound > 1
    with pytest.warns(tirt.RenderWarning, match="not assured"):
        assert tirt.render(scene, spp=32, target_error=0.05, out="a.exr", resume=True).spp == 32
    assert tirt.merge("a.exr", tirt.render(scene, seed=1)).error_bound > 1


def test_a_star_that_no_camera_ray_has_hit_holds_the_render():
    scene = floor_under(1e-3)
    scene.quads, scene.camera.lookat = [], (0, 3, 0)
    with pytest.warns(tirt.RenderWarning, match="not assured"):
        assert tirt.render(scene, target_error=0.05, spp=32).spp == 32


def test_the_closing_line_does_not_call_a_black_image_exact(run, folder):
    (folder / "bulb.toml").write_text(toml_of(floor_under(1e-4, tirt.Dielectric(1.5))))
    assert "relative error 0, or up to " in run("render bulb.toml")[1]
    assert json.loads(run("render bulb.toml --json")[1])["error_bound"] > 1


@pytest.mark.parametrize(
    ("scene", "target"), [(10, 0.05), (12, 0.1), (13, 0.02), (5, 0.03), ("tiny lamp", 0.01), ("rough metal", 0.05)]
)
def test_ordinary_scenes_stop_about_where_their_error_says(scene, target, monkeypatch):
    made = {"tiny lamp": floor_under(1e-4, size=64), "rough metal": floor_under(1e-4, size=64)}
    made["rough metal"].materials["steel"] = tirt.Metal(0.8, 0.5)
    made["rough metal"].spheres.append(tirt.Sphere((0, 0.2, 0), 0.2, "steel"))
    with_allowance = tirt.render(made.get(scene, scene), width=64, target_error=target).spp
    monkeypatch.setattr(driver, "rare_light_in", lambda *_: RareLight())
    assert with_allowance <= 1.35 * tirt.render(made.get(scene, scene), width=64, target_error=target).spp


def dense_fog():
    materials = {"fog": tirt.Medium(0.999, 30), "lamp": tirt.Light(4)}
    lamp, ball = tirt.Quad((-0.5, 3, -0.5), (1, 0, 0), (0, 0, 1), "lamp"), tirt.Sphere((0, 0, 0), 1, "fog")
    return tirt.Scene(
        tirt.Camera((0, 0, 5), (0, 0, 0), 30), 1, tirt.RenderDefaults(24, 24), materials, [lamp], [], [ball]
    )


def test_mixture_finds_the_light_of_dense_fog():
    assert agree(runs(dense_fog(), integrator="mixture"), runs(dense_fog(), first_seed=100))
    assert (
        tirt.compare(tirt.render(dense_fog(), integrator="mixture", spp=256), scene=dense_fog(), spp=256).verdict
        == "match"
    )


def test_compare_does_not_blame_a_render_for_light_that_it_has_not_found():
    scene = floor_under(1e-3, size=32)
    found = tirt.compare(tirt.render(scene, integrator="naive"), scene=scene, spp=16)
    assert found.verdict == "inconclusive" and "the lamp 'filament'" in found.note
    assert tirt.compare(tirt.render(scene).mean * 0.9, scene=scene, spp=16).verdict == "differs"


def test_every_lamp_has_its_share_of_the_samples():
    power = np.random.default_rng(0).uniform(0.5, 1.5, 100_000)
    chances = lamps._chances(power)
    assert chances.sum() == 1 and np.abs(chances / (power / power.sum()) - 1).max() < 0.03
