"""Vulkan, on whichever device there is: Mesa's lavapipe will do. Each test starts it in a process of its own."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import DATA, agree, needs, runs

import tirt
from tirt.base import machine, vulkan
from tirt.base.vulkan import DISCRETE, INTEGRATED, Device
from tirt.runtime import devices

SOFTWARE = 4
with_vulkan = needs("a Vulkan device", vulkan.devices())


def succeeded(done):
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@with_vulkan
def test_vulkan_takes_the_same_samples_as_other_backends(python):
    cases = {
        "cornell": {"scene": "cornell", "sampler": "independent", "integrator": "mixture"},
        "lamps": {"scene": str(DATA / "lamps.toml"), "sampler": "stratified"},
        "cover": {"scene": "cover"},
    }
    script = f"""
import tirt
for name, options in {cases!r}.items():
    assert tirt.render(**options, width=40, spp=16, out=name + ".exr", backend="vulkan").backend == "vulkan"
"""
    succeeded(python("-c", script))
    for name, options in cases.items():
        theirs, ours = tirt.load_render(f"{name}.exr"), tirt.render(**options, width=40, spp=16)
        assert np.isclose(theirs.mean, ours.mean, rtol=2e-3).mean() > 0.9  # rounding turns the odd path aside
        assert theirs.relative_error == pytest.approx(ours.relative_error, rel=0.2)


@with_vulkan
def test_the_final_scene_converges_to_the_same_image_without_64_bit_types(python):
    """Metal has none. Taichi prints every kernel's instructions with their types."""
    script = """
import numpy as np, taichi as ti, tirt
ti.init(ti.vulkan, print_ir=True, offline_cache=False)
np.save("runs.npy", [tirt.render(9, width=16, spp=16, seed=99 + n, sampler="stratified").mean for n in range(24)])
"""
    done = python("-c", script)
    assert done.returncode == 0 and set(re.findall(r"(?<![.\w])[iuf]\d\d\b", done.stdout)) == {"i32", "u32", "f32"}
    assert agree(np.load("runs.npy").astype(float), runs(9, width=16, spp=256))


@with_vulkan
def test_a_path_that_the_driver_cuts_short_is_an_error_not_a_dark_pixel(python):
    """Within 30 mirrors every path is 10,000 bounces long. Lavapipe gives up on that, and a GPU does not."""
    script = """
import tirt
balls = [tirt.Sphere((0, 0, 0), 9 + number, "mirror") for number in range(30)]
scene = tirt.Scene(tirt.Camera((1, 2, 3), (0, 1, 0), 40), materials={"mirror": tirt.Metal(1)}, spheres=balls)
try:
    print(tirt.render(scene, width=2, spp=1, max_depth=10_000, backend="vulkan").mean.max())
except tirt.InputError as error:
    print(error)
"""
    expected = "0.0" if vulkan.best_device().is_gpu else "cuts the scene's longest paths short; use cpu"
    assert expected in succeeded(python("-c", script))


@with_vulkan
def test_work_beyond_shaders_moves_aside_and_renders_come_back(python):
    script = """
import taichi as ti, tirt
@ti.func
def line(x):
    return x
print(tirt.render(4, width=2, backend="vulkan").backend, tirt.integrate(line, (0, 1), 99).backend != "vulkan")
print(tirt.render(4, width=2).backend)
ti.init(ti.vulkan)
try:
    tirt.integrate(line, (0, 1), 99)
except tirt.InputError as error:
    print(error)
"""
    Path("script.py").write_text(script)
    lines = [line for line in succeeded(python("script.py")).splitlines() if not line.startswith("[Taichi]")]
    assert lines == ["vulkan True", "vulkan", "backend: vulkan lacks the 64-bit sums of the lab; use cuda, cpu or auto"]


@pytest.mark.parametrize(
    ("kinds", "automatic", "chosen"),
    [
        ([], "cpu", None),
        ([SOFTWARE], "cpu", "0"),
        ([SOFTWARE, INTEGRATED], "vulkan", "1"),
        ([INTEGRATED, SOFTWARE, DISCRETE], "vulkan", "2"),
    ],
)
def test_auto_takes_vulkan_only_on_a_real_gpu(monkeypatch, kinds, automatic, chosen):
    monkeypatch.setattr(vulkan, "devices", lambda: [Device(n, str(n), kind) for n, kind in enumerate(kinds)])
    monkeypatch.setattr(machine, "cuda_device", lambda: None)
    assert (devices.automatic(), devices.device_of("vulkan")) == (automatic, chosen)
    assert devices.automatic(allows_shaders=False) == "cpu"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("render --backend vulkan", "vulkan needs a Vulkan driver"),
        ("render --backend vulkan --debug", "vulkan lacks the checks of debug mode"),
        ("render --backend metal --width 3000", "metal lacks room for more than 8,388,608 pixels"),
        ("demo pi --backend vulkan", "vulkan lacks the 64-bit sums"),
    ],
)
def test_what_shaders_cannot_do_is_refused(run, monkeypatch, line, message):
    monkeypatch.setattr(vulkan, "devices", list)
    status, out, err = run(line)
    assert (status, out) == (2, "") and err.startswith(f"tirt: --backend: {message}")
