"""Renders SCENE.toml with Mitsuba 3 into SCENE.npz, a reference for the tests.

python tests/bench/make_reference.py tests/data/lamps.toml
"""

from pathlib import Path

import fire
import mitsuba_scene
import numpy as np

import tirt


def main(path, spp=1024, seeds=64, variant="scalar_rgb"):
    scene = tirt.load_scene(path)
    render = mitsuba_scene.renderer(scene, scene.render.width, scene.render.height, "independent", variant)
    runs = np.array([render(spp, seed) for seed in range(seeds)])
    np.savez_compressed(Path(path).with_suffix(".npz"), mean=runs.mean(0), stderr=runs.std(0, ddof=1) / seeds**0.5)


if __name__ == "__main__":
    fire.Fire(main)
