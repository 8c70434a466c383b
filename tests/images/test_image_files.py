"""Ordinary files of other programs, which textures and `compare` must read alike."""

import struct
import zlib
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image
from support import poster

import tirt
from tirt.comparison.pictures import load_picture

pytestmark = pytest.mark.usefixtures("folder")
LIGHT = np.random.default_rng(0).uniform(0.1, 3, (6, 8, 3)).astype(np.float32)
OTHER = LIGHT[::-1].copy()


def as_texture(path, width=8, height=6):
    return tirt.render(poster(tirt.Image(path), width, height), spp=1, sampler="stratified").mean


def assert_reads_as(expected, path="a.exr", rtol=1e-5):
    np.testing.assert_allclose(load_picture(path, "").linear(), expected, rtol)
    np.testing.assert_allclose(as_texture(path, *expected.shape[1::-1]), expected, rtol)


def planes(names, values=LIGHT):
    return {name: plane.copy() for name, plane in zip(names, np.moveaxis(values, -1, 0), strict=False)}


def layer(name, values=LIGHT):
    return planes([f"{name}.{channel}" for channel in "RGB"], values)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_compare_turns_an_image_as_its_exif_tag_says(orientation):
    upright = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)
    stored = [upright, upright[:, ::-1], upright[::-1, ::-1], upright[::-1]][(orientation - 1) % 4]
    (exif := Image.Exif())[0x0112] = orientation
    Image.fromarray(stored.swapaxes(0, 1) if orientation > 4 else stored).save("a.png", exif=exif)
    np.testing.assert_array_equal(load_picture("a.png", "").values, upright)


@pytest.mark.parametrize(
    ("depth", "kind", "row", "clear", "second"),
    [
        (16, 0, struct.pack(">2H", 1000, 128 * 257), (1000,), 0.2158),
        (16, 2, struct.pack(">6H", 1000, 2000, 3000, *[128 * 257] * 3), (1000, 2000, 3000), 0.2158),
        (8, 0, b"\x03\x80", (3,), 0.2158),
    ],
)
def test_a_transparent_level_is_white_at_any_depth(depth, kind, row, clear, second):
    chunks = {
        b"IHDR": struct.pack(">2I5B", 2, 1, depth, kind, 0, 0, 0),
        b"tRNS": struct.pack(f">{len(clear)}H", *clear),
    }
    chunks |= {b"IDAT": zlib.compress(b"\0" + row), b"IEND": b""}
    framed = (
        len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4) for name, data in chunks.items()
    )
    Path("a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    np.testing.assert_allclose(as_texture("a.png", 2, 1)[0, :, 1], (1, second), atol=1e-3)


def test_floats_stay_linear_in_any_format():
    OpenEXR.File({}, {"RGB": LIGHT}).write("a.exr")
    np.save("a.npy", LIGHT)
    Image.fromarray(LIGHT[..., 0]).save("a.tif")
    assert_reads_as(LIGHT), assert_reads_as(LIGHT, "a.npy")
    np.testing.assert_allclose(as_texture("a.tif")[..., 2], LIGHT[..., 0], 1e-6)


def test_a_render_is_a_texture_beside_one_of_levels():
    stored = tirt.render(4, width=8, height=6, out="a.exr").mean
    Image.new("L", (3, 3), 255).save("white.png")
    np.save("b.npy", LIGHT)
    scene = poster(
        tirt.Checker(4, tirt.Image("b.npy"), tirt.Checker(99, tirt.Image("a.exr"), tirt.Image("white.png"))), 8, 6
    )
    image = tirt.render(scene, spp=1).mean
    np.testing.assert_allclose([image[2:, :4], image[2:, 4:]], [LIGHT[2:, :4], stored[2:, 4:]], 1e-6)


def test_floats_that_are_no_light_or_no_albedo():
    np.save("a.npy", np.array([[[-1, 0.5, 7], [np.nan, np.inf, 0.25]]]))
    with pytest.warns(tirt.RenderWarning, match="2 pixels have a negative"):
        assert as_texture("a.npy", 2, 1).tolist() == [[[0, 0.5, 7], [0, 0, 0.25]]]
    scene = poster(0, 2, 1)
    scene.background, scene.materials["lamp"] = 1, tirt.Lambertian(tirt.Image("a.npy"))
    assert tirt.render(scene, spp=1).mean.tolist() == [[[0, 0.5, 1], [0, 0, 0.25]]]


def write_luminance_and_chroma(colours):
    """Byte by byte and uncompressed, as OpenEXR's Python module cannot write chroma at half the size."""
    height, width, _ = colours.shape
    luminance = colours @ (0.2126, 0.7152, 0.0722)
    channels = {
        "BY": (colours[..., 2] / luminance - 1, 2),
        "RY": (colours[..., 0] / luminance - 1, 2),
        "Y": (luminance, 1),
    }
    listed = b"".join(name.encode() + struct.pack("<x4i", 2, 0, step, step) for name, (_, step) in channels.items())
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    attributes = {"channels\0chlist": listed + b"\0", "compression\0compression": b"\0", "lineOrder\0lineOrder": b"\0"}
    attributes |= {"dataWindow\0box2i": window, "displayWindow\0box2i": window, "screenWindowCenter\0v2f": bytes(8)}
    attributes |= dict.fromkeys(("pixelAspectRatio\0float", "screenWindowWidth\0float"), struct.pack("<f", 1))
    header = b"".join(key.encode() + struct.pack("<xi", len(value)) + value for key, value in attributes.items())
    header, rows = b"v/1\x01\x02\0\0\0" + header + b"\0", []
    for y in range(height):
        data = b"".join(plane[y, ::step].astype("<f4").tobytes() for plane, step in channels.values() if y % step == 0)
        rows.append(struct.pack("<2i", y, len(data)) + data)
    offsets = np.cumsum([len(header) + 8 * height, *map(len, rows[:-1])], dtype="<u8")
    Path("a.exr").write_bytes(header + offsets.tobytes() + b"".join(rows))


def test_luminance_and_chroma():
    y, x = np.indices((6, 8)).clip(0, [[[4]], [[6]]])  # the last chroma holds to the edge
    red, blue = 0.5 + x / 10, 1.5 - y / 10
    colours = np.dstack([red, (1 - 0.2126 * red - 0.0722 * blue) / 0.7152, blue]) * LIGHT[..., :1]
    write_luminance_and_chroma(colours)
    assert_reads_as(colours, rtol=2e-4)


@pytest.mark.parametrize(
    ("chromaticities", "from_srgb"),
    [
        (  # ITU-R BT.2087
            (0.708, 0.292, 0.170, 0.797, 0.131, 0.046, 0.3127, 0.3290),
            [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]],
        ),
        (  # ACEScg, whose white is another
            (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767),
            [[0.6131, 0.3395, 0.0474], [0.0702, 0.9164, 0.0135], [0.0206, 0.1096, 0.8698]],
        ),
        (  # XYZ, by IEC 61966-2-1
            (1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1 / 3, 1 / 3),
            [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]],
        ),
    ],
)
def test_other_chromaticities(chromaticities, from_srgb):
    OpenEXR.File({"chromaticities": chromaticities}, {"RGB": np.float32(LIGHT @ np.transpose(from_srgb))}).write(
        "a.exr"
    )
    assert_reads_as(LIGHT, rtol=5e-3)


@pytest.mark.parametrize(("left", "top"), [(2, 1), (-3, -2), (7, 6), (40, 0)])
def test_the_display_window_frames_the_data(left, top):
    windows = {"dataWindow": ((left + 5, top + 5), (left + 12, top + 10)), "displayWindow": ((5, 5), (16, 13))}
    OpenEXR.File(windows, {"RGB": LIGHT}).write("a.exr")
    canvas = np.zeros((40, 70, 3))
    canvas[top + 9 : top + 15, left + 9 : left + 17] = LIGHT
    assert_reads_as(canvas[9:18, 9:21])


@pytest.mark.parametrize(
    "parts",
    [
        [layer("ViewLayer.Combined") | layer("ViewLayer.DiffCol", OTHER) | planes(["N.X", "N.Y", "N.Z"])],
        [layer("Composite.Combined") | layer("A.Combined", OTHER) | layer("B.Combined", OTHER)],
        [layer("View Layer.AO", OTHER), layer("View Layer.Combined")],
        [layer("Image")],
        [planes("RGB") | layer("albedo", OTHER)],
        [planes("rgb")],
    ],
    ids=range(6),
)
def test_layers_as_blender_and_others_name_them(parts):
    OpenEXR.File([OpenEXR.Part({}, channels, f"part {number}") for number, channels in enumerate(parts)]).write("a.exr")
    assert_reads_as(LIGHT)


def test_deep_and_ambiguous_files_are_refused_by_name():
    samples = np.empty((2, 2), object)
    for place in np.ndindex(2, 2):
        samples[place] = np.ones(3, np.float32)
    deep = {"type": OpenEXR.deepscanline, "compression": OpenEXR.ZIPS_COMPRESSION}
    OpenEXR.File(deep, dict.fromkeys("RGB", samples)).write("deep.exr")
    OpenEXR.File({}, layer("A.Combined") | layer("B.Combined")).write("two.exr")
    for name, message in {"deep.exr": "is a deep EXR file", "two.exr": "several pictures.*A.Combined"}.items():
        for read in (as_texture, lambda path: tirt.compare(path, path)):
            with pytest.raises(tirt.InputError, match=message):
                read(name)


def test_an_array_for_a_path_gets_a_short_message():
    with pytest.raises(tirt.InputError, match=r"emit\.path: must be the path of an image file") as caught:
        tirt.render(poster(tirt.Image(np.random.default_rng(0).random((64, 64, 3))), 1, 1))
    assert len(str(caught.value)) < 200
