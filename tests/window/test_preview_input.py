"""What a preview does without a window: refusing, and moving the camera."""

import msgspec
import numpy as np
import pytest
from support import empty_scene

import tirt
from tirt.window import moves
from tirt.window.settings import Method, Settings, magnification


@pytest.mark.parametrize("display", ["", ":4321"])
@pytest.mark.parametrize(("line", "instead"), [("preview", "`tirt render`"), ("demo pi --show", "--plot")])
def test_without_a_display_it_says_so(python, display, line, instead):
    done = python("-m", "tirt", *line.split(), DISPLAY=display)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith("tirt: display: there is none") and instead in done.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("preview gone.toml", "gone.toml: no such file"),
        ("preview --width 5000 --height 9", "--width: 5000 x 9 is past a window's limit"),
        ("preview --sampler all", "--sampler: takes one name, or two"),
        ("preview --integrator mis,niave", "--integrator: unknown integrator 'niave'"),
        ("preview --sampler sobol --nostrat", "--nostrat: selects the independent sampler"),
        ("preview --spp 0", "--spp: must be a whole number"),
        ("preview --out a.exr", "a.exr: unknown extension"),
        ("demo buffon --show", "--show: goes with the demos pi and dirs"),
        ("demo pi --show --json", "--show: goes with"),
        ("demo pi --show --samples 1e6", "--samples: must be a whole number from 100 to 65,536"),
    ],
)
def test_bad_input(run, line, message):
    status, out, err = run(line)
    assert (status, out) == (2, "") and err.startswith(f"tirt: {message}") and err.count("\n") == 1


@pytest.mark.parametrize(
    ("size", "shown", "zoom"), [((400, 225), (400, 225), 2), ((3840, 2160), (1564, 880), 1), ((1, 500), (1, 500), 1)]
)
def test_a_scenes_own_size_is_made_to_fit_a_screen(size, shown, zoom):
    scene = msgspec.structs.replace(empty_scene(), render=tirt.RenderDefaults(*size))
    given = dict.fromkeys(("width", "height", "spp", "target_error"))
    (options,) = Settings((Method("sobol", "mis"),), given, None).options_for(scene)
    assert (options.width, options.height, magnification(options)) == (*shown, zoom)


@pytest.mark.parametrize("seed", range(12))
def test_any_moves_leave_a_camera_that_a_file_could_hold(seed):
    random, scene = np.random.default_rng(seed), empty_scene()
    eye, target, up = random.normal(size=(3, 3)) * 10.0 ** random.uniform(-9, 10)
    scene.camera = tirt.Camera(eye, target, 40, up, defocus_angle=1)
    scene = tirt.load_scene(scene)
    for _ in range(60):
        scene.camera = moves.orbited(scene.camera, *random.normal(0, 100, 2))
        scene.camera = moves.slid(moves.zoomed(scene.camera, 10 ** random.normal(0, 2)), *random.normal(size=3))
        assert tirt.load_scene(scene).camera == scene.camera


def test_an_orbit_keeps_its_distance_and_stops_short_of_the_pole():
    camera = tirt.Camera((5, 1, 1), (1, 1, 1), 40, vup=(0, 0, 2))
    assert moves.orbited(camera, 90, 0).lookfrom == (1, 5, 1)
    assert moves.orbited(camera, 0, 500).lookfrom == pytest.approx((1.0698, 1, 4.9994), abs=1e-4)
