"""Statistical checks, and small scenes, that several test files use."""

import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import tirt
from tirt.base.statistics import chi_squared

SAMPLERS, INTEGRATORS = ("sobol", "stratified", "independent"), ("mis", "naive", "mixture", "random-walk")
EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"
DATA = Path(__file__).parent / "data"
FALSE_ALARMS = 1e-5  # of one check; the seeds are fixed, so a check that passes keeps passing
ROUNDING = 1e-5  # relative, of a path in single precision


def needs(what, is_there):
    """Skips a test for lack of a system package, but never under CI, which installs them all."""
    return pytest.mark.skipif(not is_there and not os.environ.get("CI"), reason=f"needs {what}")


def example(name):
    """The class that a file of docs/examples defines, afresh."""
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))[name.title().replace("_", "")]


def chi_squared_p(counts, expected):
    return chi_squared(counts, expected)[2]


def cell_counts(points, cells):
    return np.histogramdd(points, cells, [(0, 1)] * points.shape[1])[0]


def uniform_p(points, cells):
    counts = cell_counts(points, cells)
    return chi_squared_p(counts, np.full(counts.shape, len(points) / counts.size))


def is_net(points):
    """One point in every cell of every grid of 2ᵃ × 2ᵇ cells with as many cells as points."""
    digits = int(np.log2(len(points)))
    return all((cell_counts(points, (2**a, 2 ** (digits - a))) == 1).all() for a in range(digits + 1))


def runs(scene, seeds=24, first_seed=0, **options):
    results = [tirt.render(scene, seed=first_seed + seed, **options) for seed in range(seeds)]
    assert not any(result.non_finite for result in results)
    return np.array([result.mean for result in results], float)


def tile_sums(images, size):
    for axis in (-3, -2):
        images = np.add.reduceat(images, np.arange(0, images.shape[axis], size), axis=axis)
    return images


def agrees(images, mean, stderr=0.0):
    """Whether independent images have this mean, by t-tests on tiles and on the whole."""
    mean, stderr = np.broadcast_to(mean, images.shape[1:]), np.broadcast_to(stderr, images.shape[1:])
    for size in (8, max(mean.shape)):
        ours, theirs = tile_sums(images, size), tile_sums(mean.astype(float), size)
        variance = ours.var(axis=0, ddof=1) / len(images) + tile_sums(stderr.astype(float) ** 2, size)
        critical = stats.t.isf(FALSE_ALARMS / 2 / theirs.size, len(images) - 1)
        if not np.all(np.abs(ours.mean(axis=0) - theirs) <= critical * np.sqrt(variance) + ROUNDING * theirs):
            return False
    return True


def agree(images, others):
    return agrees(images, others.mean(axis=0), others.std(axis=0, ddof=1) / np.sqrt(len(others)))


def interrupted_at(fraction, **options):
    def press_ctrl_c(done):
        if done >= fraction:
            raise KeyboardInterrupt

    with pytest.raises(tirt.Interrupted) as caught:
        tirt.render(progress=press_ctrl_c, **options)
    return caught.value.result


def empty_scene(background=0, lookfrom=(0, 0, 5), vfov=40, size=16):
    camera = tirt.Camera(lookfrom, (0, 0, 0), vfov)
    return tirt.Scene(camera, background, tirt.RenderDefaults(size, size))


def one_sided_cornell():
    scene = tirt.load_scene("cornell")
    scene.materials["lamp"].two_sided = False
    return scene


def random_scene(seed, lamps=3):
    """Sheared quads and turned boxes that cut through each other. The first quads are lamps."""
    random, scene = np.random.default_rng(seed), empty_scene(lookfrom=(0.3, 0.4, 6))
    for number in range(lamps + 7):
        name = str(number)
        if number < lamps:
            scene.materials[name] = tirt.Light(random.uniform(0, 10, 3), bool(random.integers(2)))
        else:
            scene.materials[name] = tirt.Lambertian(random.uniform(0.2, 0.9, 3))
        if number < lamps + 4:
            scene.quads.append(tirt.Quad(*random.uniform(-2, 2, (3, 3)), name))
        else:
            corners = random.uniform(-1, 1, (2, 3))
            scene.boxes.append(tirt.Box(*corners, name, random.uniform(-360, 360), random.uniform(-1, 1, 3)))
    return tirt.load_scene(scene)


def poster(texture, width, height, corner=(0, 0, 0), pixel=1.0):
    """A lamp that faces +z and fills the image exactly."""
    size = np.array([width, height, 0]) * pixel
    middle = np.add(corner, size / 2)
    camera = tirt.Camera(np.add(middle, (0, 0, size[1] / 2)), middle, 90)
    quad = tirt.Quad(corner, size * (1, 0, 0), size * (0, 1, 0), "lamp")
    return tirt.Scene(camera, 0, tirt.RenderDefaults(width, height), {"lamp": tirt.Light(texture)}, [quad])
