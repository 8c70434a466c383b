"""`tirt.converge`: a scene's error against samples and time, for several samplers and integrators."""

import itertools
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, Unpack

import numpy as np

from tirt.api import render
from tirt.base import files, interruptions, limits
from tirt.base.arrays import Array
from tirt.base.statistics import fitted_slope
from tirt.base.values import whole_number
from tirt.formats.scene_files import SceneSource, files_of, load_scene
from tirt.images import sheets
from tirt.images.relmse import DARK
from tirt.images.sizes import shrunk
from tirt.integrators.integrator import Integrator
from tirt.lab import crops
from tirt.rendering.methods import several, text_of
from tirt.rendering.options import ViewOptions, takes
from tirt.rendering.recent import needs_sums
from tirt.rendering.resolving import resolve_options
from tirt.rendering.result import Result
from tirt.runtime import backend as device
from tirt.runtime.devices import checked_backend, is_gpu
from tirt.sampling.sampler import Sampler

type Row = dict[str, Any]

SPP, CPU_SPP, CPU_PIXELS = 1024, 64, 128 * 128
REFERENCE_LENGTH = 16  # times the largest spp
MOST_RUNS = 1000


@dataclass(frozen=True)
class Convergence:
    rows: list[Row]
    """For each sampler, integrator and spp."""
    fits: list[Row]
    """For each sampler and integrator: the power of spp at which the error falls, and the last row's efficiency."""
    width: int
    height: int
    runs: int
    reference_spp: int
    backend: str
    crop: crops.Crop | None = None


@interruptions.remembered()
@takes(ViewOptions)
def converge(
    scene: SceneSource = 10,
    *,
    sampler: str | Sampler | Sequence[str | Sampler] = ("sobol", "stratified", "independent"),
    integrator: str | Integrator | Sequence[str | Integrator] = "mis",
    runs: int = 4,
    out: str | os.PathLike[str] | None = None,
    crop: str | Sequence[int] | None = None,
    progress: Callable[[float], object] | None = None,
    **given: Unpack[ViewOptions],
) -> Convergence:
    """Measures the error of each sampler with each integrator. The options are those of `tirt converge`."""
    loaded, backend, spp = load_scene(scene), checked_backend(given.get("backend")), given.pop("spp", None)
    pairs = itertools.product(several("sampler", sampler), several("integrator", integrator))
    methods = [{"sampler": one, "integrator": other} for one, other in pairs]
    for method in methods:
        needs_sums(loaded, resolve_options(loaded.render, integrator=method["integrator"]))
    runs = whole_number("runs", runs, 2, MOST_RUNS)
    spp = None if spp is None else whole_number("spp", spp, 4, limits.MAX_SPP // REFERENCE_LENGTH)
    full = resolve_options(loaded.render, **given)
    target = None if out is None else files.checked_target(out, sheets.EXTENSIONS, files_of(scene, loaded))
    window = crops.checked_crop(crop, full, has_sheet=target is not None)

    with device.running(backend):
        on_cpu = not is_gpu(str(device.name()))
    shrinks = on_cpu and given.get("width") is None and given.get("height") is None
    size = shrunk(full.width, full.height, CPU_PIXELS if shrinks else full.pixels)
    top = math.isqrt(spp or (CPU_SPP if on_cpu else SPP)) ** 2  # a square, so that every sampler can take it
    counts = sorted({top, *(4**power for power in range(16) if 4**power <= top / 2)})
    seeds = (number % (limits.MAX_SEED + 1) for number in itertools.count(full.seed))
    total, done = REFERENCE_LENGTH * top + len(methods) * runs * sum(counts), 0

    def rendered(count: int, depth: int, **method: Any) -> Result:
        nonlocal done
        tell = (lambda fraction: progress((done + fraction * count) / total)) if progress else None
        options: dict[str, Any] = {"width": size[0], "height": size[1], "spp": count, "max_depth": depth, **method}
        result = render(loaded, **options, seed=next(seeds), backend=backend, progress=tell)
        done += count
        return result

    # A smaller depth is the one bias on offer, so the reference keeps the scene's.
    deep = max(full.max_depth, loaded.render.max_depth)
    halves = [rendered(REFERENCE_LENGTH * top // 2, deep).mean.astype(float) for _ in range(2)]
    rows, fits = [], []
    for method in methods:
        names = {option: text_of(each) for option, each in method.items()}
        errors = [
            _errors((rendered(count, full.max_depth, **method) for _ in range(runs)), *halves) for count in counts
        ]
        rows += [names | {"spp": count} | figures for count, (figures, _) in zip(counts, errors, strict=True)]
        fits.append(
            names | _slopes(counts, np.array([by_run for _, by_run in errors])) | {"efficiency": rows[-1]["efficiency"]}
        )
    if target:
        window = window or crops.sharpest_edges(halves[0], full)
        crops.write_crops(loaded, replace(full, spp=min(top, crops.SPP)), deep, methods, window, target)
    return Convergence(rows, fits, *size, runs, REFERENCE_LENGTH * top, str(device.name()), window)


def _errors(results: Iterable[Result], one_half: Array, other_half: Array) -> tuple[Row, Array]:
    """The figures of some runs together, and each run's MSE and relMSE.

    The error against one half of the reference times that against the other leaves the reference's own noise out.
    """
    weight = 1 / (((one_half + other_half) / 2) ** 2 + DARK)
    total, products, by_run, seconds = np.zeros_like(weight), np.zeros_like(weight), [], []
    for result in results:
        product = (result.mean - one_half) * (result.mean - other_half)
        by_run.append((product.mean(), np.mean(product * weight)))
        seconds.append(result.seconds)
        total += result.mean
        products += product
    runs, (mse, rel_mse) = len(by_run), np.mean(by_run, axis=0).tolist()
    of_the_mean = (total / runs - one_half) * (total / runs - other_half)
    bias_squared = ((runs * of_the_mean - products / runs) / (runs - 1)).mean(axis=-1)
    figures = {
        "mse": mse,
        "variance": mse - float(bias_squared.mean()),
        "bias_squared": float(bias_squared.mean()),
        "bias_squared_stderr": float(bias_squared.std() / math.sqrt(bias_squared.size)),
        "rel_mse": rel_mse,
        "seconds": median(seconds),
        "efficiency": 1 / (rel_mse * median(seconds)) if rel_mse > 0 else math.nan,
    }
    return figures, np.array(by_run)


def _slopes(counts: list[int], errors: Array) -> Row:
    """`errors` is indexed by count, run, and MSE or relMSE."""
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = [2 * fitted_slope(counts, np.sqrt(errors[..., kind].clip(0)))[0] for kind in range(2)]
    return dict(zip(("mse_slope", "rel_mse_slope"), slopes, strict=True))
