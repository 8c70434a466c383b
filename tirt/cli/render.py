"""`tirt render`."""

import dataclasses
import math
from pathlib import Path
from time import perf_counter
from typing import Any

import tirt
from tirt.base import machine
from tirt.cli import terminal
from tirt.rendering.options import RenderOptions, takes


@takes(RenderOptions)
def render(scene: str = "10", *, json: bool = False, **given: Any) -> None:
    """Renders a scene to an image file.

    Usage: tirt render [SCENE] [OPTIONS]

      SCENE, --scene S    a number or name from `tirt scenes`, or a .toml file (default: 10)
      --out FILE          .png, .jpg, .ppm, .exr or .npy (default: <scene name>.png)
      {options}
      --json              print the closing line as JSON

    Ctrl-C saves the samples so far, and never over another image. A render to .exr saves them as it goes.
    """
    started = perf_counter()
    machine.wake_cuda(given.setdefault("backend", "auto"))
    out, resume = given.get("out"), given.get("resume")
    from tirt.base import files
    from tirt.formats import scene_files
    from tirt.images import writing

    def render_to(path: str) -> "tirt.Result":
        with terminal.progress_bar() as progress:
            given["out"] = path
            return tirt.render(scene, **given, progress=progress)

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
