"""χ² tests for whoever changes tirt: of a direction sampler against its pdf, of a material, and of a sampler."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tirt.base import arrays, interruptions
from tirt.base.errors import InputError
from tirt.base.statistics import chi_squared
from tirt.components.materials import pdf_scattering, sample_scattering
from tirt.components.rays import Surface
from tirt.description.scene import Camera, Material, Scene, Sphere
from tirt.formats.scene_files import load_scene
from tirt.lab.traced import is_taichi_function
from tirt.packing.scenes import pack
from tirt.rendering.options import SAMPLERS, choice, number_between
from tirt.runtime import backend
from tirt.runtime.prelude import Array, Template, ti, vec3
from tirt.sampling.samplers import Sample, pixel_key, sampler_named, stride_for
from tirt.transport.world import upload_world

FALSE_ALARMS = 1e-5
SAMPLES, BINS, POINTS_PER_BIN = 400_000, 16, 64
CELLS = 4  # along each of a sampler's four axes


@dataclass(frozen=True)
class Check:
    """True if it passed. The numbers are seeded, so a check gives the same answer each time."""

    what: str
    """The claim that was tested."""
    p_value: float
    detail: str

    def __bool__(self) -> bool:
        return self.p_value > FALSE_ALARMS

    def __repr__(self) -> str:
        outcome = "passed:" if self else "FAILED: it is not true that"
        return f"{outcome} {self.what}, p = {self.p_value:.2g} ({self.detail})"


@interruptions.remembered()
def check_directions(sample: Callable[..., Any], pdf: Callable[..., Any]) -> Check:
    """Holds `sample(u)`, from three uniform numbers to a unit vector, against `pdf(direction)` per solid angle.

    Both are `@ti.func`s of a 3-vector. A zero vector stands for a sample that was absorbed.
    """
    for name, function in {"sample": sample, "pdf": pdf}.items():
        if not is_taichi_function(function):
            raise InputError(name, "must be a function marked @ti.func")
    what, directions = "directions follow their pdf", on_device(sample, uniform_numbers())
    directions = directions[directions.any(axis=1)]
    if not len(directions) or not np.allclose(arrays.length(directions), 1, rtol=0, atol=1e-5):
        return Check(what, 0, "they are not all unit vectors")
    # Bins of equal area fill the cone that holds the samples, however narrow, and one more ring holds the rest.
    frame = np.linalg.svd(directions.sum(axis=0, keepdims=True))[2][::-1]
    x, y, z = frame @ arrays.unit(directions).T
    if z.mean() < 0:
        frame, x, y, z = -frame, -x, -y, -z
    drops = np.r_[np.linspace(0, np.clip(1.05 * (1 - z.min()), 1e-6, 2), BINS + 1), 2]
    counts, _, _ = np.histogram2d((1 - z).clip(0, 2), np.arctan2(y, x), [drops, np.linspace(-np.pi, np.pi, BINS + 1)])
    chances, variances = _integrals(pdf, frame, drops)
    if not (chances >= 0).all():
        return Check(what, 0, "the pdf is negative or not finite somewhere")
    p_value = chi_squared(counts, chances * SAMPLES, variances * SAMPLES**2)[2] if chances.any() else 0
    return Check(what, p_value, f"the pdf sums to {chances.sum():.3f}, and {len(z) / SAMPLES:.3f} of the samples go on")


def _integrals(pdf: Callable[..., Any], frame: arrays.Array, drops: arrays.Array) -> tuple[arrays.Array, ...]:
    """Over each bin, from jittered points; and their variances, which a pdf with a sharp rim makes large."""
    shape = (len(drops) - 1, POINTS_PER_BIN, BINS, POINTS_PER_BIN)
    down, around = np.random.default_rng(2).random((2, *shape))
    ring, row, sector, column = np.ogrid[tuple(map(slice, shape))]
    drop = drops[ring] + np.diff(drops)[ring] * (row + down) / POINTS_PER_BIN
    phi, radius = (sector + (column + around) / POINTS_PER_BIN) / BINS * math.tau - math.pi, np.sqrt(drop * (2 - drop))
    points = np.stack([radius * np.cos(phi), radius * np.sin(phi), 1 - drop], axis=-1).reshape(-1, 3) @ frame
    density = on_device(pdf, points)[:, 0].reshape(shape)
    density[~np.isfinite(density) | (density < 0)] = np.nan
    terms = density * np.diff(drops)[ring] * math.tau / BINS / POINTS_PER_BIN**2
    return terms.sum(axis=(1, 3)), np.sum((terms[..., ::2] - terms[..., 1::2]) ** 2, axis=(1, 3))


@interruptions.remembered()
def check_material(material: Material, degrees: float = 45) -> Check:
    """Holds the directions that a material scatters into against its scattering pdf, for one angle of incidence."""
    angle = math.radians(number_between("degrees", degrees, 0, 89))
    scene = Scene(Camera((0, 0, 5), (0, 0, 0), 40), materials={"it": material}, spheres=[Sphere((0, 0, 0), 1, "it")])
    packed = pack(load_scene(scene), 1, 1)
    normal, tangent = np.array([0.48, 0.8, 0.36]), np.array([0.6, 0, -0.8])  # askew, so that no axis is special
    facing, arriving = normal.tolist(), (math.sin(angle) * tangent - math.cos(angle) * normal).tolist()
    with backend.running():
        world = upload_world(packed)

        @ti.func
        def sample(u: vec3) -> vec3:
            record, surface = world.materials[0], Surface(normal=vec3(facing), is_front=True)
            direction, side = sample_scattering(world.has, record, surface, vec3(arriving), u.xy)
            return direction * ti.abs(side)

        @ti.func
        def pdf(direction: vec3) -> ti.f32:
            record, surface = world.materials[0], Surface(normal=vec3(facing), is_front=True)
            return pdf_scattering(world.has, record, surface, vec3(arriving), direction)

        return replace(check_directions(sample, pdf), what=f"{type(material).__name__} follows its pdf at {degrees}°")


@interruptions.remembered()
def check_sampler(sampler: str) -> Check:
    """Whether a sampler's numbers are uniform where a render counts on it. Gives the worst of several tests."""
    sampler, many = choice("sampler", sampler, SAMPLERS), np.arange(2**16)[:, None]
    tests: dict[str, dict[str, Any]] = {}
    for pair in ((0, 1), (0, 2), (2, 3), (2, 5)):
        tests[f"dimensions {pair} over pixels"] = {"pixel": many, "index": 5, "dimension": pair}  # or it is biased
        tests[f"dimensions {pair} within a pixel"] = {"index": many, "dimension": pair}  # or it never converges
    tests["neighbouring pixels"] = {"pixel": 2 * many + (0, 1)}
    tests["neighbouring seeds"] = {"pixel": many, "seed": (0, 1)}
    p_values = {}
    for name, address in tests.items():
        counts, _ = np.histogramdd(numbers_of(sampler, **address).reshape(-1, 4), CELLS, [(0, 1 - 2**-25)] * 4)
        p_values[name] = chi_squared(counts, np.full(counts.shape, len(many) / counts.size))[2]
        p_values[name] *= bool(counts.sum() == len(many))  # all lie in [0, 1)
    worst = min(p_values, key=p_values.__getitem__)
    return Check(f"{sampler} is uniform", min(len(tests) * p_values[worst], 1.0), f"the worst test: {worst}")


def uniform_numbers() -> arrays.Array:
    return np.random.default_rng(1).integers(0, 2**24, (SAMPLES, 3)) / 2**24


def on_device(function: Callable[..., Any], vectors: arrays.Array) -> arrays.Array:
    """A `@ti.func` of each row."""

    @ti.kernel  # anew each time, as the function may read values that have changed
    def apply(vectors: Array, results: Array):  # type: ignore[no-untyped-def]
        for row in range(vectors.shape[0]):
            result = function(vec3(vectors[row, 0], vectors[row, 1], vectors[row, 2])) + vec3(0)
            for axis in ti.static(range(3)):
                results[row, axis] = result[axis]

    results = np.empty(vectors.shape, np.float32)
    with backend.running():
        apply(vectors.astype(np.float32), results)
    return results.astype(float)


def numbers_of(
    sampler: str,
    seed: ArrayLike = 0,
    pixel: ArrayLike = 0,
    index: ArrayLike = 0,
    dimension: ArrayLike = 0,
    strata: int = 8,
) -> arrays.Array:
    """A sampler's pairs of numbers. Broadcasts over the four parts of an address."""
    addresses = np.stack(np.broadcast_arrays(seed, pixel, index, dimension), axis=-1).astype(np.int32)
    numbers = np.empty((addresses.size // 4, 2), np.float32)
    with backend.running():
        _draw(sampler_named(sampler), addresses.reshape(-1, 4), strata, stride_for(strata), numbers)
    return numbers.reshape(*addresses.shape[:-1], 2).astype(float)


@ti.kernel
def _draw(sampler: Template, addresses: Array, strata: ti.i32, stride: ti.i32, numbers: Array):  # type: ignore[no-untyped-def]
    for row in range(addresses.shape[0]):
        sample = Sample(pixel_key(ti.u32(addresses[row, 0]), addresses[row, 1]), addresses[row, 2], strata, stride)
        numbers[row, 0], numbers[row, 1] = sampler.draw(sample, addresses[row, 3])
