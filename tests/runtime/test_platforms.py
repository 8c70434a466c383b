"""Windows, WSL and macOS, by stand-ins for what their manuals and Taichi's source say."""

import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import platformdirs
import pytest
from platformdirs.macos import MacOS

import tirt
from tirt.base import files, machine, vulkan
from tirt.runtime import backend, devices
from tirt.runtime.prelude import ti
from tirt.window import gui

WSL = """
import ctypes, tirt.base.machine
class WithoutLink(ctypes.CDLL):
    def __init__(self, name, *others):
        super().__init__("missing" if name == "libcuda.so" else name, *others)
ctypes.CDLL, tirt.base.machine.cuda_device = WithoutLink, lambda: "a GPU"
import tirt.__main__
"""


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for WSL")
def test_cuda_that_does_not_start_is_explained_once(python):
    hidden = {"CUDA_VISIBLE_DEVICES": "", "VK_DRIVER_FILES": "none", "VK_ICD_FILENAMES": "none"}
    done = python("-c", WSL, "converge", 4, "--width", 8, "--spp", 4, "--sampler", "sobol", **hidden)
    assert done.returncode == 0 and "on cpu" in done.stdout and done.stderr.count("tirt: ") == 1
    assert "only libcuda.so.1" in done.stderr and "so this runs on cpu" in done.stderr
    done = python("-c", WSL, "render", "--backend", "cuda", **hidden)
    assert done.returncode == 2 and "/usr/lib/wsl/lib" in done.stderr


def test_ti_visible_device_chooses_the_device_that_is_named(monkeypatch):
    found = [vulkan.Device(0, "large", vulkan.DISCRETE), vulkan.Device(1, "small", vulkan.INTEGRATED)]
    monkeypatch.setattr(vulkan, "devices", lambda: found)
    for chosen, name in (("", "large"), ("1", "small")):
        monkeypatch.setenv("TI_VISIBLE_DEVICE", chosen)
        assert devices.device_of("vulkan") == name
    monkeypatch.setenv("TI_VISIBLE_DEVICE", "2")
    with pytest.raises(tirt.InputError, match="choose 0 for large, 1 for small"):
        devices.device_of("vulkan")


def test_an_edit_is_noticed_where_ctime_is_a_files_birth(monkeypatch):
    def version(modified):
        with monkeypatch.context() as patch:
            patch.setattr(
                os, "stat", lambda _: SimpleNamespace(st_ino=1, st_size=9, st_ctime_ns=5, st_mtime_ns=modified)
            )
            return files.version("a.toml")

    assert version(6) == version(6) != version(7)


def test_redirected_output_keeps_its_letters_under_cp1252(folder, backend):
    def output(line):
        command, variables = [sys.executable, "-m", "tirt", *line.split()], os.environ | {"PYTHONIOENCODING": "cp1252"}
        done = subprocess.run(command, env=variables, capture_output=True)
        return (done.stdout + done.stderr).decode()

    assert "π" in output(f"demo buffon --samples 100 --backend {backend}") and "상자.toml" in output("render 상자.toml")


def test_the_cache_is_where_the_platform_keeps_such(monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setattr(platformdirs, "PlatformDirs", MacOS)
    assert machine.cache_folder() == Path.home() / "Library" / "Caches" / "tirt"


@pytest.mark.parametrize("short_name", ["C:/Users/5B1E~1/tirt", None])
def test_taichi_gets_an_ascii_cache_path_on_windows(folder, monkeypatch, short_name):
    def shorten(path, buffer, _):
        buffer.value = short_name or path
        return len(buffer.value)

    (home := folder / "민수").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(home)), monkeypatch.setenv("PUBLIC", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    monkeypatch.setattr(machine, "sys", SimpleNamespace(platform="win32"))
    windll = SimpleNamespace(kernel32=SimpleNamespace(GetShortPathNameW=shorten))
    monkeypatch.setitem(vars(ctypes), "windll", windll)
    path = backend._usable_cache_folder()
    assert path == short_name if short_name else path.isascii() and os.path.isdir(path)


@pytest.mark.parametrize("path", [r"C:\Users\me\earth.png", r"maps\earth.png", r"maps\new\top.png"])
def test_a_backslash_in_double_quotes_gets_a_hint(folder, path):
    Path("a.toml").write_text((tirt.scenes.FOLDER / "earth.toml").read_text().replace("planet.png", path))
    with pytest.raises(tirt.InputError, match="write a path with / or in single quotes"):
        tirt.load_scene("a.toml")


def events_for(platform, monkeypatch, *keys, delta=(0, 0)):
    sent = [SimpleNamespace(type=ti.GUI.PRESS, key=key, pos=(0, 0), delta=delta, modifier=[]) for key in keys]
    stand_in = SimpleNamespace(_pixels=np.zeros((9, 9)), _gui=SimpleNamespace(get_events=lambda: sent))
    monkeypatch.setattr(gui, "sys", SimpleNamespace(platform=platform))
    return [event.key for event in gui.Window.events(stand_in)]


@pytest.mark.parametrize(
    ("platform", "keys"),
    [("linux", "= - KP_Add KP_Subtract"), ("win32", "Vk187 Vk189 k m"), ("darwin", "Vk24 Vk27 Vk69 Vk78")],
)
def test_plus_and_minus(platform, keys, monkeypatch):
    assert events_for(platform, monkeypatch, *keys.split(), "q") == [*"+-+-q"]


def test_a_sideways_scroll_is_no_zoom(monkeypatch):
    assert events_for("win32", monkeypatch, ti.GUI.WHEEL, delta=(120, 0)) == []
    assert events_for("win32", monkeypatch, ti.GUI.WHEEL, delta=(9, -120)) == ["Down"]
