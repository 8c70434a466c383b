"""Renders SCENE.toml with Mitsuba 3 into SCENE.npz, a reference for the tests.

python tests/bench/make_reference.py tests/data/lamps.toml
"""

from pathlib import Path

import fire
import mitsuba_scene
import numpy as np

import tirt


def main(path, spp=64, seeds=1024, variant="scalar_rgb"):
    """Many short renders, because Mitsuba sums a pixel in single precision."""
    scene = tirt.load_scene(path)
    render = mitsuba_scene.renderer(scene, scene.render.width, scene.render.height, "independent", variant)
    runs = np.array([render(spp, seed) for seed in range(seeds)], float)
    mean, stderr = runs.mean(axis=0), runs.std(axis=0, ddof=1) / seeds**0.5
    np.savez_compressed(Path(path).with_suffix(".npz"), mean=np.float32(mean), stderr=np.float32(stderr))


if __name__ == "__main__":
    fire.Fire(main)
