"""The benchmark behind docs/speed.md.

    python tests/bench/run.py [efficiency] [render_times] [start_up] [ctrl_c] [reuse] [integrals] [demo_commands]
        [--backend cpu]

Needs Linux, and `pip install ".[bench]"` for Mitsuba; on CUDA also CuPy, with the cuRAND headers.
Each measurement runs in a process of its own.
"""

import signal
import tempfile
import time
from pathlib import Path
from statistics import median

import fire
import numpy as np
from lab import demo_commands, integrals
from timing import apart, command, resident_megabytes, started, timed

import tirt
from tirt.host import machine

MITSUBA_VARIANTS = {"cuda": "cuda_ad_rgb", "cpu": "llvm_ad_rgb"}
SEEDS = 4


def one_sided_cornell():
    scene = tirt.load_scene("cornell")
    scene.materials["lamp"].two_sided = False
    return scene


def warm_calls(render, spp):
    """The mean image, the variance over seeds, and the median wall time from call to NumPy array."""
    for seed in (SEEDS, SEEDS + 1):
        render(spp, seed)
    images, seconds = zip(*(timed(render, spp, seed) for seed in range(SEEDS)), strict=True)
    return np.mean(images, axis=0), np.var(images, axis=0, ddof=1, dtype=float), median(seconds)


def tirt_calls(backend, spp):
    scene = one_sided_cornell()
    return warm_calls(lambda spp, seed: tirt.render(scene, spp=spp, seed=seed, backend=backend).mean, spp)


def mitsuba_calls(backend, spp, sampler):
    import mitsuba_scene

    return warm_calls(mitsuba_scene.renderer(one_sided_cornell(), 600, 600, sampler, MITSUBA_VARIANTS[backend]), spp)


def efficiency(backend):
    import mitsuba_scene

    for spp in (1024, 64) if backend == "cuda" else (64,):
        print(f"Cornell box with a one-sided lamp, 600 x 600, {spp} spp")
        runs = {"tirt": apart(tirt_calls, backend, spp)}
        for sampler in mitsuba_scene.SAMPLERS:
            runs[f"Mitsuba {sampler}"] = apart(mitsuba_calls, backend, spp, sampler)
        value = np.mean([mean for mean, _, _ in runs.values()], axis=0)
        scores = {}
        for name, (mean, variance, seconds) in runs.items():
            rel_mse = np.mean(variance / (value**2 + 0.01))
            scores[name] = 1 / (rel_mse * seconds)
            brightness = mean.mean(dtype=float) / value.mean(dtype=float)
            print(f"  {name:20} {seconds * 1000:9.1f} ms  relMSE {rel_mse:.3g}  brightness x{brightness:.4f}")
        ours, best = scores.pop("tirt"), max(scores, key=scores.get)
        print(f"  tirt has {ours / scores[best]:.2f} times the efficiency of {best}")


def with_boxes(count):
    """The Cornell box with a cloud of small boxes."""
    scene, random = tirt.load_scene("cornell-empty"), np.random.default_rng(0)
    size = 150 / count ** (1 / 3)
    for place, angle in zip(random.uniform(50, 450, (count, 3)), random.uniform(0, 90, count), strict=True):
        scene.boxes.append(tirt.Box((0, 0, 0), (size, size, size), "white", angle, place))
    return scene


def render_times(backend):
    less = 1 if backend == "cuda" else 16
    cases = {f"scene 10, {name}": (10, {"integrator": name}) for name in ("mis", "naive", "mixture", "random-walk")}
    cases |= {f"scene 10, {name}": (10, {"sampler": name}) for name in ("stratified", "independent")}
    cases |= {
        "scene 4": (4, {}),
        "scene 10, tiny": (10, {"width": 64, "spp": 4096 // less}),
        "scene 10, one pixel": (10, {"width": 1, "spp": 2**20}),
        "scene 10, 4K": (10, {"width": 3840, "height": 2160, "spp": 16 // less}),
        "1,000 boxes": (with_boxes(1000), {"spp": 16 // less}),
        "20,000 boxes": (with_boxes(20_000), {"width": 600 // less, "spp": 1}),
    }
    print("Median of five warm calls")
    for name, (scene, options) in cases.items():
        results, walls = zip(*(timed(tirt.render, scene, backend=backend, **options) for _ in range(6)), strict=True)
        done, seconds = results[0].options, median(result.seconds for result in results[1:])
        size = f"{done.width} x {done.height}, {done.spp} spp"
        print(f"  {name:22} {size:22} render {seconds * 1000:8.1f} ms  call {median(walls[1:]) * 1000:8.1f} ms")


def start_up(backend):
    print("Whole commands")
    with tempfile.TemporaryDirectory() as folder:
        render = ["render", "--backend", backend, "--out", f"{folder}/cornell.png"]
        for name, words, repeats in (("empty cache", render, 1), ("warm cache", render, 5), ("--help", ["--help"], 5)):
            seconds, megabytes = zip(*(command(words, folder) for _ in range(repeats)), strict=True)
            print(f"  {name:12} {median(seconds):5.2f} s  {max(megabytes):4.0f} MB")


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


def main(*parts, backend="cuda"):
    print(machine.cuda_device() if backend == "cuda" else "CPU", f"with {machine.cpu_cores()} cores", flush=True)
    known = {
        part.__name__: part for part in (efficiency, render_times, start_up, ctrl_c, reuse, integrals, demo_commands)
    }
    for part in [known[name] for name in parts or known]:
        apart(part, backend)


if __name__ == "__main__":
    fire.Fire(main)
