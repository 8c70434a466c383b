"""`tirt.compare`, on right images and on planted mistakes."""

import functools
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import DATA

import tirt
from tirt.comparison import cells
from tirt.images import writing

pytestmark = pytest.mark.usefixtures("folder")


@functools.cache
def book(scene=10, width=96, spp=200, seed=0, **options):
    """As the book's code renders it."""
    return tirt.render(scene, width=width, spp=spp, seed=seed, integrator="naive", nostrat=True, **options).mean


@functools.cache
def reference(scene=10, width=96):
    return tirt.render(scene, width=width, spp=128, seed=1000)


def written(linear, name="a.png", gamma=2):
    writing.save(np.float32(linear), name, gamma)
    return name


def names(found):
    return found.verdict, *(cause.name for cause in found.causes)


@pytest.mark.parametrize(
    ("name", "gamma"), [("a.png", 2), ("a.png", "srgb"), ("a.ppm", 2), ("a.ppm", "srgb"), ("a.npy", 1)]
)
def test_a_right_image_matches_and_its_encoding_is_found(name, gamma):
    found = tirt.compare(written(book(), name, gamma), reference())
    assert names(found) == ("match",) and found.encoding == {2: "gamma 2", "srgb": "sRGB", 1: "linear"}[gamma]
    assert np.abs(np.subtract(found.brightness, 1)).max() < found.detectable < 0.06


@pytest.mark.parametrize("scene", ["cornell", "quads"])
def test_another_renderers_image_matches(scene):
    assert (
        tirt.compare(written(np.load(DATA / f"{scene}.npz")["mean"], "a.ppm"), scene=scene, spp=256).verdict == "match"
    )


def test_the_figures_are_those_of_their_definitions():
    found, ours, theirs = tirt.compare(book(), reference()), book().astype(float), reference().mean.astype(float)
    expected = np.mean((ours - theirs) ** 2), np.mean((ours - theirs) ** 2 / (theirs**2 + 0.01))
    np.testing.assert_allclose((found.mse, found.rel_mse), expected)
    np.testing.assert_allclose(found.brightness, ours.sum(axis=(0, 1)) / theirs.sum(axis=(0, 1)))


@pytest.mark.parametrize(
    ("mistake", "gamma", "causes"),
    [
        (lambda x: x[::-1], 2, ["flipped"]),
        (lambda x: x[:, ::-1], "srgb", ["mirrored"]),
        (lambda x: x[..., ::-1], 2, ["channels-swapped"]),
        (lambda x: x, 1, ["gamma-missing"]),
        (lambda x: x, 4, ["gamma-doubled"]),
        (lambda x: x[::-1], 1, ["flipped", "gamma-missing"]),
        (lambda x: x / np.pi, 2, ["factor"]),
        (lambda x: x * 1.5, "srgb", ["factor"]),
        (lambda x: x[::-1] / 2, 2, ["flipped", "factor"]),
        (lambda x: book(max_depth=3), 2, ["too-few-bounces"]),
    ],
)
def test_mistakes_are_named(mistake, gamma, causes):
    assert names(tirt.compare(written(mistake(book()), gamma=gamma), reference())) == ("differs", *causes)


def test_the_depth_and_the_factor_are_measured():
    assert "a depth of 4, not 50" in tirt.compare(written(book(max_depth=4)), scene=10, spp=64).causes[0].text
    assert tirt.compare(written(book(max_depth=4)), scene=10, spp=64, max_depth=4).verdict == "match"
    assert "a constant factor of 0.7" in tirt.compare(0.75 * book(), scene=10, spp=64).causes[0].text
    assert names(tirt.compare(np.sqrt(book()), reference())) == ("differs", "gamma-doubled")
    assert tirt.compare(written(book(), gamma=1), reference(), gamma=1).verdict == "match"


def test_a_shift_is_found_though_it_is_as_fine_as_noise():
    shifted = np.roll(book(4, spp=16), -1, axis=0)
    assert "shifted up" in tirt.compare(written(shifted), reference(4)).causes[0].text


def test_otherwise_the_region_is_named_and_drawn():
    image = book().copy()
    image[24:48, 40:64] *= 2
    found = tirt.compare(written(image), reference(), out="map.png")
    region = found.region
    assert names(found) == ("differs",) and region.brightness > 1.3
    assert np.abs(np.subtract((region.left, region.top, region.right, region.bottom), (40, 24, 63, 47))).max() <= 8
    the_map = np.asarray(Image.open("map.png"), int)[26:410, -392:-8][::4, ::4]
    is_red = the_map[..., 0] > the_map[..., 2] + 20
    assert is_red[28:44, 44:60].all() and not is_red[64:].any()
    with pytest.raises(tirt.InputError, match="is one of the files that are read"):
        tirt.compare("a.png", reference(), out="./a.png")


def test_what_it_says_it_could_have_seen_it_sees():
    for seed in range(6):
        image = book(4, 64, 16, seed)
        detectable = tirt.compare(written(image), reference(4, 64)).detectable
        verdicts = [
            tirt.compare(written(image * (1 + times * detectable)), reference(4, 64)).verdict for times in (-2, 0, 2)
        ]
        assert verdicts == ["differs", "match", "differs"]


def test_right_images_of_any_size_and_noise_never_differ():
    random, verdicts = np.random.default_rng(0), []
    for seed in range(40):
        size = dict(zip(("width", "height"), random.integers(1, 50, 2).tolist(), strict=True))
        scene, spp = int(random.choice([4, 10])), 2 ** int(random.integers(9))
        tirt.render(scene, spp=spp, seed=seed, integrator=random.choice(["mis", "naive"]), out="a.ppm", **size)
        verdicts.append(tirt.compare("a.ppm", scene=scene, spp=64).verdict)
    assert set(verdicts) == {"match", "inconclusive"}


def test_clipped_noise_is_not_taken_for_darkness(monkeypatch):
    image = written(book(spp=6))
    assert tirt.compare(image, reference()).verdict == "inconclusive"
    monkeypatch.setattr(cells, "lost_to_clipping", lambda *_: 0)
    assert tirt.compare(image, reference()).verdict == "differs"


@pytest.mark.parametrize("quality", [75, 95])
def test_jpeg(quality):
    for factor, verdict in ((1, "match"), (0.6, "differs")):
        Image.fromarray(writing.to_bytes(book(4, 200, 16) * factor)).save("a.jpg", quality=quality)
        assert tirt.compare("a.jpg", reference(4, 200)).verdict == verdict


def test_error_bars_show_what_would_pass_for_noise():
    tirt.render(4, width=96, spp=64, out="a.exr")
    assert tirt.compare("a.exr", reference(4)).verdict == "match"
    speckled = tirt.load_render("a.exr")
    speckled.mean[:] *= np.random.default_rng(0).uniform(0.7, 1.3, (96, 96, 1))
    assert [tirt.compare(each, reference(4)).verdict for each in (speckled, speckled.mean)] == ["differs", "match"]


def test_another_programs_noise_and_layout_are_no_mistake():
    other = tirt.load_scene(3)
    other.materials["marble"].albedo.scale = -4
    result, options = tirt.render(other, width=96, spp=16, out="other.png"), {"scene": 3, "spp": 16}
    found = tirt.compare("other.png", **options)
    assert found.verdict == "inconclusive" and "tirt's own noise" in found.note
    assert tirt.compare(result, **options).verdict == "differs"  # its errors show that tirt made it
    own = tirt.render(3, width=96, spp=16).mean
    assert tirt.compare(written(own), **options).verdict == "match"
    assert names(tirt.compare(written(own[::-1]), **options)) == ("differs", "flipped")


def test_the_command_gives_the_verdict_as_its_status(run):
    reference().save("reference.exr")
    for image, verdict, status in (
        (book(), "match", 0),
        (book()[::-1], "differs", 1),
        (book(spp=1), "inconclusive", 3),
    ):
        done = run(f"compare {written(image, 'a.ppm')} reference.exr")
        assert (done[0], done[1].partition(":")[0], done[2]) == (status, verdict, "") and "could have seen" in done[1]
        assert json.loads(run("compare a.ppm --scene 10 --spp 16 --json")[1])["verdict"] == verdict
    Path("b.ppm").write_text("P3 1 1 255 0 0 0")
    assert run("compare b.ppm reference.exr")[2].startswith("tirt: b.ppm: is 1 x 1, but reference.exr is 96 x 96")
