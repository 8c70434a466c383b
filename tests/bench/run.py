"""The benchmark behind docs/speed.md.

    python tests/bench/run.py [PART ...] [--backend cpu]

The parts are named in `PARTS`. Needs Linux, and `pip install ".[bench]"` for Mitsuba;
on CUDA also CuPy, with the cuRAND headers. Each measurement runs in a process of its own.
"""

import signal
import tempfile
import time
from pathlib import Path
from statistics import median

import fire
import numpy as np
from efficiency import cover_efficiency, efficiency, wide_efficiency
from errors import error_bars, false_alarms, large_files
from lab import demo_commands, integrals
from large_scenes import a_million, many_shapes, show_times, with_boxes
from timing import apart, resident_megabytes, started, timed
from wide import commands, sizes
from window import answers, frame_rate, reloads

import tirt
from tirt.base import machine


def render_times(backend):
    less = 1 if backend == "cuda" else 16
    cases = {f"scene 10, {name}": (10, {"integrator": name}) for name in ("mis", "naive", "mixture", "random-walk")}
    cases |= {f"scene 10, {name}": (10, {"sampler": name}) for name in ("stratified", "independent")}
    cases |= {
        "scene 10, one pixel": (10, {"width": 1, "spp": 2**20}),
        "scene 9": (9, {"spp": 16 // less}),
        "scene 14": (14, {"width": 1280, "height": 720, "spp": 64 // less}),
    }
    print("Median of five warm calls")
    show_times(cases, backend)


def ctrl_c(backend):
    print("From Ctrl-C to exit, with an empty cache, so that the early presses land in start-up")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on SIG_IGN
    for delay in (0.3, 1, 1.5, 2, 2.5, 3, 3.5, 4, 6):
        with tempfile.TemporaryDirectory() as folder:
            child = started(["render", "--backend", backend, "--spp", "1e9", "--out", f"{folder}/a.png"], folder)
            time.sleep(delay)
            child.send_signal(signal.SIGINT)
            status, seconds = timed(child.wait)
            print(f"  after {delay:3} s: {seconds:.2f} s, status {status}, saved: {Path(folder, 'a.png').exists()}")


def reuse(backend):
    random, memory, seconds = np.random.default_rng(0), [], []
    for seed in range(1001):
        scene = with_boxes(int(random.integers(1, 30))) if seed % 2 else int(random.choice([4, 6, 7, 10]))
        width, height = random.integers(1, 700 if backend == "cuda" else 100, 2)
        seconds.append(timed(tirt.render, scene, width=width, height=height, spp=2, seed=seed, backend=backend)[1])
        memory.append(resident_megabytes())
    print("1,000 calls with changing sizes and scenes, after a first")
    print(f"  median {median(seconds[1:]) * 1000:.1f} ms, slowest {max(seconds[1:]) * 1000:.1f} ms")
    print(f"  {memory[100]:.0f} MB after 100 calls, {memory[-1]:.0f} MB after 1,000")


PARTS = [efficiency, cover_efficiency, wide_efficiency, sizes, commands]
PARTS += [render_times, many_shapes, a_million, ctrl_c, reuse]
PARTS += [integrals, demo_commands, error_bars, false_alarms, large_files, frame_rate, answers, reloads]


def main(*parts, backend="cuda"):
    print(machine.cuda_device() if backend == "cuda" else "CPU", f"with {machine.cpu_cores()} cores", flush=True)
    known = {part.__name__: part for part in PARTS}
    for part in [known[name] for name in parts or known]:
        apart(part, backend)


if __name__ == "__main__":
    fire.Fire(main)
