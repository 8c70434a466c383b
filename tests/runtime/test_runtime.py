"""How tirt starts Taichi. Each test needs a process of its own."""

import os
from pathlib import Path

import numpy as np
import pytest
from support import INTEGRATORS

import tirt

SMALL = ("-m", "tirt", "render", "--width", 16, "--spp", 4, "--out", "a.npy")


def test_importing_tirt_is_silent_and_starts_nothing(python):
    done = python("-c", "import sys, tirt; tirt.demos.run; assert not {'taichi', 'numpy'} & set(sys.modules)")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_render_is_silent_and_opens_no_socket(python, backend):
    script = f"""
import io, sys, tirt
sys.addaudithook(lambda event, _: event.startswith(("socket.", "urllib.")) and print(event, file=sys.stderr))
sys.stdout = io.StringIO()  # as in a notebook
tirt.render(width=4, backend={backend!r})
assert not sys.stdout.getvalue()
"""
    done = python("-c", script, TI_SKIP_VERSION_CHECK="")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_taichi_without_bytecode_is_quiet_in_a_users_script(python, folder):
    fresh = {"PYTHONPYCACHEPREFIX": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
    done = python("-c", "import tirt, taichi", **fresh)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_runtime_of_the_callers_is_used_as_it_is(python, backend):
    script = f"""
import tirt, numpy as np, taichi as ti
for threads, precision in ((1, ti.f32), (3, ti.f64)):
    ti.init(ti.{backend}, default_fp=precision, cpu_max_num_threads=threads, offline_cache=False)
    mine = ti.field(float, 1)
    mine[0] = 7
    np.save(f"{{threads}}.npy", tirt.render(width=40, spp=8).mean)
    assert mine[0] == 7 and ti.field(float, 1).dtype == ti.cfg.default_fp == precision
"""
    done = python("-c", script)
    assert (done.returncode, done.stderr) == (0, "")
    assert all(line.startswith("[Taichi]") for line in done.stdout.splitlines())
    for threads in (1, 3):
        np.testing.assert_array_equal(np.load(f"{threads}.npy"), tirt.render(width=40, spp=8).mean)


@pytest.mark.parametrize(("integrator", "sampler"), list(zip(INTEGRATORS, ["sobol", "stratified"] * 2, strict=True)))
def test_debug_mode_is_quiet_and_renders_the_same(python, backend, integrator, sampler):
    done = python(*SMALL, "--debug", "--backend", backend, "--integrator", integrator, "--sampler", sampler)
    assert (done.returncode, len(done.stdout.splitlines()), done.stderr) == (0, 1, "")
    plain = tirt.render(width=16, spp=4, integrator=integrator, sampler=sampler).mean
    assert np.isclose(np.load("a.npy"), plain, rtol=1e-3).mean() > 0.98


def test_debug_mode_finds_nothing_wrong_in_the_final_scene(python, backend):
    done = python(*SMALL, "final", "--debug", "--backend", backend)
    assert (done.returncode, len(done.stdout.splitlines()), done.stderr) == (0, 1, "")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("packed.tables['faces']['material'][:] = 2**12", "Accessing field"),  # Taichi reads on, so far out may crash
        ("packed.tables['materials']['colour0'] *= -1", "negative"),
    ],
)
def test_debug_mode_checks_bounds_and_assertions(python, damage, message):
    script = f"""
import tirt, tirt.rendering.recent
def damaged(*arguments, pack=tirt.rendering.recent.pack):
    packed = pack(*arguments)
    {damage}
    return packed
tirt.rendering.recent.pack = damaged
tirt.render(width=8, backend="cpu", debug=True)
"""
    done = python("-c", script)
    assert done.returncode == 1 and "TaichiAssertionError" in done.stderr and message in done.stderr


def test_without_a_gpu_auto_takes_the_cpu_and_cuda_is_refused(python):
    done = python(*SMALL, CUDA_VISIBLE_DEVICES="", VK_DRIVER_FILES="none", VK_ICD_FILENAMES="none", TI_ARCH="cuda")
    assert done.returncode == 0 and " on cpu" in done.stdout and not done.stderr
    done = python(*SMALL, "--backend", "cuda", CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 2 and done.stderr.startswith("tirt: --backend: cuda needs an NVIDIA GPU")


def test_an_unusable_cache_folder_only_costs_time(python):
    Path("file").touch()
    home = str(Path("file/home").absolute())
    done = python(*SMALL, HOME=home, XDG_CACHE_HOME=home)
    assert (done.returncode, len(done.stdout.splitlines()), done.stderr) == (0, 1, "")


def test_a_stale_lock_does_not_disable_the_cache(python, folder):
    lock = folder / "cache" / "tirt" / "ticache.lock"
    lock.parent.mkdir(parents=True)
    lock.touch()
    os.utime(lock, (0, 0))
    assert python(*SMALL, XDG_CACHE_HOME=str(folder / "cache")).returncode == 0
    assert not lock.exists() and list(lock.parent.glob("*.tic"))


def test_a_scripts_own_taichi_code_still_works_once_tirt_is_loaded(python):
    Path("mine.py").write_text("""
import tirt
from tirt import ti
tirt.render(width=2, spp=1)
@ti.func
def twice(x):
    return 2 * x
@ti.data_oriented
class Mine:
    @ti.kernel
    def run(self) -> int:
        return twice(21)
print(Mine().run())
""")
    done = python("mine.py")
    assert (done.stdout, done.stderr) == ("42\n", "")
