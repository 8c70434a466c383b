import re
import unicodedata
from pathlib import Path

import numpy as np
import pytest

import tirt
from tirt.base import limits
from tirt.scenes import BUILT_IN, FOLDER, IN_PYTHON

CORNELL = (FOLDER / "cornell.toml").read_text()
pytestmark = pytest.mark.usefixtures("folder")


def loaded(content, name="box.toml"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tirt.load_scene(name)


@pytest.mark.parametrize(("number", "name"), BUILT_IN.items())
def test_a_scene_by_number_name_or_path(number, name):
    ways = [str(number), name, name.upper()]
    ways += [] if name in IN_PYTHON else [FOLDER / f"{name}.toml", str(FOLDER / f"{name}.toml")]
    assert all(tirt.load_scene(way) == tirt.load_scene(number) for way in ways)


@pytest.mark.parametrize("number", BUILT_IN)
def test_a_written_scene_is_the_same_from_another_folder(number, run):
    Path("here").mkdir()
    assert run(f"scenes {number} --out here/mine.toml")[0] == 0
    Path("here").rename("거기")
    mine, original = tirt.load_scene("거기/mine.toml"), tirt.load_scene(number)
    if "planet" in mine.materials:
        copy, source = mine.materials["planet"].albedo, original.materials["planet"].albedo
        assert Path(copy.path).samefile("거기/planet.png")
        assert (tirt.render(mine, width=32, spp=2).mean == tirt.render(original, width=32, spp=2).mean).all()
        copy.path = source.path
    assert mine == original == loaded(run(f"scenes {number}")[1])


def test_writing_a_scene_leaves_an_image_of_the_same_name_alone(run):
    Path("planet.png").write_text("mine")
    assert run("scenes 2 --out a.toml")[1] == "wrote a.toml, planet-2.png\n"
    assert run("scenes 2 --out b.toml")[1] == "wrote b.toml\n"
    assert Path("planet.png").read_text() == "mine" and tirt.load_scene("a.toml") == tirt.load_scene("b.toml")


def test_the_cornell_scenes_share_their_surfaces():
    empty, boxes, cornell = map(tirt.load_scene, (6, 7, 10))
    assert (empty.quads, empty.boxes, boxes.quads, boxes.boxes) == (cornell.quads, [], cornell.quads, cornell.boxes)
    assert empty.materials == boxes.materials == cornell.materials
    assert (boxes.render.spp, cornell.render) == (200, tirt.RenderDefaults(600, 600, 64, 50))


@pytest.mark.parametrize(
    "content",
    [CORNELL.encode("utf-8-sig"), CORNELL.replace("\n", "\r\n"), CORNELL.rstrip(), CORNELL.replace(" ", "\t")],
    ids=["BOM", "CRLF", "no last newline", "tabs"],
)
def test_a_file_as_editors_save_it(content):
    assert loaded(content, "é 상자.TOML") == tirt.load_scene(10)


def test_letter_case_does_not_matter():
    text = CORNELL.replace('"light"', '"Light"').replace('"white"', '"WHITE"').replace("[camera]", "[Camera]")
    assert loaded(text.replace("type", "Type").replace("rotate_y", "Rotate_Y")) == tirt.load_scene(10)


def test_accents_in_a_name_may_be_encoded_either_way():
    text = CORNELL.replace("red =", '"rougé" =').replace('"red"', unicodedata.normalize("NFD", '"rougé"'))
    assert loaded(text).quads[1].material == "rougé"


def test_defaults():
    scene = loaded("[camera]\nlookfrom = [0, 0, 1]\nlookat = [0, 0, 0]\nvfov = 90")
    assert scene == tirt.Scene(tirt.Camera((0, 0, 1), (0, 0, 0), 90, (0, 1, 0), 0, 10), "sky")
    assert scene.render == tirt.RenderDefaults(400, 225, 64, 50)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"red"', '"rde"', "box.toml:26: quads[1].material: unknown material 'rde'; did you mean 'red'?"),
        ('"light"', '"ligth"', "materials.lamp.type: unknown material type 'ligth'; did you mean 'light'?"),
        ('type = "light", ', "", "materials.lamp: the key 'type' is missing"),
        ("emit", "albedo", "materials.lamp: unknown key 'albedo'"),
        ('"light"', '"diffuse_light"', "unknown material type 'diffuse_light'; did you mean 'light'?"),
        ("corner", "Q", "unknown key 'Q'; did you mean 'corner'?"),
        ("vfov", "fov", "camera: unknown key 'fov'; did you mean 'vfov'?"),
        ("[[boxes]]", "[[box]]", "top level: unknown key 'box'; did you mean 'boxes'?"),
        ("vfov = 40", "", "camera: the key 'vfov' is missing"),
        ("vfov = 40", "vfov = 40\nVFOV = 30", "camera.vfov: is given twice"),
        ("vfov = 40", "vfov = 180", "camera.vfov: must be a number < 180"),
        ("vfov = 40", 'vfov = "40"', "camera.vfov: must be a number, not '40'"),
        ("vfov = 40", "vfov = nan", "camera.vfov: must be finite"),
        ("vfov = 40", "vfov = 40\nvup = [0, 0, -2]", "camera.vup: is zero or lies along the view"),
        ("vfov = 40", "vfov = 40\nvup = [0, 0, 0]", "camera.vup: is zero or lies along the view"),
        ("[278, 278, -800]", "[278, 278, 0]", "camera.lookat: equals lookfrom"),
        ("[278, 278, -800]", "[278, 278]", "camera.lookfrom: must be three numbers, not [278, 278]"),
        ("[278, 278, -800]", "[278, 278, 1e13]", "camera.lookfrom: must be a number <= "),
        ("[213, 554, 227]", "[213, nan, 227]", "quads[5].corner: must be finite"),
        ("[130, 0, 0]", "[0, 0, 7]", "quads[5]: has no area"),
        ("[130, 0, 0]", "[0, 0, 0]", "quads[5]: has no area"),
        ("[165, 330, 165]", "[165, 0, 165]", "boxes[0]: has no volume"),
        ("rotate_y = 15", "rotate_y = inf", "boxes[0].rotate_y: must be finite"),
        ("0.73", "[186, 186, 186]", "materials.white.albedo: must be from 0 to 1"),
        ("0.73", "nan", "materials.white.albedo: must be finite"),
        ("emit = 15", "emit = -1", "materials.lamp.emit: must be from 0 to"),
        ("emit = 15", 'emit = 15, two_sided = "no"', "two_sided: must be true or false"),
        ("background = 0", 'background = "blue"', 'background: must be "sky"'),
        ("background = 0", "background = [0, 0, inf]", "background: must be finite"),
        ("spp = 64", "spp = 0", "render.spp: must be a whole number >= 1"),
        ("600", "10000", "render: 10000 x 10000 is past the limit"),
        ("spp = 64", "spp = 6 4", "not valid TOML: Expected newline or end of document after a statement (at line 7"),
        ('"red"', '"\\u001b[2J"', "unknown material '\\x1b[2J'"),
    ],
)
def test_a_mistake_is_named_with_its_place(old, new, message):
    assert old in CORNELL
    with pytest.raises(tirt.InputError, match=r"^box\.toml.*") as caught:
        loaded(CORNELL.replace(old, new))
    assert message in str(caught.value)


EVERYTHING = """
[camera]
lookfrom = [0, 1, 5]
lookat = [0, 0, 0]
vfov = 40
[materials]
fog = { type = "medium", albedo = 0.9, density = 0.5 }
glass = { type = "dielectric", ior = 1.5 }
lamp = { type = "light", emit = 3 }
[materials.steel]
type = "metal"
albedo = { type = "checker", scale = 2, even = { type = "noise", scale = 4 }, odd = 0.1 }
fuzz = 0.2
[[quads]]
corner = [-1, 3, -1]
u = [2, 0, 0]
v = [0, 0, 2]
material = "lamp"
[[boxes]]
min = [-2, -2, -2]
max = [2, 2, 2]
material = "fog"
[[spheres]]
center = [1, 0, 0]
radius = 0.75
material = "steel"
[[spheres]]
center = [-1, 0, 0]
center2 = [-1, 1, 0]
radius = 0.5
material = "glass"
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"lamp"', '"fog"', "quads[0]: has a medium for its material, but no inside to fill; use a box or a sphere"),
        ("radius = 0.5", "radius = -0.4", "box.toml:27: spheres[1].radius: cannot be negative, as -0.4 is; for a"),
        ("radius = 0.5", "radius = 0", "spheres[1].radius: must be a number >= 1e-12, not 0"),
        ("density = 0.5", "density = -1", "materials.fog.density: cannot be negative, as -1 is; it is 1 / the mean"),
        ("albedo = 0.9", "albedo = [1, -0.1, 0]", "materials.fog.albedo: must be from 0 to 1, not [1.0, -0.1, 0.0]"),
        ("albedo = 0.9", 'albedo = "a.png"', "albedo: must be a number or a texture or a list of three numbers"),
        ("odd = 0.1", "odd = 2", "materials.steel.albedo.odd: must be from 0 to 1"),
        ("scale = 2", "scale = 0", "materials.steel.albedo.scale: must be a number >="),
        ('"noise"', '"nosie"', "albedo.even.type: unknown texture type 'nosie'; did you mean 'noise'?"),
        ("fuzz = 0.2", "fuzz = 2", "materials.steel.fuzz: must be a number <= 1"),
        ("ior = 1.5", "ior = 0", "materials.glass.ior: must be a number >= 0.001"),
        ("center2 = [-1, 1, 0]", "center2 = 1", "spheres[1].center2: must be a list of three numbers, not 1"),
        ("center2", "centre2", "did you mean 'center2'?"),
        ("albedo = 0.9", 'albedo = { type = "image", path = "a.png" }', "a medium has no surface to hold an image"),
    ],
)
def test_a_mistake_in_a_sphere_material_or_texture(old, new, message):
    assert old in EVERYTHING
    with pytest.raises(tirt.InputError, match=re.escape(message)):
        loaded(EVERYTHING.replace(old, new))


def test_letter_case_does_not_matter_in_textures():
    assert loaded(EVERYTHING.upper()).materials["STEEL"] == loaded(EVERYTHING).materials["steel"]


def test_a_checker_that_holds_itself():
    scene = loaded(EVERYTHING)
    checker = scene.materials["steel"].albedo
    checker.even = checker
    with pytest.raises(tirt.InputError, match="nested too deeply"):
        tirt.render(scene)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CORNELL.encode("utf-16"), "box.toml:1: not UTF-8"),
        (("\n# é\n" + CORNELL).encode("cp1252"), "box.toml:2: not UTF-8"),
        ("", "the key 'camera' is missing"),
        ("a = " + "[" * 10_000, "not valid TOML"),
        ("a = " + "9" * 10_000, "not valid TOML"),
        ("[quads]\ncorner = 1", "start each entry with [[quads]]"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_scene(content, message):
    with pytest.raises(tirt.InputError, match=re.escape(message)):
        loaded(content)


def test_names_that_differ_only_in_case_are_not_guessed_between():
    with pytest.raises(tirt.InputError, match="unknown material 'RED'"):
        loaded(CORNELL.replace("green =", "Red =").replace('"green"', '"RED"'))


@pytest.mark.parametrize("text", [CORNELL, EVERYTHING], ids=["cornell", "everything"])
def test_random_edits_give_a_clear_error_or_a_finite_image(text):
    random = np.random.default_rng(0)
    tokens = list(re.finditer(r'\[[-\d., ]+\]|-?[\d.]+|"\w+"|\w+', text))
    words = ["0", "-1", "1e-30", "1e12", "1e300", "nan", "true", '""', "[]", "{}", "[[1]]", "2020-01-01", "type", "u"]
    rendered = 0
    for _ in range(2200):
        token = tokens[random.integers(len(tokens))]
        word = f"[{', '.join(random.choice(words[:4], 3))}]" if random.random() < 0.3 else random.choice(words)
        try:
            scene = loaded(text[: token.start()] + word + text[token.end() :])
        except tirt.InputError as error:
            assert str(error).startswith("box.toml") and "\n" not in str(error)
        else:
            assert np.isfinite(tirt.render(scene, width=8, height=8, spp=4).mean).all()
            rendered += 1
    assert rendered > 100


def test_a_scene_from_python_is_checked_and_copied():
    scene = tirt.load_scene(10)
    scene.quads[0].corner, scene.camera.vfov = np.array([555, 0, 0]), np.float32(40)
    copy = tirt.load_scene(scene)
    assert copy == tirt.load_scene(10) and copy.quads[1] is not scene.quads[1]
    scene.quads[3].material = "wite"
    with pytest.raises(tirt.InputError, match=re.escape("quads[3].material: unknown material 'wite'")):
        tirt.render(scene)
    scene.quads[3].material = tirt.Metal(0.9)
    with pytest.raises(tirt.InputError, match="material: must be the name of one of the scene's materials"):
        tirt.render(scene)


def test_limits_of_size():
    scene = tirt.load_scene(10)
    scene.quads = scene.quads[:1] * limits.MAX_SHAPES
    with pytest.raises(tirt.InputError, match="2,000,002 are past the limit of 2,000,000"):
        tirt.render(scene)
    with pytest.raises(tirt.InputError, match="past the limit of 64 MiB"):
        loaded(b" " * (limits.MAX_SCENE_FILE_BYTES + 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [("background =\u00a00", "no-break space"), ("background = “sky”", "quotation mark"), ("```toml", "at '```toml'")],
)
def test_text_pasted_from_a_web_page_is_named(folder, text, message):
    (folder / "a.toml").write_text(text, "utf-8")
    with pytest.raises(tirt.InputError, match=message):
        tirt.load_scene("a.toml")
