"""`tirt trace`."""

import dataclasses
from typing import Any

import tirt
from tirt.base import machine
from tirt.base.errors import InputError
from tirt.cli import terminal
from tirt.rendering.options import TraceOptions, takes


@takes(TraceOptions)
def trace(
    scene: str | None = None,
    x: int | None = None,
    y: int | None = None,
    *,
    sample: int | str = 0,
    json: bool = False,
    **given: Any,
) -> None:
    """Prints every bounce of one pixel's sample.

    Usage: tirt trace SCENE X Y [OPTIONS]

      SCENE               a number or name from `tirt scenes`, or a .toml file
      X Y                 the pixel, counted from 0 at the top left
      --sample N          which of its samples, from 0 (default); or `brightest`, to catch a firefly
      {options}
      --json              print the trace as JSON

    Give the options of the render whose sample you want.
    """
    if scene is None or x is None or y is None:
        raise InputError("trace", "needs a scene and a pixel, as in: tirt trace cornell 300 200")
    machine.wake_cuda(given.setdefault("backend", "auto"))
    found = tirt.trace(scene, x, y, sample=sample, **given)
    if json:
        terminal.print_json(dataclasses.asdict(found))
    else:
        print(found)
