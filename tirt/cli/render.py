"""`tirt render`."""

import dataclasses
import math
from pathlib import Path
from time import perf_counter

import tirt
from tirt.base import machine
from tirt.cli import terminal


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
    integrator: str | None = None,
    seed: int | None = None,
    time: float | None = None,
    target_error: float | None = None,
    resume: bool = False,
    gamma: str | float | None = None,
    backend: str = "auto",
    debug: bool = False,
    json: bool = False,
) -> None:
    """Renders a scene to an image file.

    Usage: tirt render [SCENE] [OPTIONS]

      SCENE, --scene S    a number or name from `tirt scenes`, or a .toml file (default: 10)
      --out FILE          .png, .jpg, .ppm, .exr or .npy (default: <scene name>.png)
      --spp N             samples per pixel (default: the scene's)
      --width N           in pixels; width or height alone keeps the scene's aspect
      --height N
      --max-depth N       most ray segments in a path; 1 shows only what emits
      --sampler NAME      sobol (default), stratified or independent
      --nostrat           the same as --sampler independent
      --integrator NAME   mis (default), naive, mixture or random-walk
      --seed N            another seed gives independent noise (default: 0)
      --time SECONDS      stop after this long, not counting start-up
      --target-error E    stop at this relative error, such as 0.01
      --resume            continue the .exr file named by --out, or add samples to it
      --gamma G           8-bit encoding: srgb or a number (default: srgb, and 2 for .ppm)
      --backend NAME      auto (default), cuda, cpu, vulkan or metal
      --debug             check bounds and assertions in the kernels; slow
      --json              print the closing line as JSON

    Ctrl-C saves the samples so far, and never over another image. A render to .exr saves them as it goes.
    """
    started = perf_counter()
    machine.wake_cuda(backend)
    from tirt.base import files
    from tirt.formats import scene_files
    from tirt.images import writing

    def render_to(path: str) -> "tirt.Result":
        with terminal.progress_bar() as progress:
            return tirt.render(
                scene,
                spp=spp,
                width=width,
                height=height,
                max_depth=max_depth,
                sampler=sampler,
                nostrat=nostrat,
                integrator=integrator,
                seed=seed,
                time=time,
                target_error=target_error,
                backend=backend,
                debug=debug,
                out=path,
                gamma=gamma,
                resume=resume,
                progress=progress,
            )

    name, extension, interruption = scene_files.scene_name(scene), "exr" if resume else "png", None
    try:
        try:
            result = render_to(out or f"{name}.{extension}")
        except files.TargetIsInput:  # as when planet.toml has the texture planet.png
            if out:
                raise
            result = render_to(f"{name}.render.{extension}")
    except tirt.Interrupted as error:
        interruption, result = error, error.result

    path = str(result.path)
    options, facts, total = result.options, summary(path, result), perf_counter() - started
    if json:
        terminal.print_json(facts | {"total_seconds": total, "interrupted": bool(interruption)})
    else:
        has_goal = interruption and options.time is None and not options.target_error
        samples = f"{result.spp} of {options.spp}" if has_goal else result.spp
        device = terminal.device_name(result.backend)
        spent = f"{terminal.duration(total)} {'for this run' if resume else 'in all'}"
        times = f"rendered in {terminal.duration(result.seconds)}, {spent}"
        terminal.say(f"{path}: {options.size}, {samples} spp on {device}, {error_in_words(result)}, {times}")
    if interruption:
        if writing.is_exr(Path(path)):
            terminal.note("the same command with --resume goes on from here")
        raise interruption


def summary(path: str, result: "tirt.Result") -> dict[str, object]:
    names = ("spp", "relative_error", "error_bound", "backend", "seconds", "non_finite")
    outcome = {name: getattr(result, name) for name in names}
    return {"file": path, **dataclasses.asdict(result.options), **outcome}


def error_in_words(result: "tirt.Result") -> str:
    error, light = result.relative_error, result.rare_light
    if math.isnan(error):
        return "relative error unknown (too few samples)"
    if result.error_bound > 2 * error and light.is_glaring(result.mean):
        return f"relative error {error:.2g}, or up to {result.error_bound:.2g} with rare light from {light.source}"
    return f"relative error {error:.2g}"
