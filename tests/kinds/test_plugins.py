"""Users' kinds through every interface; what happens when their code changes; and their mistakes."""

import ast
import json
import pickle
import re
import shlex
import shutil
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest
from support import EXAMPLES, empty_scene, example, poster

import tirt
from tirt import ti, vec3
from tirt.formats.scene_writing import toml_of
from tirt.kinds import plugins
from tirt.kinds.fingerprint import fingerprint
from tirt.window.settings import Method, Settings

pytestmark = pytest.mark.usefixtures("folder")
SCENE = """
background = 0.2
camera = { lookfrom = [0, 2, 5], lookat = [0, 1, 0], vfov = 40 }
render = { width = 24, height = 24, spp = 16 }
materials.clay = { type = "Oren_Nayar", albedo = { type = "rings", spacing = 0.3 }, sigma = 30 }
shapes = [{ type = "cylinder", base = [0, 0, 0], radius = 1, height = 2, material = "clay" }]
lights = [{ type = "bulb", position = [1, 3, 3], intensity = 9 }]
"""
NAMES = ("oren_nayar", "rings", "cylinder", "bulb", "halton", "balance")
PLUGINS = " ".join(f"--plugin {name}.py" for name in NAMES)


def test_the_examples_are_short_and_use_only_public_names():
    paths = sorted(EXAMPLES.glob("*.py"))
    assert len(paths) >= 6
    for path in paths:
        nodes = list(ast.walk(ast.parse(text := path.read_text())))
        names = {node.attr for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "tirt"}
        names |= {alias.name for node in nodes if getattr(node, "module", "") == "tirt" for alias in node.names}
        assert len(text.splitlines()) < 60 and "tirt.check(" in text and "from tirt." not in text, path
        assert names <= set(dir(tirt)), path


def test_all_six_sorts_through_every_command(run):
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    Path("a.toml").write_text(SCENE)
    status, _, err = run("render a.toml")
    assert status == 2 and "unknown shape type 'cylinder'" in err and "--plugin" in err

    options = f"{PLUGINS} --sampler halton --integrator balance"
    assert run(f"render a.toml {options} --out a.exr")[0] == 0
    first = tirt.load_render("a.exr")
    assert first.mean.max() > 0.3 and (first.options.sampler, first.options.integrator) == ("halton", "balance")
    assert run(f"render a.toml {PLUGINS} --out a.exr --resume --spp 64")[0] == 0
    whole = tirt.render("a.toml", sampler="halton", integrator="balance", spp=64)
    np.testing.assert_allclose(tirt.load_render("a.exr").mean, whole.mean, 1e-4)
    assert pickle.loads(pickle.dumps(whole)).options == whole.options

    found = json.loads(run(f"trace a.toml 12 12 {options} --json")[1])
    assert (found["bounces"][0]["shape"], found["bounces"][0]["kind"]) == ("shapes[0]", "oren-nayar")
    replay = tirt.trace("a.toml", 12, 12, sampler="halton", integrator="balance").replay("a.toml")
    assert replay.endswith(PLUGINS) and "(oren-nayar)" in run(shlex.join(shlex.split(replay)[1:]))[1]
    assert run(f"compare a.exr --scene a.toml --spp 1024 {PLUGINS}")[1].startswith("match")
    (fit,) = json.loads(run(f"converge a.toml {options} --spp 16 --json --out crops.png")[1])["fits"]
    assert (fit["sampler"], fit["integrator"]) == ("halton", "balance") and fit["mse_slope"] < -0.7
    Path("b.toml").write_text(toml_of(tirt.load_scene("a.toml")))
    assert tirt.load_scene("b.toml") == tirt.load_scene("a.toml")


def test_the_window_cycles_through_a_users_own_too():
    own = example("ambient_occlusion")(3)
    settings, seen = Settings((Method("sobol", own),), {}, None), []
    for _ in range(5):
        settings = settings.with_next("integrator", 0, tirt.load_scene(10))
        seen.append(settings.options_for(tirt.load_scene(10))[0].integrator)
    assert seen == ["mis", "naive", "mixture", "random-walk", "ambient-occlusion:distance=3.0"]
    scene = tirt.load_scene(10)
    scene.lights.append(example("bulb")((0, 0, 0), 1))  # which only shadow rays can find
    settings = Settings((Method("sobol", "mis"), Method("sobol", example("balance")())), {}, None)
    assert settings.with_next("integrator", 0, scene).options_for(scene)[0].integrator == "balance"


GLOW = """
import tirt
from tirt import ti
LEVEL = 0.5
class Glow(tirt.Texture):
    @ti.func
    def evaluate(self, surface):
        return tirt.vec3(LEVEL)
class Flat(tirt.Integrator):
    gain: float = 1.0
    @ti.func
    def on_hit(self, path, hit):
        path.radiance += self.gain * hit.emitted()
        return tirt.NextRay(), tirt.ShadowRay()
"""


@pytest.fixture
def glowing(run):
    """Saves the plugin as this text, and renders with it as a new process would."""

    def render(text, words="", name="glow.py"):
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        plugins.loaded.clear()
        return run(f"render a.toml --plugin {name} --out a.exr {words}")

    Path("a.toml").write_text(re.sub('"noise", ?scale = 1', '"glow"', toml_of(poster(tirt.Noise(1), 2, 2))))
    return render


def test_a_stored_render_knows_its_code_and_never_runs_it(glowing, python):
    assert glowing(GLOW, "--integrator flat:gain=4 --spp 4")[0] == 0
    assert (tirt.load_render("a.exr").mean == 2).all()
    same = (
        f"# ü\n{GLOW}\ngain = radiance = 1".replace("(LEVEL)", "( LEVEL )  # dim")
        .replace("\n", "\r\n")
        .encode("utf-8-sig")
    )
    assert glowing(same, "--resume --spp 8", "빛.PY")[0] == 0 and tirt.load_render("a.exr").spp == 8
    for old, new, cause in (
        ("0.5", "0.6", "other code in the classes of the scene's own kinds"),
        ("self.gain *", "self.gain +", "other code in the class of its integrator"),
    ):
        status, _, err = glowing(GLOW.replace(old, new), "--resume --spp 16")
        assert status == 2 and cause in err
    assert "has integrator flat:gain=4.0, not flat" in glowing(GLOW, "--resume --integrator flat")[2]

    Path("glow.py").write_text("open('ran', 'w')")
    script = "import sys, tirt; tirt.merge('a.exr', out='a.png'); assert 'taichi' not in sys.modules; "
    assert "unknown texture type 'glow'" in python("-c", script + "tirt.load_scene('a.toml')").stderr
    assert Path("a.png").exists() and not Path("ran").exists()


def test_another_process_finds_the_same_code(glowing, python, backend):
    glowing(GLOW.replace("LEVEL = 0.5", "NAMES = {'a', 'b', 'c'}").replace("LEVEL", "ti.static(len(NAMES))"), "--spp 4")
    script = (
        "import glow, tirt; print(tirt.render('a.toml', out='a.exr', resume=True, spp=8, backend='%s').mean.mean())"
    )
    assert python("-c", script % backend, PYTHONHASHSEED="7").stdout == "3.0\n"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("vec3(LEVEL)", "vec3(LEVL)", 8, 'Name "LEVL" is not defined'),
        ("vec3(LEVEL)", "vec3(self.level)", 8, "Glow has no 'level'"),
        ("vec3(LEVEL)", "vec3(surface.pos)", 8, "a hit has no 'pos'"),
        ("tirt.vec3(LEVEL)", "LEVEL", 7, "evaluate must return a vec3"),
        ("    @ti.func\n    def evaluate", "    def evaluate", 6, "evaluate runs on the device, so it needs @ti.func"),
        ("evaluate(self, surface)", "evaluate(self)", 7, "the method must be evaluate(self, surface)"),
        ("def evaluate", "def colour", 5, "a Texture needs the method evaluate(self, surface)"),
        ("Texture):", "Texture):\n    size: ti.f32 = 1", 5, "the key size of a Texture must have one of the types"),
        ("Texture):", "Texture):\n    def pack(self): return 1 / 0", 6, "ZeroDivisionError"),
        ("Texture):", "Texture):\n    def pack(self): return {'a': [1, 2]}", 6, "a row for each object"),
        ("LEVEL = 0.5", "LEVEL = 0.5 +", 4, "SyntaxError"),
        ("LEVEL = 0.5", "import nothing_like_it", 4, "No module named"),
        ("class Flat", "class Naive", 9, "tirt has its own naive"),
        ("NextRay()", "NextRay(wieght=1)", 14, "a NextRay has the members origin, direction, weight"),
        (", tirt.ShadowRay()", "", 12, "on_hit must return (a tirt.NextRay, a tirt.ShadowRay)"),
        ("hit.emitted()", "hit.sample_light(0, hit.u_light).radiance", 13, "must set samples_lights = True"),
    ],
)
def test_a_mistake_is_told_in_one_line_with_the_users_own(glowing, old, new, line, cause):
    assert old in GLOW
    status, out, err = glowing(GLOW.replace(old, new), "--integrator flat")
    assert (status, out, err.count("\n")) == (2, "", 1) and f"glow.py:{line}: " in err and cause in err, err
    assert not Path("a.exr").exists()


def test_wrong_uses_of_a_right_class():
    class Dot(tirt.Shape):
        material: str
        bounds, intersect, normal_at = (
            getattr(example("cylinder"), name) for name in ("bounds", "intersect", "normal_at")
        )

    class Dark(Dot):
        base: tirt.Point

    scene = empty_scene()
    scene.materials = {"lamp": tirt.Light(1), "fog": tirt.Medium(1, 1)}
    for shape, message in (
        (Dot("lamp"), r"test_plugins\.py:\d+: a Shape needs a key of the type tirt\.Point"),
        (Dark("lamp", (0, 0, 0)), r"shapes\[0\]: emits light, so Dark needs the methods surface_area and sample_point"),
        (Dark("fog", (0, 0, 0)), "no inside to fill"),
        (Dark("fog", (0, 0)), r"shapes\[0\]\.base: must be three numbers"),
        (tirt.Metal(1), "must be a shape, not a Metal"),
        (Dark, "not a class"),
    ):
        scene.shapes = [shape]
        with pytest.raises(tirt.InputError, match=message):
            tirt.render(scene)
    with pytest.raises(tirt.InputError, match="sampler: must be a sampler, not a MIS"):
        tirt.render(sampler=tirt.MIS())
    with pytest.raises(TypeError, match="unexpected keyword argument 'samples'; did you mean 'spp'"):
        tirt.render(samples=4)


class Knobs:
    __slots__ = ("level",)

    @property
    def twice(self):
        return 2 * self.level


def test_whatever_the_code_reads_takes_effect_when_it_changes():
    knobs, table = Knobs(), {"gain": np.ones(1)}

    def helper():
        return float(knobs.twice * table["gain"][0])

    class Level(tirt.Texture):
        @ti.func
        def evaluate(self, surface):
            return vec3(ti.static(helper()))

    scene, knobs.level = poster(Level(), 2, 2), 1
    assert (tirt.render(scene).mean == 2).all()
    before = fingerprint([Level])
    knobs.level, table["gain"][0] = 3, 5
    assert (tirt.render(scene).mean == 30).all()
    knobs.level, table["gain"][0] = 1, 1
    assert fingerprint([Level]) == before
    table["gain"][0] = 2
    assert fingerprint([Level]) != before


def test_a_class_that_a_notebook_defines_again_takes_effect(backend):
    start = (
        f"import tirt; scene = tirt.load_scene('earth'); scene.background = 0; scene.camera.vfov = 1; on = {backend!r}"
    )
    show = "scene.materials['planet'] = tirt.Light(Glow()); print(tirt.render(scene, width=4, backend=on).mean.mean())"
    cells = [start, GLOW, show, GLOW.replace("(LEVEL)", "(3 * LEVEL)"), show, GLOW.replace("(LEVEL)", "(LEVL)"), show]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.execute(notebook, timeout=120, allow_errors=True)
    first, second, third = (cell.outputs[0] for cell in notebook.cells[2::2])
    assert (first.text, second.text) == ("0.5\n", "1.5\n") and "at `return tirt.vec3(LEVL)`" in third.evalue
