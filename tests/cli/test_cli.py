import contextlib
import inspect
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import INTEGRATORS, SAMPLERS

import tirt
from tirt.cli.arguments import flag
from tirt.cli.main import COMMANDS
from tirt.demos import workbench
from tirt.rendering import driver
from tirt.runtime.devices import BACKENDS


@pytest.fixture
def no_rendering(monkeypatch):
    monkeypatch.setattr(driver, "run", lambda *_: pytest.fail("it rendered"))
    monkeypatch.setattr(workbench, "Lab", lambda *_: pytest.fail("it ran a demo"))


def test_render_writes_the_scenes_name_and_one_line(run, backend):
    status, out, err = run("render --width 20")
    assert (status, err, os.listdir()) == (0, "", ["cornell.png"])
    assert re.fullmatch(
        rf"cornell\.png: 20 x 20, 64 spp on {backend}.*, relative error [\d.]+, rendered in [\d.]+ m?s, .* in all\n",
        out,
    )


def test_the_originals_command_line(run):
    assert run("--scene 4 --spp 2 --nostrat --out a.ppm")[0] == 0
    tirt.render(4, spp=2, sampler="independent", out="b.ppm")
    assert Path("a.ppm").read_bytes() == Path("b.ppm").read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "7 --width 9 --height 5 --spp 10 --max-depth 3 --seed 4 --integrator random-walk --nostrat",
        "--nostrat 7 --width=9 --height=5 --spp=1e1 --max_depth 3 --seed 4 --integrator Random_Walk --debug false",
        "--scene cornell-boxes --width 9 --height 5 --spp 10 --max-depth 3 --seed 4 --integrator random-walk"
        " --sampler independent --nostrat=false",
    ],
)
def test_options_reach_the_render(run, line):
    assert run(f"render {line} --out a.npy")[0] == 0
    expected = tirt.render(7, width=9, height=5, spp=10, max_depth=3, seed=4, integrator="random-walk", nostrat=True)
    np.testing.assert_array_equal(np.load("a.npy"), expected.mean)


@pytest.mark.parametrize("name", ["a#b.png", "[1].png", "1e3.png", "a=b,c.png", "상자 é.png", "x" * 251 + ".png"])
def test_a_file_name_stays_text(run, name):
    assert run(f"render --width 2 --out '{name}'")[1].startswith(name)
    assert os.listdir() == [name]


def test_control_characters_do_not_reach_the_terminal(run):
    assert run("render --width 2 --out '\x1b[2J.png'")[1].startswith("\\x1b[2J.png")


def test_json_is_alone_on_stdout_and_notes_go_to_stderr(run, backend):
    status, out, err = run("render 4 --width 6 --spp 5 --sampler stratified --gamma 2.2 --json")
    expected = {"file": "quads.png", "width": 6, "spp": 4, "backend": backend, "non_finite": 0, "interrupted": False}
    assert status == 0 and expected.items() <= json.loads(out).items()
    assert err == "tirt: the stratified sampler needs a square: 4 spp, not 5\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rendr", "unknown command 'rendr'; did you mean 'render'?"),
        ("render --sp 4", "unknown option '--sp'; did you mean '--spp'?"),
        ("render --samples 4", "did you mean '--spp'?"),
        ("render -o a.png", "did you mean '--out'?"),
        ("render --backend gpu", "did you mean 'auto'?"),
        ("render --tint", "choose from --scene, --json, --spp"),
        ("compare mine.toml 10", "mine.toml: is not the name of an image; a scene goes after --scene"),
        ("--scene 10 --nostart", "did you mean '--nostrat'?"),
        ("render -- --interactive", "unknown option '--'"),
        ("render --spp 0", "--spp: must be a whole number from 1 to 1,073,741,824, not 0"),
        ("render --spp abc", "--spp: must be a whole number from 1 to 1,073,741,824, not 'abc'"),
        ("render --spp -3", "not -3"),
        ("render --spp nan", "not nan"),
        ("render --spp 2.5", "not 2.5"),
        ("render --spp 4294967297", "--spp: must be"),
        ("render --spp", "--spp: needs a value"),
        ("render --out --spp 4", "--out: needs a value"),
        ("render --spp 4 --spp 8", "--spp: is given twice"),
        ("render 4 --scene 6", "--scene: is given twice"),
        ("render 10 a.png", "unexpected 'a.png'"),
        ("render --max-depth 0", "--max-depth: must be"),
        ("render --seed -1", "--seed: must be"),
        ("render --debug=maybe", "--debug: must be true or false"),
        ("render --width 100000", "--width: must be a whole number from 1 to 16,384"),
        ("render --height 9000", "--height: 9000 x 9000 is past the limit"),
        ("render --sampler sobel", "--sampler: unknown sampler 'sobel'; did you mean 'sobol'?"),
        ("render --sampler sobol --nostrat", "--nostrat: selects the independent sampler"),
        ("render --integrator x", "choose from mis, naive, mixture, random-walk"),
        ("render --backend gpu0", "--backend: unknown backend 'gpu0'"),
        ("render cornel", "unknown scene 'cornel'; did you mean 'cornell'?"),
        ("render 99", "unknown scene 99; choose from 0, 1, 2, 3"),
        ("render mine.toml", "mine.toml: no such file"),
        ("render --out a.pgn", "a.pgn: unknown extension '.pgn'; did you mean '.png'?"),
        ("render --out 1e3", "1e3: add an extension"),
        ("render --out missing/a.png", "there is no folder missing"),
        (f"render --out {'x' * 300}.png", "cannot write it"),
        ("render --gamma 0", "--gamma: must be srgb or a number"),
        ("render --gamma nan", "--gamma: must be srgb or a number"),
        ("render --gamma 2 --out a.npy", "--gamma: applies to 8-bit images"),
        ("scenes --out a.toml", "--out: needs a scene"),
        ("scenes 10 --out a.png", "ends in .toml"),
        ("demo pie", "--demo: unknown demo 'pie'; did you mean 'pi'?"),
        ("--demo", "--demo: needs a value"),
        ("demo --samples 1000", "--demo: needs a name"),
        ("demo pi --samples 0", "--samples: must be a whole number from 100 to"),
        ("demo pi --samples 1e30", "--samples: must be"),
        ("demo dimensions --samples 1e9", "to 16,777,216"),
        ("demo pi --seed x", "--seed: must be"),
        ("demo dirs --forever", "--forever: goes with the demo pi"),
        ("demo pi --csv missing/a.csv", "there is no folder missing"),
        ("demo pi --csv a.png", "unknown extension"),
        ("demo pi --plot a.bmp", "choose from .png, .svg, .pdf"),
        ("render --time 0", "--time: must be a number from 0.001"),
        (f"render --time {10**400}", "--time: must be a number"),
        ("render --time 10s", "--time: must be a number"),
        ("render --target-error 5", "--target-error: must be a number from 1e-06 to 1, not 5"),
        ("render --target-error nan", "--target-error: must be a number"),
        ("render --resume --out a.png", "--resume: continues an .exr file"),
        ("render --gamma 2 --out a.exr", "--gamma: applies to 8-bit images"),
        ("compare", "needs an image"),
        ("compare a.ppm", "needs a reference image or a scene"),
        ("compare a.ppm b.ppm --scene 10", "and not both"),
        ("compare a.ppm --scene 10", "a.ppm: no such file"),
        ("compare a.tiff --scene 10", "unknown extension '.tiff'"),
        ("compare a.ppm b.ppm --spp 4", "--spp: is for the reference that --scene renders"),
        ("compare a.ppm b.ppm --out a.exr", "unknown extension '.exr'"),
        ("converge --sampler sobol,sobel", "did you mean 'sobol'?"),
        ("converge --runs 1", "--runs: must be a whole number from 2"),
        ("converge --crop 1,2,3,4", "--crop: is for the sheet of crops"),
        ("converge --out a.png --crop 1,2,3", "--crop: must be X,Y,WIDTH,HEIGHT"),
        ("converge --out a.png --crop 590,0,20,20", "--crop: must lie within the image, which is 600 x 600"),
        ("converge --out a.png --plot a.png", "--plot: needs a file of its own"),
        ("converge --csv missing/a.csv", "there is no folder missing"),
        ("merge a.exr b.exr", "--out: is needed"),
        ("merge a.exr --out c.exr", "needs two or more"),
        ("merge a.exr b.exr --out c.exr", "a.exr: no such file"),
        ("info now", "unexpected 'now'"),
    ],
)
def test_bad_input_gets_one_message_before_any_work(run, no_rendering, line, message):
    status, out, err = run(line)
    assert (status, out, err.count("\n"), os.listdir()) == (2, "", 1, [])
    assert err.startswith("tirt: ") and message in err


def test_an_unwritable_out(run, no_rendering):
    Path("a.png").mkdir()
    assert run("render --out a.png") == (
        2,
        "",
        "tirt: a.png: cannot write it: that is a folder or a device, not a file\n",
    )
    if sys.platform == "linux":  # where not even root may write
        assert run("render --out /proc/a.png")[2].startswith("tirt: /proc/a.png: cannot write it")


@pytest.mark.parametrize("line", ["", "--help", "-h", "help render", "render --spp 8 --help", "--spp 0 -h", "info -h"])
def test_help_never_renders(run, no_rendering, line):
    status, out, err = run(line)
    assert (status, err, os.listdir()) == (0, "", []) and "Usage: tirt" in out


def test_help_loads_nothing_heavy(python):
    done = python("-X", "importtime", "-m", "tirt", "render", "--help")
    assert done.returncode == 0 and "tirt.cli" in done.stderr and not re.search("numpy|taichi|rich|fire", done.stderr)


@pytest.mark.parametrize("unbuffered", ["1", ""])
@pytest.mark.parametrize("line", ["compare a.npy a.npy", "scenes"])
def test_a_closed_pipe_does_not_read_as_differs(folder, line, unbuffered):
    np.save("a.npy", np.ones((8, 8, 3)))
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "tirt", *line.split()]
    done = subprocess.run(
        command, stdout=writer, stderr=subprocess.PIPE, env=os.environ | {"PYTHONUNBUFFERED": unbuffered}
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_help_names_every_option_and_choice():
    for command in COMMANDS.values():
        for name, parameter in inspect.signature(command).parameters.items():
            assert (flag(name) if parameter.kind is parameter.KEYWORD_ONLY else name.upper()) in command.__doc__
    assert all(name in COMMANDS["render"].__doc__ for name in SAMPLERS + INTEGRATORS + BACKENDS)


def test_scenes_lists_and_writes_but_never_replaces(run):
    assert re.search(r"^ *10 +cornell +600 +600 +64 +8", run("scenes")[1], re.MULTILINE)
    assert [scene["number"] for scene in json.loads(run("scenes --json")[1])] == list(range(15))
    assert run("scenes 10 --out mine.toml")[0] == 0 and run("scenes 4 --out mine.toml")[0] == 2
    assert tirt.load_scene("mine.toml") == tirt.load_scene(10)
    assert run("scenes 10")[1] == Path("mine.toml").read_text()
    assert run("render mine.toml --width 4")[0] == 0 and Path("mine.png").exists()
    assert "did you mean 'mine.toml'?" in run("render mien.toml")[2]


def test_info(python, backend):
    facts = json.loads(python("-m", "tirt", "info", "--json").stdout)
    assert facts["version"] == tirt.__version__ and backend in facts["backends"] and facts["device"]
    assert facts["cache"].startswith(os.environ["XDG_CACHE_HOME"])


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal and SIGINT")
@pytest.mark.parametrize(("earlier", "written"), [([], "a.png"), (["a.png", "a.partial-1.png"], "a.partial-2.png")])
def test_ctrl_c_under_a_progress_bar_keeps_the_samples_and_earlier_images(folder, backend, earlier, written):
    for name in earlier:
        Path(name).write_text("earlier")
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "tirt", *f"render --width 64 --spp 1e9 --out a.png --backend {backend}".split()]
    child = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=terminal,
        text=True,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    )
    os.close(terminal)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(os.close, screen)
        cleanup.callback(child.kill)
        shown = b""
        while shown.count(b"rendering") < 6:
            shown += os.read(screen, 4096)
        child.send_signal(signal.SIGINT)
        out, _ = child.communicate(timeout=60)
    assert child.returncode == 130 and re.match(rf"{written}: 64 x 64, [1-9]\d* of 1000000000 spp", out)
    assert sorted(os.listdir()) == sorted([*earlier, written])
    assert all(Path(name).read_text() == "earlier" for name in earlier)
    assert np.array(Image.open(written)).mean() > 40
