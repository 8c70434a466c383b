"""Checks of samplers and integrators."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from tirt.api import render
from tirt.base import interruptions
from tirt.base.arrays import Array
from tirt.base.statistics import chi_squared
from tirt.checks.directions import Check, claim
from tirt.description.scene import Camera, RenderDefaults, Scene
from tirt.integrators import Naive
from tirt.integrators.integrator import Integrator
from tirt.kinds.contracts import explained
from tirt.materials import Dielectric, Lambertian, Light, Metal
from tirt.media import Medium
from tirt.rendering import methods
from tirt.runtime import backend
from tirt.runtime.prelude import DeviceArray, Ref, ti
from tirt.sampling.sampler import Sample, Sampler, pixel_key
from tirt.sampling.stratified import stride_for
from tirt.shapes import Quad, Sphere

CELLS = 4  # along each of a sampler's four axes
RUNS, TILE = 24, 4


@interruptions.remembered()
def check_sampler(sampler: str | Sampler) -> Check:
    """Whether a sampler's numbers are uniform where a render counts on it. Gives the worst of several tests."""
    method, many = methods.checked_method("sampler", sampler), np.arange(2**16)[:, None]
    tests: dict[str, dict[str, Any]] = {}
    for pair in ((0, 1), (0, 2), (2, 3), (2, 5), (2, 2**16 - 2)):
        tests[f"dimensions {pair} over pixels"] = {"pixel": many, "index": 5, "dimension": pair}  # or it is biased
        tests[f"dimensions {pair} within a pixel"] = {"index": many, "dimension": pair}  # or it never converges
    tests["neighbouring pixels"] = {"pixel": 2 * many + (0, 1)}
    tests["neighbouring seeds"] = {"pixel": many, "seed": (0, 1)}
    p_values = {}
    for name, address in tests.items():
        counts, _ = np.histogramdd(numbers_of(method, **address).reshape(-1, 4), CELLS, [(0, 1 - 2**-25)] * 4)
        p_values[name] = chi_squared(counts, np.full(counts.shape, len(many) / counts.size))[2]
        p_values[name] *= bool(counts.sum() == len(many))  # all lie in [0, 1)
    worst = min(p_values, key=p_values.__getitem__)
    return Check(
        f"{methods.text_of(method)} is uniform", min(len(tests) * p_values[worst], 1.0), f"the worst test: {worst}"
    )


def numbers_of(
    sampler: str | Sampler,
    seed: ArrayLike = 0,
    pixel: ArrayLike = 0,
    index: ArrayLike = 0,
    dimension: ArrayLike = 0,
    spp: int = 64,
) -> Array:
    """A sampler's pairs of numbers. Broadcasts over the four parts of an address."""
    addresses = np.stack(np.broadcast_arrays(seed, pixel, index, dimension), axis=-1).astype(np.int32)
    numbers = np.empty((addresses.size // 4, 2), np.float32)
    method = methods.checked_method("sampler", sampler)
    with backend.running(), explained():
        strata = method.strata(spp)
        _draw(methods.on_device(method), addresses.reshape(-1, 4), strata, stride_for(strata), numbers)
    return numbers.reshape(*addresses.shape[:-1], 2).astype(float)


@ti.kernel
def _draw(sampler: Ref[Sampler], addresses: DeviceArray, strata: ti.i32, stride: ti.i32, numbers: DeviceArray):  # type: ignore[no-untyped-def]
    for row in range(addresses.shape[0]):
        sample = Sample(pixel_key(ti.u32(addresses[row, 0]), addresses[row, 1]), addresses[row, 2], strata, stride)
        numbers[row, 0], numbers[row, 1] = sampler.draw(sample, addresses[row, 3])


def integrator_checks(integrator: Integrator) -> Iterator[Check]:
    """Renders a little of everything, and holds the image against that of an integrator that tirt has."""
    scene = Scene(Camera((0, 2, 7), (0, 1, 0), 40), (0.1, 0.2, 0.3), RenderDefaults(16, 16, 512, 4))
    scene.materials = {"matte": Lambertian((0.7, 0.5, 0.3)), "lamp": Light(4), "glass": Dielectric(1.5)}
    scene.materials |= {"metal": Metal(0.8, 0.5), "fog": Medium(0.7, 0.5)}
    scene.quads = [Quad((-4, 0, -4), (0, 0, 8), (8, 0, 0), "matte"), Quad((-2, 3, -2), (3, 0, 0), (0, 0, 3), "lamp")]
    scene.spheres = [Sphere((1.3 * x - 2, 0.7, 0), 0.6, name) for x, name in enumerate(list(scene.materials)[1:])]

    def tiles(method: Any, first_seed: int) -> Array:
        images = [render(scene, integrator=method, seed=first_seed + run).mean for run in range(RUNS)]
        sums = np.reshape(images, (RUNS, -1, TILE, 16 // TILE, TILE, 3)).sum(axis=(2, 4), dtype=float)
        return np.c_[sums.reshape(RUNS, -1), sums.sum(axis=(1, 2))]  # and the whole

    ours = tiles(integrator, 0)
    yield claim("its image is finite", np.isfinite(ours))
    if integrator.is_unbiased:
        theirs = tiles(other := "mis" if type(integrator) is Naive else "naive", RUNS)
        stderr = np.sqrt((ours.var(axis=0, ddof=1) + theirs.var(axis=0, ddof=1)) / RUNS) + 1e-5 * theirs.mean(axis=0)
        worst = np.max(np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) / stderr)
        detail = f"it is {ours[:, -3:].sum() / theirs[:, -3:].sum():.3f} times as bright as with {other}"
        yield Check("its image is unbiased", min(2 * len(stderr) * float(stdtr(RUNS - 1, -worst)), 1), detail)
