"""Forks, memory that runs out, and how the package is found."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import tirt
from tirt.base import machine, memory
from tirt.rendering import film, recent
from tirt.runtime import backend as runtime

ROOT = Path(__file__).parents[2]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and limits")


@on_linux
def test_a_forked_child_renders_or_says_to_use_spawn(python, backend):
    script = f"""
import os, signal, sys, tirt
def in_child(work):
    if not os.fork():
        signal.alarm(60)
        try:
            work()
            print("done")
        except RuntimeError as error:
            print(error)
        sys.exit()
    print(os.wait()[1], flush=True)
def render():
    tirt.render(4, width=64, spp=1, backend={backend!r}, out="a.exr")
in_child(render)
render()
in_child(render)
in_child(lambda: tirt.load_render("a.exr").save("b.exr"))
render()
"""
    done = python("-W", "ignore::DeprecationWarning", "-c", script)
    assert re.fullmatch(r'done\n0\n.*"spawn".*\n0\ndone\n0\n', done.stdout) and (done.returncode, done.stderr) == (
        0,
        "",
    )


@on_linux
def test_too_little_memory_gives_a_size_that_fits(python):
    script = """
import resource, sys, psutil, tirt
from tirt.cli.main import main
tirt.render(4, width=8, spp=1, backend="cpu")
limit = psutil.Process().memory_info().vms + 2_500_000_000
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
sys.exit(main(f"render 4 --width {sys.argv[1]} --spp 1 --max-depth 1 --backend cpu --out a.npy".split()))
"""
    done = python("-c", script, 8192)
    size = re.fullmatch(
        r"tirt: --width: 8192 x 8192 does not fit in .* memory left; about (\d+) x \d+ would\n", done.stderr
    )
    assert done.returncode == 2 and size and int(size[1]) > 2000 and not Path("a.npy").exists()
    assert python("-c", script, size[1]).returncode == 0


def test_too_little_on_the_gpu_is_noticed_before_the_work(run, monkeypatch):
    monkeypatch.setattr(runtime, "start", lambda *_: None)
    monkeypatch.setattr(runtime, "name", lambda: "cuda")
    monkeypatch.setattr(machine, "free_on_cuda", lambda: 10**8)
    status, _, err = run("render 4 --width 4000")
    assert status == 2 and "0.10 GB of GPU memory left; about 775 x 775 would" in err


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("CUDA Error CUDA_ERROR_OUT_OF_MEMORY: out of memory")])
def test_an_allocation_that_fails_is_no_difference(run, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(runtime, "abandon", lambda: None)  # other tests share the runtime
    monkeypatch.setattr(film, "_film", fail)
    status, _, err = run("render 4 --width 100")
    assert (status, err.count("\n")) == (2, 1) and "about 77 x 77 would" in err
    if isinstance(error, MemoryError):
        monkeypatch.setattr(recent, "pack", fail)
        assert run("render 4") == (2, "", "tirt: there is not enough memory; use a smaller scene or image\n")


def test_nor_is_a_crash(python):
    done = python("-c", "import tirt; tirt.load_scene = None; import tirt.__main__", "scenes")
    assert done.returncode == 70 and "TypeError" in done.stderr


def test_a_batch_jobs_limit_counts(tmp_path, monkeypatch):
    (job := tmp_path / "slurm" / "job").joinpath("step").mkdir(parents=True)
    for folder, limit in ((job, "1000"), (job / "step", "max")):
        for name, text in {"max": limit, "current": "700", "stat": "anon 500\ninactive_file 200\n"}.items():
            (folder / f"memory.{name}").write_text(text)
    monkeypatch.setitem(memory.CONTROL_GROUPS, "", (str(tmp_path), *memory.CONTROL_GROUPS[""][1:]))
    assert memory._free_in_control_groups("0::/slurm/job/step\n") == [500]


def test_a_large_field_is_at_most_a_quarter_too_large_or_there_already():
    for size in (2**21 + 1, 3840 * 2160, 2**23 + 1, 5000**2):
        use = object()
        assert size <= (capacity := runtime.capacity_for(use, size, 2**19)) <= 1.25 * size
        assert runtime.capacity_for(use, 2**21 + 1, 2**19) == capacity


def test_a_script_beside_the_clone_gets_the_package(python):
    Path("tirt/tirt").mkdir(parents=True)
    Path("mine.py").write_text("import tirt; print(tirt.load_scene(4).render.width)")
    assert python("mine.py").stdout == "400\n"


def test_a_clone_without_links_finds_its_scenes_and_demos(python):
    for name in ("tirt", "demos", "scenes"):
        shutil.copytree(ROOT / name, Path("clone", name), ignore=shutil.ignore_patterns("demos", "scenes"))
    for name in ("demos", "scenes"):
        Path("clone/tirt", name).write_text(f"../{name}")  # as Git on Windows leaves them
    script = "import tirt; tirt.load_scene(14); print(tirt.demos.__file__)"
    done = python("-c", script, PYTHONPATH=os.pathsep.join([os.path.abspath("clone"), *sys.path]))
    assert done.stdout.strip() == os.path.abspath("clone/demos/__init__.py") and tirt.demos.DEMOS
