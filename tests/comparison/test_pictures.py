"""The image files that `compare` reads."""

import codecs
import io
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image

import tirt
from tirt.comparison.pictures import load_picture

pytestmark = pytest.mark.usefixtures("folder")
LEVELS = np.random.default_rng(0).integers(256, size=(5, 7, 3), dtype=np.uint8)
LEVELS[0, 0] = 10, 13, 32  # white space, to a careless reader of P6
P3 = "P3\n7 5\n255\n" + "".join("{} {} {}\n".format(*pixel) for pixel in LEVELS.reshape(-1, 3))
P6 = b"P6\n7 5\n255\n" + LEVELS.tobytes()


def loaded(content, name="a.ppm"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_picture(name, "")


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def with_value(index, word):
    words = P3.split()
    words[4 + index] = word
    return " ".join(words)


@pytest.mark.parametrize(
    "content",
    [
        P3,
        P3.replace("\n", "\r\n"),
        P3.replace("\n", "\r"),
        " ".join(P3.split()),
        P3.replace(" ", "\t") + "\n\n",
        P3.replace("\n", " # 1 é 2\n"),
        "\ufeff" + P3,
        P3.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + P3.encode("utf-16-be"),
        P6,
        P6 + b"\n",
        b"P6\r\n# by hand\r\n7 5\r\n255\r\n" + LEVELS.tobytes(),
    ],
    ids=range(12),
)
def test_ppm_as_people_write_it(content):
    np.testing.assert_array_equal(loaded(content, "é 상자.PPM").values, LEVELS)


def test_every_format_gives_the_same_light():
    linear = loaded(saved(lambda file: Image.fromarray(LEVELS).save(file, "PNG")), "a.PNG").linear()
    np.testing.assert_allclose(
        linear[LEVELS[2, 3, 1] == LEVELS], ((LEVELS[2, 3, 1] / 255 + 0.055) / 1.055) ** 2.4, 0.02
    )
    rgba = np.dstack([linear, np.ones((5, 7))])
    OpenEXR.File({}, {"RGBA": rgba.astype(np.float16)}).write("a.Exr")
    np.testing.assert_allclose(load_picture("a.Exr", "").linear(), linear, rtol=1e-3)
    np.testing.assert_array_equal(loaded(saved(lambda file: np.save(file, rgba)), "a.NPY").linear(), linear)
    deep = loaded(b"P6 7 5 65535\n" + (LEVELS * np.uint16(257)).astype(">u2").tobytes())
    np.testing.assert_allclose(deep.linear(), (LEVELS / 255) ** 2, atol=1e-4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n".join(P3.splitlines()[: 3 + 8]), "pixel (1, 1): the file ends here"),
        (P6[:-4], "pixel (5, 4): the file ends here"),
        ("P3 7 5 255\n", "pixel (0, 0): the file ends here"),
        (with_value(25, "256"), "pixel (1, 1): 256 is above the maxval of 255"),
        (with_value(25, "9" * 30), "pixel (1, 1): "),
        (
            with_value(104, "-2147483648"),
            "pixel (6, 4): '-2147483648' is not a whole number from 0 to maxval; that is NaN",
        ),
        (with_value(3, "-nan(ind)"), "pixel (1, 0): '-nan(ind)' is not a whole number"),
        (with_value(0, "0.5"), "pixel (0, 0): '0.5' is not"),
        (with_value(50, "nan").replace(" 13 ", " 999 ", 1), "pixel (0, 0): 999 is above"),
        (P3 + "Done.\n", "after the last pixel: 'Done.'"),
        (P3 + "1 2 3\n", "holds 108 values, but 7 x 5 pixels have 105"),
        ("Rendering...\n" + P3, "this one with 'Rendering"),
        ("P3 0 5 255 ", "is no image"),
        ("P3 99999 99999 255 ", "past the limit"),
        (P6.replace(b"\n", b"\r\n"), "text mode"),
        (P6.decode("latin-1").encode("utf-16"), "PowerShell"),
        ("", "the file is empty"),
    ],
    ids=range(17),
)
def test_a_bad_ppm_names_its_first_bad_pixel(content, message):
    with pytest.raises(tirt.InputError) as caught:
        loaded(content)
    assert message in str(caught.value)


def test_other_bad_files():
    floats = np.zeros((5, 7, 3), np.float32)
    floats[3, 2, 1], floats[4, 0] = np.nan, np.inf
    noise = Image.fromarray(np.random.default_rng(0).integers(1, 256, size=(400, 200, 3), dtype=np.uint8))
    for name, content, message in [
        ("a.npy", saved(lambda file: np.save(file, floats)), r"pixel \(2, 3\): is NaN, and 1 more"),
        ("a.exr", saved(OpenEXR.File({}, {"RGB": floats}).write), r"pixel \(2, 3\): is NaN"),
        ("a.exr", saved(OpenEXR.File({}, {"Z": floats[..., 0].copy()}).write), "has no channels R, G and B"),
        ("a.npy", saved(lambda file: np.save(file, floats))[:-30], "a.npy: is damaged or cut short"),
        ("a.npy", saved(lambda file: np.savez(file, floats)), "a.npy: .* no NumPy file of numbers"),
        ("a.npy", saved(lambda file: np.save(file, np.zeros((3, 5, 7)))), "must have the shape"),
        ("a.npy", saved(lambda file: np.save(file, np.array([[None]]))), "no NumPy file of numbers"),
        ("a.npy", saved(lambda file: np.save(file, np.zeros((5, 7), int))), "must hold linear floats"),
        ("a.png", saved(lambda file: noise.save(file, "PNG"))[:130_000], r"pixel \(0, 2\d\d\): the file is cut short"),
        ("a.jpg", saved(lambda file: noise.save(file, "JPEG"))[:30_000], r"pixel \(0, 2\d\d\): the file is cut short"),
        ("a.png", "<html>", "is none of PNG, JPEG"),
    ]:
        with pytest.raises(tirt.InputError, match=message):
            loaded(content, name)


def test_npy_pixels_outlive_their_file():
    picture = loaded(saved(lambda file: np.save(file, np.asfortranarray(LEVELS))), "a.npy")
    np.save("a.npy", np.zeros_like(LEVELS))
    np.testing.assert_array_equal(picture.values, LEVELS)


@pytest.mark.parametrize("name", ["a.ppm", "b.ppm", "a.npy", "a.png", "a.jpg"])
def test_random_damage_is_refused_or_read(name):
    random = np.random.default_rng(1)
    formats = {"a.ppm": P3.encode(), "b.ppm": P6, "a.npy": saved(lambda file: np.save(file, LEVELS / 255))}
    good = formats.get(name) or saved(
        lambda file: Image.fromarray(LEVELS).save(file, {"png": "PNG", "jpg": "JPEG"}[name[2:]])
    )
    refused = 0
    for _ in range(300):
        start = random.integers(min(len(good), random.choice([130, 10**6])))
        try:
            picture = loaded(good[:start] + random.bytes(random.integers(3)) + good[start + random.integers(9) :], name)
            assert np.isfinite(picture.linear()).all()
        except tirt.InputError:
            refused += 1
    assert refused > 100
