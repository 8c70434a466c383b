"""`tirt trace`."""

import dataclasses

import tirt
from tirt.base import machine
from tirt.base.errors import InputError
from tirt.cli import terminal


def trace(
    scene: str | None = None,
    x: int | None = None,
    y: int | None = None,
    *,
    sample: int | str = 0,
    spp: int | None = None,
    width: int | None = None,
    height: int | None = None,
    max_depth: int | None = None,
    sampler: str | None = None,
    nostrat: bool = False,
    integrator: str | None = None,
    seed: int | None = None,
    backend: str = "auto",
    debug: bool = False,
    json: bool = False,
) -> None:
    """Prints every bounce of one pixel's sample.

    Usage: tirt trace SCENE X Y [OPTIONS]

      SCENE        a number or name from `tirt scenes`, or a .toml file
      X Y          the pixel, counted from 0 at the top left
      --sample N   which of its samples, from 0 (default); or `brightest`, to catch a firefly
      --json       print the trace as JSON

    Give the options of the render whose sample you want: --spp, --width, --height, --max-depth, --sampler, --nostrat,
    --integrator, --seed, --backend and --debug. `tirt render --help` explains them.
    """
    if scene is None or x is None or y is None:
        raise InputError("trace", "needs a scene and a pixel, as in: tirt trace cornell 300 200")
    machine.wake_cuda(backend)
    found = tirt.trace(
        scene,
        x,
        y,
        sample=sample,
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
    )
    if json:
        terminal.print_json(dataclasses.asdict(found))
    else:
        print(found)
