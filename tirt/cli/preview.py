"""`tirt preview`."""

import tirt
from tirt.base import machine


def preview(
    scene: str = "10",
    *,
    width: int | None = None,
    height: int | None = None,
    spp: int | None = None,
    target_error: float | None = None,
    max_depth: int | None = None,
    sampler: str | None = None,
    nostrat: bool = False,
    integrator: str = "mis",
    seed: int | None = None,
    backend: str = "auto",
    out: str | None = None,
) -> None:
    """Shows a scene in a window, refining as you move about it and edit its file.

    Usage: tirt preview [SCENE] [OPTIONS]

      SCENE, --scene S    a number or name from `tirt scenes`, or a .toml file, reloaded when saved (default: 10)
      --sampler A,B       one of sobol, stratified and independent; two open a split view
      --nostrat           the same as --sampler independent
      --integrator A,B    one of mis, naive, mixture and random-walk; two open a split view
      --spp N             rest after this many samples a pixel
      --target-error E    or at this relative error (default: 0.004, or else 65,536 spp)
      --out FILE          the .png or .jpg that W writes, numbered if it exists (default: <scene name>.png)

    --width, --height, --max-depth, --seed and --backend are as for `tirt render`. The window lists its keys.
    """
    machine.wake_cuda(backend)
    tirt.preview(
        scene,
        width=width,
        height=height,
        spp=spp,
        target_error=target_error,
        max_depth=max_depth,
        sampler=sampler,
        nostrat=nostrat,
        integrator=integrator,
        seed=seed,
        backend=backend,
        out=out,
    )
