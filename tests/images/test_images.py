import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import empty_scene

import tirt
from tirt.images import writing

pytestmark = pytest.mark.usefixtures("folder")


def saved(values, name, gamma=None):
    writing.save(np.repeat(np.float32(values), 3).reshape(1, -1, 3), name, gamma)
    return np.array(Image.open(name))[0, :, 0].tolist()


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.jpeg", "a.ppm", "a.npy", "é 상자 #1.PNG", "A.NPY"])
def test_a_wide_image_is_the_right_way_up(name):
    scene = empty_scene(vfov=90)
    scene.materials = {"red": tirt.Light((1, 0, 0)), "blue": tirt.Light((0, 0, 1))}
    scene.quads.append(tirt.Quad((0, 0, 0), (-99, 0, 0), (0, 99, 0), "red"))  # up and to the left
    scene.quads.append(tirt.Quad((0, 0, 0), (99, 0, 0), (0, 99, 0), "blue"))
    tirt.render(scene, width=48, height=32, spp=1, out=name)
    assert os.listdir() == [name]
    pixels = np.load(name) if name.lower().endswith("npy") else np.array(Image.open(name)) / 255
    expected = np.zeros((32, 48, 3))
    expected[:16, :24, 0] = expected[:16, 24:, 2] = 1
    np.testing.assert_allclose(pixels, expected, atol=0.01)


def test_png_is_srgb():
    assert saved([0, 0.001, 0.18, 0.5, 1, 50], "a.png") == [0, 3, 118, 188, 255, 255]


def test_ppm_is_what_the_book_writes():
    linear = np.random.default_rng(0).uniform(0, 1.2, (70, 5, 3)).astype(np.float32) ** 3
    writing.save(linear, "a.ppm")
    lines = [" ".join(str(int(256 * min(float(x) ** 0.5, 0.999))) for x in pixel) for pixel in linear.reshape(-1, 3)]
    assert Path("a.ppm").read_bytes().decode() == "\n".join(["P3", "5 70", "255", *lines, ""])


def test_gamma_overrides_the_encoding():
    assert saved([0.25], "a.png", 2) == saved([0.5], "a.png", 1) == saved([0.25], "a.ppm") == [128]
    assert saved([0.5], "a.ppm", "sRGB") == [188]


def test_a_pixel_without_samples_is_magenta_not_black():
    writing.save(np.full((1, 1, 3), np.nan, np.float32), "a.png")
    assert Image.open("a.png").getpixel((0, 0)) == (255, 0, 255)


@pytest.mark.parametrize(
    ("failure", "raised"), [(OSError(28, "No space left"), tirt.InputError), (KeyboardInterrupt,) * 2]
)
def test_a_failed_write_leaves_the_old_file_whole(failure, raised, monkeypatch):
    def fail(file, pixels):
        file.write(b"P3")
        raise failure

    Path("a.ppm").write_text("old")
    monkeypatch.setattr(writing, "_write_ppm", fail)
    with pytest.raises(raised):
        saved([1], "a.ppm")
    assert os.listdir() == ["a.ppm"] and Path("a.ppm").read_text() == "old"


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_replacing_keeps_links_and_modes():
    Path("private.png").touch(0o600)
    Path("link.png").symlink_to("private.png")
    assert saved([1], "link.png") == [255]
    assert Path("link.png").is_symlink() and Path("private.png").stat().st_mode & 0o777 == 0o600
    saved([1], "new.png")
    Path("plain").touch()
    assert Path("new.png").stat().st_mode == Path("plain").stat().st_mode
