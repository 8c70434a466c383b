"""tirt beside Mitsuba 3: 1 / (relMSE × time)."""

import functools
from statistics import median

import msgspec
import numpy as np
from large_scenes import HARD_SCENES, scene_named
from timing import apart, timed

import tirt

MITSUBA_VARIANTS = {"cuda": "cuda_ad_rgb", "cpu": "llvm_ad_rgb"}
SEEDS = 6


def one_sided_cornell():
    scene = tirt.load_scene("cornell")
    scene.materials["lamp"].two_sided = False
    return scene


def warm_calls(render, spp, seeds):
    """The mean image, the variance over seeds, and the median wall time from call to NumPy array, but for the first."""
    images, seconds = zip(*(timed(render, spp, seed) for seed in range(seeds)), strict=True)
    return np.mean(images, axis=0), np.var(images, axis=0, ddof=1, dtype=float), median(seconds[1:])


def plain(name, **size):
    """A scene as Mitsuba can render it too: no lens, no fuzz and a uniform sky."""
    scene = scene_named(name)
    scene.camera.defocus_angle, scene.render = 0, msgspec.structs.replace(scene.render, **size)
    scene.background = (0.7, 0.8, 1) if scene.background == "sky" else scene.background
    for material in scene.materials.values():
        if isinstance(material, tirt.Metal):
            material.fuzz = 0
    return scene


def tirt_calls(make, backend, spp):
    scene = make()
    results = []

    def render(spp, seed):
        results.append(tirt.render(scene, spp=spp, seed=seed, backend=backend))
        return results[-1].mean

    calls, render_time = warm_calls(render, spp, SEEDS), median(result.seconds for result in results[1:])
    return calls, render_time, render(max(spp, 64), SEEDS)


def mitsuba_calls(make, backend, spp, sampler, seeds):
    import mitsuba_scene

    scene = make()
    size = scene.render.width, scene.render.height
    return warm_calls(mitsuba_scene.renderer(scene, *size, sampler, MITSUBA_VARIANTS[backend]), spp, seeds)


def beside_mitsuba(name, make, backend, spp, samplers, seeds=SEEDS):
    print(f"{name}, {spp} spp")
    runs = {}
    # A value from the same samples would rise with a lucky one, and hide its error.
    runs["tirt"], render_time, value = apart(tirt_calls, make, backend, spp)
    for sampler in samplers:
        runs[f"Mitsuba {sampler}"] = apart(mitsuba_calls, make, backend, spp, sampler, seeds)
    scores = {}
    for name, (mean, variance, seconds) in runs.items():
        rel_mse = np.mean(variance / (value**2 + 0.01))
        scores[name] = 1 / (rel_mse * seconds)
        brightness = mean.mean(dtype=float) / value.mean(dtype=float)
        print(f"  {name:20} {seconds * 1000:9.1f} ms  relMSE {rel_mse:.3g}  brightness x{brightness:.4f}")
    ours, best = scores.pop("tirt"), max(scores, key=scores.get)
    print(f"  tirt has {ours / scores[best]:.2f} times the efficiency of {best}")
    by_render_time = ours / scores[best] * runs["tirt"][2] / render_time
    print(f"  and {by_render_time:.2f} by its render time, {render_time * 1000:.1f} ms")


def efficiency(backend):
    import mitsuba_scene

    beside_mitsuba("one-sided Cornell", one_sided_cornell, backend, 64, mitsuba_scene.SAMPLERS)
    if backend == "cuda":
        beside_mitsuba("one-sided Cornell", one_sided_cornell, backend, 1024, mitsuba_scene.SAMPLERS[:2], seeds=4)


def cover_efficiency(backend):
    import mitsuba_scene

    cover = functools.partial(plain, "cover", width=1280, height=720)
    for spp in (64,) if backend == "cuda" else (16, 64):
        beside_mitsuba("cover", cover, backend, spp, mitsuba_scene.SAMPLERS)


def wide_efficiency(backend):
    """Mitsuba has no solid checker, marble or motion, which leaves out scenes 0, 1, 3, 5 and 9."""
    for name in (2, 4, 6, 8, 10, 11, 12, 13, 14, *HARD_SCENES):  # 7 has the surfaces of 10
        spp = 1024 if backend == "cuda" else 4
        beside_mitsuba(name, functools.partial(plain, name), backend, spp, ["multijitter"], seeds=2)
