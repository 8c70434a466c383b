"""The window, under Xvfb, with real key and mouse events."""

import contextlib
import signal
import subprocess
import sys
import tomllib
import weakref
from pathlib import Path

import msgspec
import numpy as np
import pytest
from PIL import Image
from screens import HAS_SCREEN, at, opened, screenshot, wait_for, xdotool
from support import needs

import tirt
from tirt.base import machine, vulkan
from tirt.demos.arrivals import EXPERIMENTS
from tirt.demos.workbench import open_lab
from tirt.images import writing
from tirt.runtime.prelude import ti
from tirt.window import gui, points, refining
from tirt.window.drawing import ERROR_COLOURS

pytestmark = [needs("Xvfb and xdotool", HAS_SCREEN), pytest.mark.usefixtures("screen", "folder")]
SMALL, ZOOM = {"width": 60, "spp": 16}, 10


def do(viewer, words=""):
    """Then waits until the viewer has nothing more to do."""
    xdotool(words) if words else None
    for _ in range(3):
        viewer.frame()
    wait_for(lambda: viewer.refiner.is_idle, viewer.frame)
    viewer.frame()


def seen(viewer):
    """The image, as the X server has it."""
    height, width = viewer.window.picture.shape
    zoom = height // viewer.refiner.options.height
    return screenshot(width, height)[zoom // 2 :: zoom, zoom // 2 :: zoom]


def rendered(scene=10, gain=1, **options):
    return writing.to_bytes(gain * tirt.render(scene, **SMALL | options).mean).astype(int)


def same(picture, other):
    """To one 8-bit step, but for the odd path that another origin on the device turns aside."""
    return picture.shape == other.shape and (np.abs(picture - other) <= 1).mean() > 0.99


def kernels():
    return ti.lang.impl.get_runtime().get_num_compiled_functions()


def text_on(viewer, monkeypatch):
    lines = []
    with monkeypatch.context() as patch:
        patch.setattr(viewer.window, "write", lines.extend)
        viewer.frame()
    return "\n".join(line.text for line in lines)


def test_it_shows_the_render_with_its_figures_and_then_leaves_the_device_alone(monkeypatch, backend):
    expected, error = rendered(), tirt.render(**SMALL).relative_error
    with opened(10, **SMALL) as viewer:
        do(viewer)
        assert np.abs(seen(viewer) - expected).max() <= 1 and not same(expected, rendered(seed=1))
        assert viewer.refiner.sides[0].error == pytest.approx(error, rel=0.2)
        monkeypatch.setattr(ti.lang.kernel_impl.Kernel, "launch_kernel", pytest.fail)
        do(viewer, at(70, 70))
        text = text_on(viewer, monkeypatch)
        assert all(part in text for part in ("16 spp", "samples/s", backend, "done", "relative error 0.", "quit: Q"))
        assert screenshot(600, 700)[600:].max() > 200  # and that text is on the screen


def test_by_default_it_rests_at_a_small_error():
    with opened(4, width=16) as viewer:
        do(viewer)
        assert viewer.refiner.sides[0].error <= 0.004 and 16 <= viewer.refiner.spp <= 2**16


MOVES = {
    "drag": (f"{at(200, 200)} mousedown 1 {at(210, 200)} {at(240, 220)} mouseup 1", "++", "00"),
    "right drag": (f"{at(200, 200)} mousedown 3 {at(230, 230)} mouseup 3", "++", "++"),
    "shift drag": (f"{at(200, 200)} keydown shift mousedown 1 {at(170, 200)} mouseup 1 keyup shift", "-0", "-0"),
    "arrows": ("key Right Down", "--", "00"),
    "shift arrows": ("key shift+Left", "+0", "+0"),
}


@pytest.mark.parametrize(("words", "eye", "target"), MOVES.values(), ids=MOVES)
def test_a_move_restarts_compiles_nothing_and_prints_a_camera_that_renders_the_same(capfd, words, eye, target):
    """The Cornell box has +x on the left, and a drag pulls the scene along."""
    scene = tirt.load_scene(10)
    with opened(10, **SMALL) as viewer:
        do(viewer)
        before, compiled = seen(viewer), kernels()
        do(viewer, f"{words} key c")
        after = seen(viewer)
        do(viewer, "key r")
        assert kernels() == compiled and (seen(viewer) == before).all() and not same(after, before)
    camera = tirt.Camera(**tomllib.loads(capfd.readouterr().out)["camera"])
    for name, signs in (("lookfrom", eye), ("lookat", target)):
        step = np.subtract(getattr(camera, name), getattr(scene.camera, name))
        assert "".join("-0+"[int(np.sign(part)) + 1] for part in step[:2]) == signs
    assert same(after, rendered(msgspec.structs.replace(scene, camera=camera)))


def test_zooming_and_walking():
    with opened(10, **SMALL) as viewer:
        do(viewer, "click 4 click 4 click 5 key z z x")
        assert viewer.refiner.camera.lookfrom[2] == pytest.approx(-800 / 1.1**2, rel=1e-5)
        do(viewer, "key r f f b")
        assert (viewer.refiner.camera.lookfrom[2], viewer.refiner.camera.lookat[2]) == (-760, 40)


def test_a_slow_device_shows_a_coarse_picture_first_and_then_the_same_image(monkeypatch):
    expected = rendered(width=61)
    monkeypatch.setattr(refining.Refiner, "_coarseness", lambda _: 4)
    with opened(10, width=61, spp=16) as viewer:
        viewer.frame()
        coarse = gui.to_rgb(viewer.picture()).astype(int)
        assert (coarse[:60:4, :60:4] == coarse[3::4, 3::4]).all()
        assert np.corrcoef(coarse.ravel(), expected.ravel())[0, 1] > 0.5
        do(viewer)
        assert same(gui.to_rgb(viewer.picture()), expected)


def test_keys_switch_methods_and_split_the_view_at_equal_samples():
    with opened(10, **SMALL) as viewer:
        do(viewer, "key s")
        assert same(seen(viewer), rendered(sampler="stratified"))
        do(viewer, "key v i shift+s shift+s")
        left, right = rendered(), rendered(sampler="independent", integrator="naive")
        viewer.refiner.start(viewer.refiner.camera)  # those renders took the film
        do(viewer)
        assert same(seen(viewer), np.hstack([left[:, :30], right[:, 30:]]))
        assert viewer.refiner.sides[1].error > 3 * viewer.refiner.sides[0].error
        do(viewer, f"{at(302, 99)} mousedown 1 {at(100, 99)} mouseup 1")
        assert same(seen(viewer), np.hstack([left[:, :10], right[:, 10:]]))
        do(viewer, "key v")
        assert same(seen(viewer), left)


def test_exposure_and_the_error_map_keep_the_samples():
    brighter, result = rendered(gain=2), tirt.render(**SMALL)
    with opened(10, **SMALL) as viewer:
        do(viewer)
        steps = viewer.refiner._steps
        do(viewer, "key plus equal plus minus")
        assert same(seen(viewer), brighter)
        do(viewer, "key e")
        errors, colours = np.sqrt(np.mean(result.stderr**2 / (result.mean**2 + 0.01), axis=2)), seen(viewer)
        for error in (0.001, 0.1):
            near = np.abs(np.log(np.maximum(errors, 0.001) / error)) < 0.1
            assert near.sum() > 9 and np.abs(np.median(colours[near], axis=0) - ERROR_COLOURS[error]).max() < 30
        do(viewer, "key e")
        assert same(seen(viewer), brighter) and viewer.refiner._steps is steps


def test_pause_holds_whole_rounds_until_it_is_lifted(monkeypatch):
    with opened(10, width=60, spp=2**30) as viewer:
        do(viewer, "key space")
        spp, picture = viewer.refiner.spp, seen(viewer)
        do(viewer)
        assert viewer.refiner.spp == spp > 0 and "paused" in text_on(viewer, monkeypatch)
        xdotool("key space")
        wait_for(lambda: viewer.refiner.spp > spp, viewer.frame)
    assert same(picture, rendered(spp=spp))


def test_saving_never_overwrites_and_survives_a_failure(capfd):
    Path("shot.png").write_text("mine")
    with opened(10, **SMALL) as viewer:
        do(viewer)
        do(viewer, "key w w")
        assert Path("shot.png").read_text() == "mine"
        assert all((np.asarray(Image.open(f"shot-{number}.png")) == seen(viewer)).all() for number in (1, 2))
        viewer.settings = type(viewer.settings)(viewer.settings.methods, viewer.settings.given, Path("gone/a.png"))
        do(viewer, "key w")
        assert "no folder" in viewer.message.text
    assert capfd.readouterr().out == "wrote shot-1.png\nwrote shot-2.png\n"


@pytest.mark.parametrize(("x", "y"), [(200, 400), (209, 409)])
def test_a_click_traces_that_pixel_and_draws_its_path(capfd, x, y):
    expected = tirt.trace(10, 20, 40, sample="brightest", **SMALL)
    with opened(10, **SMALL) as viewer:
        do(viewer)
        before = screenshot(600, 600)
        do(viewer, f"{at(x, y)} click 1 {at(99, 650)} click 1")
        assert capfd.readouterr().out == f"{expected}\n\n"
        changed = (screenshot(600, 600) != before).any(axis=2)
        assert changed[400:410, 200:210].any() and 50 < changed.sum() < 20_000
        do(viewer, "key t")
        assert (screenshot(600, 600) == before).all()


def saved(viewer, path, text):
    old = viewer.refiner, viewer.file_error
    Path(path).write_bytes(text if isinstance(text, bytes) else text.encode())
    wait_for(lambda: viewer.refiner is not old[0] or viewer.file_error is not old[1], viewer.frame)
    do(viewer)


def test_saving_the_file_reloads_it_and_a_broken_one_keeps_the_last_good_scene(run, capfd, monkeypatch):
    run("scenes 10 --out '방 é.toml'")
    text = Path("방 é.toml").read_text()
    edited = text.replace("0.65", "0.1").replace("265", "200")
    with opened("방 é.toml", **SMALL) as viewer:
        do(viewer, "key Left")
        first, compiled, camera = seen(viewer), kernels(), viewer.refiner.camera
        saved(viewer, "방 é.toml", "\ufeff" + edited.replace("\n", "\r\n"))
        second = seen(viewer)
        assert not same(second, first) and kernels() == compiled and viewer.refiner.camera == camera
        for broken, message in [(edited + "[[", "not valid TOML"), (edited.replace("vfov", "fov"), "unknown key")]:
            saved(viewer, "방 é.toml", broken)
            do(viewer, "key Left Right")
            assert same(seen(viewer), second) and message in text_on(viewer, monkeypatch)
            assert capfd.readouterr().err.count(message) == 1
        assert (screenshot(600, 734)[600:] == (0xFF, 0x80, 0x70)).all(axis=2).any()  # in red
        Path("방 é.toml").unlink()
        wait_for(lambda: "no such file" in viewer.file_error.text, viewer.frame)
        saved(viewer, "방 é.toml", text.replace("-800", "-700").replace("height = 600", "height = 300"))
        assert not viewer.file_error.text and same(seen(viewer), rendered("방 é.toml"))
        assert len(xdotool("search --name tirt").split()) == 1


def test_saving_a_texture_reloads_it(run):
    run("scenes earth --out earth.toml")
    with opened("earth.toml", **SMALL) as viewer:
        do(viewer)
        Image.new("RGB", (2, 2), "red").save("red.png")
        saved(viewer, viewer.refiner.scene.materials["planet"].albedo.path, Path("red.png").read_bytes())
        red, green, blue = seen(viewer)[17, 30]
        assert red > 150 and green == blue == 0


def test_reloads_make_no_new_fields_or_kernels(run):
    """Taichi crashes near its 512th tree of fields."""
    run("scenes 10 --out a.toml")
    text, sizes = Path("a.toml").read_text(), set()
    with opened("a.toml", width=8, spp=1) as viewer:
        for number in range(12):
            box = f'[[boxes]]\nmin = [0, 0, {number}]\nmax = [99, 99, 99]\nmaterial = "red"\n'
            saved(viewer, "a.toml", text + box * number)
            sizes.add((kernels(), ti.lang.impl.get_runtime().prog.get_snode_tree_size()))
    assert len(sizes) == 1


def test_a_reload_frees_the_old_pictures_at_once():
    with opened(10, width=8, spp=2**30) as viewer, machine.collector_paused():
        viewer.frame()
        old = weakref.ref(viewer.refiner)
        viewer._reload()
        assert old() is None


@contextlib.contextmanager
def started(line):
    command = [sys.executable, "-m", "tirt", *line.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            yield child
        finally:
            child.kill()


@pytest.mark.parametrize("on_vulkan", [False, pytest.param(True, marks=needs("a Vulkan device", vulkan.devices()))])
def test_the_command(backend, on_vulkan):
    expected = np.hstack([rendered()[:, :30], rendered(integrator="naive")[:, 30:]])
    with started(
        f"preview --width 60 --spp 16 --integrator mis,naive --backend {'vulkan' if on_vulkan else backend}"
    ) as child:
        wait_for(lambda: child.poll() is not None or same(screenshot(600, 600)[5::ZOOM, 5::ZOOM], expected))
        xdotool(f"{at(100, 100)} click 1 key w q")
        out, err = child.communicate(timeout=60)
    assert (child.returncode, err) == (0, "") and out.startswith("pixel (10, 10)") and out.endswith("cornell.png\n")
    assert same(np.asarray(Image.open("cornell.png"), int), expected)


def test_the_python_call_returns_the_scene_with_the_camera_as_it_was_left(monkeypatch):
    shown = gui.Window.show
    keys = iter(["key z", "key Escape"])
    monkeypatch.setattr(gui.Window, "show", lambda *arguments: (shown(*arguments), xdotool(next(keys, ""))))
    assert tirt.preview(tirt.load_scene(10), **SMALL).camera.lookfrom == (278, 278, -727.273)


@pytest.mark.parametrize("demo", ["pi", "dirs"])
def test_a_demos_points_arrive(demo, backend):
    def dots():
        is_dot = (screenshot(800, 400) == (0x58, 0xB4, 0xFF)).all(axis=2)
        return min(is_dot[:, :400].sum(), is_dot[:, 400:].sum())

    with started(f"demo {demo} --show --backend {backend}") as child:
        wait_for(lambda: child.poll() is not None or dots() > 2000)
        xdotool("key q") if demo == "pi" else child.send_signal(signal.SIGINT)
        assert child.wait(60) == (0 if demo == "pi" else 130)


@pytest.mark.parametrize("experiment", [*EXPERIMENTS["pi"], *EXPERIMENTS["dirs"]], ids=lambda each: each.title[-30:])
def test_the_arriving_points_estimate_the_exact_value_and_stratified_ones_better(experiment):
    lab = open_lab("pi", 1024, 0, None)
    viewer = points.PointsViewer("test", [points.Show("", experiment.exact, lambda: experiment.round(lab))])
    with contextlib.closing(viewer.window):
        viewer.frame(1)
        few = (viewer.window.picture == points.INSIDE).sum()
        viewer.frame(2)
        assert 0 < 4 * few < (viewer.window.picture == points.INSIDE).sum()
        for _ in range(24):
            viewer.frame(points.ROUND_SECONDS + 1)
    errors = np.array(viewer.errors)
    assert (np.abs(errors.mean(axis=0)) < 5.5 * errors.std(axis=0, ddof=1) / 5).all()  # t with 24 degrees, at 1e-5
    assert errors[:, 1].std() < errors[:, 0].std() / 2
