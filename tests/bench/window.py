"""The preview: frames a second, and how soon it answers a key and a saved file."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from timing import resident_megabytes

import tirt
from tirt.formats.scene_writing import scene_text
from tirt.rendering.options import Options

sys.path.append(str(Path(__file__).parent.parent))
SIZE = {"width": 1280, "height": 720}


def frame_rate(backend):
    from tirt.runtime.backend import running
    from tirt.window import moves
    from tirt.window.refining import Refiner

    print("Render, tone map and read-back at 1280 x 720, for 3 s")
    for number in (10, 14):
        scene = tirt.load_scene(number)
        refiner = Refiner(scene, [Options(**SIZE, spp=2**30, max_depth=50, target_error=1e-6)], 2**30)
        with running(backend):
            refiner.start(scene.camera)
            refiner.step()
            for moving in (True, False):
                frames, spp, started = 0, [], time.perf_counter()
                while time.perf_counter() - started < 3:
                    if moving:
                        refiner.look(moves.orbited(scene.camera, frames % 10, 0))
                    while not refiner.step():
                        pass
                    frames, spp = frames + 1, [*spp, refiner.spp]
                rate, spp = frames / (time.perf_counter() - started), median(spp) if moving else spp[-1] / frames
                print(f"  scene {number}, {'moving' if moving else 'still':6} {rate:6.1f} frames/s, {spp:.1f} spp each")


def _answer_times(viewer, act, has_answered, times):
    """Each action comes at a random moment of the viewer's work, from another thread, as a user's would."""
    from concurrent.futures import ThreadPoolExecutor

    def after(delay, number):
        time.sleep(delay)
        act(number)
        return time.perf_counter()

    seconds = []
    with ThreadPoolExecutor(1) as user:
        for number, delay in enumerate(np.random.default_rng(0).uniform(0.05, 1.2, times)):
            before = viewer.refiner, viewer.refiner.camera
            acted = user.submit(after, delay, number)
            while not has_answered(*before):
                viewer.frame()
            seconds.append(time.perf_counter() - acted.result())
    return f"median {median(seconds) * 1000:4.0f} ms, slowest of {times} {max(seconds) * 1000:4.0f} ms"


def answers(backend):
    """Needs Xvfb and xdotool."""
    from screens import opened, virtual_screen, xdotool

    from tirt.runtime.backend import start

    start(backend)
    print("From a key, or a saved file, to the new picture in the window")
    with virtual_screen(), tempfile.TemporaryDirectory() as folder:
        for number, size in ((10, SIZE), (14, SIZE), (9, {})):
            path = Path(folder, f"{number}.toml")
            path.write_text(text := scene_text(str(number)))
            with opened(path, **size) as viewer:
                viewer.frame()

                def turn(count):
                    xdotool(f"key --delay 0 {'Left' if count % 2 else 'Right'}")

                def edit(count, path=path, text=text):
                    material = next(iter(viewer.refiner.scene.materials))
                    ball = f'[[boxes]]\nmin = [0, 0, 0]\nmax = [1, 1, 1.{count}]\nmaterial = "{material}"\n'
                    path.write_text(text.replace("0.5", f"0.5{count}") + ball * bool(viewer.refiner.scene.boxes))

                keys = _answer_times(viewer, turn, lambda _, camera: viewer.refiner.camera is not camera, 30)
                edits = _answer_times(viewer, edit, lambda refiner, _: viewer.refiner is not refiner, 12)
                frames, started = 0, time.perf_counter()
                while time.perf_counter() - started < 2:
                    viewer.refiner.look(viewer.refiner.camera)
                    viewer.frame()
                    frames += 1
                print(f"  scene {number:2}, {viewer.refiner.options.size}: key {keys}; edit {edits}")
                print(f"    {frames / 2:.0f} frames/s in the window while moving")


def reloads(backend):
    """Needs Xvfb and xdotool."""
    from screens import opened, virtual_screen

    from tirt.runtime.backend import start

    start(backend)
    text, memory = scene_text("10"), []
    with virtual_screen(), tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.toml")).write_text(text)
        with opened(path) as viewer:
            for number in range(1000):
                box = f'[[boxes]]\nmin = [0, 0, {number % 90}]\nmax = [99, 99, 99]\nmaterial = "red"\n'
                before = viewer.refiner
                path.write_text(text.replace("height = 600", f"height = {600 - number // 10 % 2}") + box * (number % 9))
                while viewer.refiner is before:
                    viewer.frame()
                memory.append(resident_megabytes())
    print("1,000 reloads, every tenth at another size: ", end="")
    print(", ".join(f"{memory[count - 1]:.0f} MB after {count:,}" for count in (100, 500, 1000)))
