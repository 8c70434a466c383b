"""Scenes whose image is known exactly."""

import numpy as np
import pytest
from support import INTEGRATORS, SAMPLERS, agrees, empty_scene, random_scene, runs

import tirt

COLOUR = (0.7, 0.1, 123.456)
every_integrator = pytest.mark.parametrize("integrator", INTEGRATORS)


@pytest.mark.filterwarnings("ignore:the stratified sampler")
@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("spp", [1, 2, 3, 10, 1000])
@pytest.mark.parametrize(("width", "height"), [(1, 1), (7, 5)])
def test_a_constant_background_is_exact(sampler, spp, width, height):
    result = tirt.render(empty_scene(COLOUR), width=width, height=height, spp=spp, sampler=sampler)
    assert result.mean.dtype == np.float32
    np.testing.assert_array_equal(result.mean, np.full((height, width, 3), COLOUR, np.float32))


def sky_through(vfov, pitch, width, height, steps):
    """The sky over a camera that is tilted up, by the midpoint rule."""
    half = np.tan(np.radians(vfov / 2))
    x = ((np.arange(width * steps) + 0.5) / (width * steps) * 2 - 1) * half * width / height
    y = (1 - (np.arange(height * steps) + 0.5) / (height * steps) * 2)[:, None] * half
    up = (y * np.cos(pitch) + np.sin(pitch)) / np.sqrt(1 + x * x + y * y)
    blend = ((up + 1) / 2).reshape(height, steps, width, steps).mean(axis=(1, 3))[..., None]
    return 1 - blend + blend * np.array([0.5, 0.7, 1])


def test_the_sky():
    result = tirt.render(empty_scene("sky", (0, -3, 4), vfov=90), width=12, height=8, spp=4096)
    np.testing.assert_allclose(result.mean, sky_through(90, np.arctan2(3, 4), 12, 8, 100), rtol=1e-5)


@pytest.mark.parametrize("spp", [10**6, 2**24 + 5])
def test_a_million_samples_in_a_pixel_lose_no_accuracy(spp):
    assert (tirt.render(empty_scene(COLOUR), width=1, spp=spp).mean == np.float32(COLOUR)).all()
    sky = tirt.render(empty_scene("sky", (0, -3, 4), vfov=90), width=1, spp=spp)
    assert sky.spp == spp
    np.testing.assert_allclose(sky.mean, sky_through(90, np.arctan2(3, 4), 1, 1, 2000), rtol=4 * 2**-23)


@every_integrator
def test_a_convex_shape_without_lamps_shows_its_albedo(integrator):
    scene = empty_scene(background=2, lookfrom=(2, 3, 4), vfov=15)
    scene.materials["matte"] = tirt.Lambertian((0.2, 0.5, 0.9))
    scene.boxes.append(tirt.Box((-1, -1, -1), (1, 1, 1), "matte", rotate_y=10))
    assert agrees(runs(scene, integrator=integrator), (0.4, 1.0, 1.8))


@pytest.mark.parametrize("integrator", ["mis", "naive", "mixture"])
@pytest.mark.parametrize("seed", range(4))
def test_white_shapes_and_lamps_vanish_in_a_furnace(seed, integrator):
    scene = random_scene(seed)
    scene.background, scene.boxes = 1, scene.boxes[:1]
    for name, material in scene.materials.items():
        scene.materials[name] = tirt.Light(1) if isinstance(material, tirt.Light) else tirt.Lambertian(1)
    assert agrees(runs(scene, integrator=integrator, max_depth=2000), 1)


@every_integrator
def test_a_matte_box_inside_a_glowing_one(integrator):
    scene = empty_scene(lookfrom=(1, 2, 3), vfov=10)
    scene.materials = {"matte": tirt.Lambertian(0.25), "glow": tirt.Light(4)}
    scene.boxes = [tirt.Box((-1, -1, -1), (1, 1, 1), "matte"), tirt.Box((-5, -4, -6), (9, 5, 7), "glow", 20)]
    assert agrees(runs(scene, integrator=integrator), 1)


@every_integrator
def test_no_light_leaks_into_a_closed_box(integrator):
    scene = empty_scene(background=1, lookfrom=(0.1, 0.2, 0.3), vfov=120)
    scene.materials["matte"] = tirt.Lambertian(0.5)
    scene.boxes = [tirt.Box((-1, -1, -1), (1, 1, 1), "matte", 33)]
    # A path can slip out only from within rounding of an edge.
    assert tirt.render(scene, integrator=integrator, spp=1024).mean.mean() < 1e-4


def floor_under_lamp(lamp, facing_down=True):
    """A narrow view of the point of a floor that lies one unit under the middle of a 2 × 2 lamp."""
    scene = empty_scene(lookfrom=(3, 0.5, 0), vfov=0.001, size=8)
    scene.materials = {"floor": tirt.Lambertian(0.5), "lamp": lamp}
    u, v = ((2, 0, 0), (0, 0, 2))[:: 1 if facing_down else -1]
    scene.quads = [tirt.Quad((-1, 1, -1), u, v, "lamp"), tirt.Quad((-9, 0, -9), (0, 0, 18), (18, 0, 0), "floor")]
    return scene


FORM_FACTOR = 4 / np.pi * np.arctan(0.5**0.5) * 0.5**0.5


@every_integrator
@pytest.mark.parametrize(("two_sided", "facing_down"), [(False, True), (True, True), (True, False)])
def test_direct_light_follows_the_form_factor(integrator, two_sided, facing_down):
    images = runs(floor_under_lamp(tirt.Light(6, two_sided), facing_down), integrator=integrator, max_depth=2)
    assert agrees(images, 0.5 * 6 * FORM_FACTOR)
    assert not agrees(images, 0.5 * 6 * FORM_FACTOR * 1.02)


@every_integrator
def test_a_one_sided_lamp_is_dark_from_behind(integrator):
    scene = floor_under_lamp(tirt.Light(6, two_sided=False), facing_down=False)
    assert not tirt.render(scene, integrator=integrator).mean.any()
    for height, seen in ((0.5, 0), (1.5, 6)):
        scene.camera = tirt.Camera((0.1, height, 0), (0, 1, 0), 10)
        assert (tirt.render(scene, integrator=integrator).mean == seen).all()


@every_integrator
def test_depth_one_shows_only_what_emits(integrator):
    assert not tirt.render(floor_under_lamp(tirt.Light(6)), integrator=integrator, max_depth=1).mean.any()
    image = tirt.render("cornell", width=60, max_depth=1, integrator=integrator).mean
    assert image.max() == 15 and not image[12:].any()


@every_integrator
def test_a_lamp_flush_with_the_ceiling_shines(integrator):
    scene = floor_under_lamp(tirt.Light(6))
    scene.quads.append(tirt.Quad((-9, 1, -9), (0, 0, 18), (18, 0, 0), "floor"))
    assert agrees(runs(scene, integrator=integrator, max_depth=2), 0.5 * 6 * FORM_FACTOR)
    scene.quads.pop()
    scene.boxes.append(tirt.Box((-9, 1, -9), (9, 2, 9), "floor", 17))
    assert agrees(runs(scene, integrator=integrator, max_depth=2), 0.5 * 6 * FORM_FACTOR)


@every_integrator
def test_of_two_lamps_in_one_place_the_later_shines(integrator):
    scene = floor_under_lamp(tirt.Light(6))
    scene.materials["later"] = tirt.Light(2)
    scene.quads.append(tirt.Quad((-1, 1, -1), (2, 0, 0), (0, 0, 2), "later"))
    assert agrees(runs(scene, integrator=integrator, max_depth=2), 0.5 * 2 * FORM_FACTOR)


@pytest.mark.parametrize(("side", "height"), [(1e-6, 1), (1e4, 1e7)])
def test_a_lamp_that_is_nearly_a_point(side, height):
    scene = floor_under_lamp(tirt.Light((height / side) ** 2))
    scene.quads[0] = tirt.Quad((0, height, 0), (side, 0, 0), (0, 0, side), "lamp")
    np.testing.assert_allclose(tirt.render(scene, max_depth=2).mean, 0.5 / np.pi, rtol=1e-4)


def test_the_lens_blurs_an_edge_by_its_radius():
    """A ray to a point in focus sees a half-plane halfway there from a segment of the lens."""
    scene = empty_scene(lookfrom=(0, 0, 10), vfov=0.001, size=8)
    scene.camera.defocus_angle, scene.camera.focus_dist = 20, 10
    radius = 10 * np.tan(np.radians(10))
    scene.materials["lamp"] = tirt.Light(1)
    scene.quads.append(tirt.Quad((radius / 4, -9, 5), (9, 0, 0), (0, 18, 0), "lamp"))
    assert agrees(runs(scene), (np.arccos(0.5) - 0.5 * 0.75**0.5) / np.pi)
