"""`tirt render`."""

import contextlib
import dataclasses
import itertools
import os
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import tirt
from tirt.cli import terminal
from tirt.host import machine


def render(
    scene: str = "10",
    *,
    out: str | None = None,
    spp: int | None = None,
    width: int | None = None,
    height: int | None = None,
    max_depth: int | None = None,
    sampler: str | None = None,
    nostrat: bool = False,
    integrator: str = "mis",
    seed: int = 0,
    gamma: str | float | None = None,
    backend: str = "auto",
    debug: bool = False,
    json: bool = False,
) -> None:
    """Renders a scene to an image file.

    Usage: tirt render [SCENE] [OPTIONS]

      SCENE, --scene S    a number or name from `tirt scenes`, or a .toml file (default: 10)
      --out FILE          .png, .jpg, .ppm or .npy (default: <scene name>.png)
      --spp N             samples per pixel (default: the scene's)
      --width N           in pixels; width or height alone keeps the scene's aspect
      --height N
      --max-depth N       most ray segments in a path; 1 shows only what emits
      --sampler NAME      sobol (default), stratified or independent
      --nostrat           the same as --sampler independent
      --integrator NAME   mis (default), naive, mixture or random-walk
      --seed N            another seed gives independent noise (default: 0)
      --gamma G           8-bit encoding: srgb or a number (default: srgb, and 2 for .ppm)
      --backend NAME      auto (default), cuda or cpu
      --debug             check bounds and assertions in the kernels; slow
      --json              print the closing line as JSON

    Ctrl-C saves the samples so far, and never over an existing file.
    """
    started = time.perf_counter()
    if backend.lower() != "cpu":
        machine.wake_cuda()
    from tirt.host import images, scene_files

    loaded = tirt.load_scene(scene)
    path = images.checked_output(out or f"{scene_files.scene_path(scene).stem}.png", gamma)
    interruption = None
    try:
        with _warnings_as_notes(), terminal.progress_bar() as progress:
            result = tirt.render(
                loaded,
                spp=spp,
                width=width,
                height=height,
                max_depth=max_depth,
                sampler=sampler,
                nostrat=nostrat,
                integrator=integrator,
                seed=seed,
                backend=backend,
                debug=debug,
                progress=progress,
            )
    except tirt.Interrupted as error:
        interruption, result, path = error, error.result, _unused_name(path)
    with terminal.ctrl_c_ignored():
        result.save(path, gamma)

    options, total = result.options, time.perf_counter() - started
    if json:
        outcome = {name: getattr(result, name) for name in ("spp", "backend", "seconds", "non_finite")}
        report = {"file": str(path), **dataclasses.asdict(options), **outcome}
        terminal.print_json(report | {"total_seconds": total, "interrupted": bool(interruption)})
    else:
        samples = f"{result.spp} of {options.spp}" if interruption else result.spp
        device = terminal.device_name(result.backend)
        times = f"rendered in {terminal.duration(result.seconds)}, {terminal.duration(total)} in all"
        terminal.say(f"{path}: {options.width} x {options.height}, {samples} spp on {device}, {times}")
    if interruption:
        raise interruption


def _unused_name(path: Path) -> Path:
    others = (path.with_stem(f"{path.stem}.partial-{number}") for number in itertools.count(1))
    return next(name for name in itertools.chain([path], others) if not os.path.lexists(name))


@contextlib.contextmanager
def _warnings_as_notes() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("always", tirt.RenderWarning)
        warnings.showwarning = lambda message, *_, **__: terminal.note(message)
        yield
