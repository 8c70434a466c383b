"""A real X server, and a user at its keys and mouse."""

import contextlib
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import ImageGrab

from tirt.base import machine
from tirt.formats.scene_files import load_scene
from tirt.runtime import backend
from tirt.window.settings import Method, Settings
from tirt.window.viewer import Viewer
from tirt.window.watching import Watch

HAS_SCREEN = shutil.which("Xvfb") and shutil.which("xdotool")
BORDER = 1  # without a window manager, a window lies at the top left, within a border


@contextlib.contextmanager
def virtual_screen():
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            with machine.environment(DISPLAY=f":{int(server.stdout.readline())}"):
                xdotool("mousemove 50 50")  # keys go to the window under the pointer
                yield
        finally:
            server.terminate()


def xdotool(words):
    return subprocess.run(["xdotool", *words.split()], capture_output=True, text=True, timeout=60).stdout


def at(x, y):
    return f"mousemove {x + BORDER} {y + BORDER}"


def screenshot(width, height):
    return np.asarray(ImageGrab.grab((BORDER, BORDER, BORDER + width, BORDER + height), xdisplay=""), int)


def wait_for(condition, meanwhile=lambda: time.sleep(0.05)):
    """The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        meanwhile()
    return value


@contextlib.contextmanager
def opened(source, *methods, **options):
    """A preview that moves on only when its `frame` is called."""
    given = dict.fromkeys(("width", "height", "spp", "target_error")) | options
    methods = tuple(Method(*method) for method in methods or [("sobol", "mis")])
    watch = Watch(source)
    viewer = Viewer(source, load_scene(source), Settings(methods, given, Path("shot.png")), watch)
    with contextlib.closing(viewer), backend.running():
        viewer.start()
        yield viewer
