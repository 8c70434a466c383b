"""Checkers, marble and images, seen as lamps so that each pixel shows the texture itself."""

import io
import itertools
import re
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from support import FALSE_ALARMS, agree, empty_scene, poster, runs

import tirt
from tirt.base import limits

pytestmark = pytest.mark.usefixtures("folder")
COLOURS = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)


def as_png(scene):
    tirt.render(scene, out="render.png")
    return np.asarray(Image.open("render.png")).astype(int)


def shown(path, width=8, height=6):
    return as_png(poster(tirt.Image(path), width, height))


def test_a_ramp_comes_back_within_one():
    ramp = np.stack([np.arange(256), np.arange(256)[::-1], np.arange(256) * 7 % 256], -1)[None].astype(np.uint8)
    Image.fromarray(ramp).save("ramp.png")
    assert np.abs(shown("ramp.png", 256, 1) - ramp).max() <= 1


def test_images_load_as_a_viewer_shows_them():
    image, grey = Image.fromarray(COLOURS), COLOURS[..., :1].repeat(3, axis=2)
    indexed = Image.fromarray(np.arange(48, dtype=np.uint8).reshape(6, 8))
    indexed.putpalette(COLOURS.tobytes())
    turned = Image.Exif()
    turned[0x0112] = 6
    half_clear = np.dstack([COLOURS, np.full((6, 8), 102, np.uint8)])
    cases = {
        "rgb.bmp": (image, {}, COLOURS),
        "book.ppm": (image, {}, COLOURS),
        "grey.png": (Image.fromarray(grey[..., 0]), {}, grey),
        "palette.png": (indexed, {}, COLOURS),
        "palette.gif": (indexed, {}, COLOURS),
        "one-bit.png": (Image.fromarray(grey[..., 0] > 127), {}, 255 * (grey > 127)),
        "alpha.png": (Image.fromarray(half_clear), {}, 0.4 * COLOURS + 0.6 * 255),
        "deep.png": (Image.fromarray(grey[..., 0] * np.uint16(257)), {}, grey),
        "deep.tif": (Image.fromarray(grey[..., 0] * np.uint16(257)), {}, grey),
        "print.tif": (image.convert("CMYK"), {}, COLOURS),
        "phone.png": (image.rotate(90, expand=True), {"exif": turned}, COLOURS),
        "phone.jpg": (image.rotate(90, expand=True), {"exif": turned, "quality": 100, "keep_rgb": True}, COLOURS),
    }
    for name, (saved, options, expected) in cases.items():
        saved.save(name, **options)
        assert np.abs(shown(name) - expected).max() <= (3 if name.endswith(".jpg") else 1), name


def test_an_image_saved_again_is_read_again():
    for colour in (10, 200):
        Image.new("L", (8, 6), colour).save("a.bmp")
        assert (shown("a.bmp") == colour).all()


def test_a_path_typed_on_another_system():
    Path("Scènes/지도").mkdir(parents=True)
    Image.fromarray(COLOURS).save("Scènes/지도/Earth.PNG")
    for written in ("지도/earth.png", "지도\\Earth.PNG", unicodedata.normalize("NFD", "../scènes/지도/Earth.PNG")):
        text = (tirt.scenes.FOLDER / "earth.toml").read_text().replace('"planet.png"', f"'{written}'")
        Path("Scènes/a.toml").write_text(text, "utf-8")
        assert Path(tirt.load_scene("Scènes/a.toml").materials["planet"].albedo.path).samefile("Scènes/지도/Earth.PNG")


def test_a_missing_or_broken_image_is_named(monkeypatch):
    whole = io.BytesIO()
    Image.fromarray(COLOURS.repeat(9, axis=0)).save(whole, "PNG")
    Path("cut.png").write_bytes(whole.getvalue()[:100])
    Path("page.png").write_text("<html>")
    Image.new("L", (100, 100)).save("large.png")
    monkeypatch.setattr(limits, "MAX_TEXELS", 9999)
    causes = {
        "cot.png": "; did you mean 'cut.png'?",
        "cut.png": ": pixel (0, ",
        "page.png": ": is damaged, or is none of PNG",
        "large.png": ": is past the limit of 9,999 pixels",
    }
    for name, cause in causes.items():
        with pytest.raises(tirt.InputError, match=re.escape(name + cause)):
            tirt.render(poster(tirt.Image(Path(name)), 1, 1), progress=pytest.fail)


def looking_at(point, outward, shapes):
    """What a narrow view of one point sees, in 8 bits."""
    Image.fromarray(COLOURS).save("map.png")
    camera = tirt.Camera(np.add(point, outward), point, 0.01, (0.1, 0.7, 0.3))
    return as_png(
        tirt.Scene(camera, 0, tirt.RenderDefaults(1, 1, 1), {"map": tirt.Light(tirt.Image("map.png"))}, **shapes)
    )


def test_an_image_lies_on_a_sphere_as_in_the_book():
    for row, column in np.ndindex(6, 8):
        phi, theta = (column + 0.5) / 8 * 2 * np.pi - np.pi, (5.5 - row) / 6 * np.pi
        outward = np.array([np.cos(phi) * np.sin(theta), -np.cos(theta), -np.sin(phi) * np.sin(theta)])
        seen = looking_at((5, 6, 7) + 2 * outward, outward, {"spheres": [tirt.Sphere((5, 6, 7), 2, "map")]})
        assert (seen == COLOURS[row, column]).all()


def test_an_image_stands_upright_on_each_side_of_a_box():
    x, y, z = np.eye(3)
    for outward, up in ((x, y), (-x, y), (z, y), (-z, y), (y, -z), (-y, z)):
        top_left = outward + 0.9 * (up - np.cross(up, outward))
        assert (
            looking_at(top_left, outward, {"boxes": [tirt.Box(-x - y - z, x + y + z, "map")]}) == COLOURS[0, 0]
        ).all()


@pytest.mark.parametrize("cell", [(0, 0, 0), (-3, -2, -1), (-4, 1, 3), (3, 0, 1001), (10**9, 1, -(10**9))])
@pytest.mark.parametrize("scale", [0.32, 1, 7e-5])
def test_a_checker_on_a_cell_boundary_does_not_speckle(cell, scale):
    image = tirt.render(poster(tirt.Checker(scale, 1, 0), 24, 24, np.multiply(cell, scale), scale / 3)).mean[..., 0]
    squares = image[1::3, 1::3][::-1]
    assert (squares == (np.indices((8, 8)).sum(axis=0) + sum(cell) + 1) % 2).all()


def test_a_checker_where_the_books_ground_touches_a_boundary():
    """All of the ground lies below y = 0."""
    scene = poster(tirt.Checker(0.32, 1, 0), 16, 16)
    scene.quads, scene.spheres = [], [tirt.Sphere((0, -1000, 0), 1000, "lamp")]
    for x in (0.001, 0.1, 0.3):
        scene.camera = tirt.Camera((13, 2, 3), (x, 0, x), 1e-4)
        assert not tirt.render(scene).mean.any()


def test_checkers_within_checkers():
    image = tirt.render(poster(tirt.Checker(6, tirt.Checker(3, 1, 2), 3), 12, 3)).mean
    assert image[1, 1::3, 0].tolist() == [1, 2, 3, 3]


def marble_at(points, scale=4):
    scenes = (poster(tirt.Noise(scale), 1, 1, point, 1e-6) for point in points)
    return np.array([tirt.render(scene, spp=1).mean[0, 0, 0] for scene in scenes])


def test_marble_is_a_plain_sine_where_all_octaves_vanish():
    points = np.random.default_rng(0).integers(-1000, 1000, (20, 3))
    np.testing.assert_allclose(marble_at(points), 0.5 + 0.5 * np.sin(4 * points[:, 2]), atol=2e-3)


def turbulence_like_the_books(random, count, octaves=7):
    """Its distribution, from fresh gradients for every point."""
    points, total = random.random((count, 3)), 0
    for octave, corner in itertools.product(range(octaves), itertools.product((0, 1), repeat=3)):
        within, gradients = points * 2**octave % 1, random.uniform(-1, 1, (count, 3))
        weight = np.abs(3 * within**2 - 2 * within**3 - 1 + corner).prod(axis=1)
        total += weight * np.sum(gradients * (within - corner), axis=1) / np.linalg.norm(gradients, axis=1) / 2**octave
    return np.abs(total)


def test_marble_is_stirred_as_much_as_the_books():
    random = np.random.default_rng(0)
    ours = [
        tirt.render(poster(tirt.Noise(0), 12, 12, corner, 3), spp=1).mean[..., 0]
        for corner in random.uniform(0, 200, (200, 3))
    ]
    stirred = turbulence_like_the_books(random, 30_000)
    assert stats.ks_2samp(np.ravel(ours), 0.5 + 0.5 * np.sin(10 * stirred)).pvalue > FALSE_ALARMS
    assert stats.ks_2samp(np.ravel(ours), 0.5 + 0.5 * np.sin(7 * stirred)).pvalue < 1e-10


def test_marble_is_continuous_and_stays_where_it_is():
    edge = np.array([[255.99999, 3.3, -7.6], [256.00001, 3.3, -7.6]])
    assert np.ptp(marble_at(edge)) < 0.01
    scene = poster(tirt.Noise(4), 8, 8, (20, 30, 40), 0.05)
    alone = tirt.render(scene).mean
    scene.quads += [tirt.Quad((77.7, -40, 300), (1, 0, 0), (0, 1, 0), "lamp")] * 9
    assert np.ptp(alone) > 0.3
    np.testing.assert_allclose(tirt.render(scene).mean, alone, atol=0.01)


def test_shadow_rays_see_the_textures_of_lamps():
    Image.fromarray(COLOURS).save("map.png")
    scene, paint = empty_scene(lookfrom=(0, 1, 6)), tirt.Checker(0.7, tirt.Image("map.png"), tirt.Noise(3))
    scene.materials = {"floor": tirt.Lambertian(paint), "lamp": tirt.Light(paint)}
    scene.quads = [
        tirt.Quad((-3, -1, -3), (6, 0, 0), (0, 0, 6), "floor"),
        tirt.Quad((-2, -1, -2), (4, 0, 0), (0, 3, 0), "lamp"),
    ]
    scene.spheres = [tirt.Sphere((1, 0, 0), 0.7, "lamp", (1, 0.3, 1))]
    scene.boxes = [tirt.Box((-2, -0.5, 0), (-1, 0.5, 1), "lamp", 10)]
    assert agree(runs(scene, spp=256), runs(scene, spp=1024, integrator="naive", first_seed=100))
