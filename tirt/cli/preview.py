"""`tirt preview`."""

from typing import Any

import tirt
from tirt.base import machine
from tirt.rendering.options import ViewOptions, takes


@takes(ViewOptions, "sampler", "nostrat", "integrator", "target_error", "out")
def preview(scene: str = "10", **given: Any) -> None:
    """Shows a scene in a window, refining as you move about it and edit its file.

    Usage: tirt preview [SCENE] [OPTIONS]

      SCENE, --scene S    a number or name from `tirt scenes`, or a .toml file, reloaded when saved (default: 10)
      --sampler A,B       one of sobol, stratified and independent; two open a split view
      --integrator A,B    one of mis, naive, mixture and random-walk; two open a split view
      --spp N             rest after this many samples a pixel
      --target-error E    or at this relative error (default: 0.004, or else 65,536 spp)
      --out FILE          the .png or .jpg that W writes, numbered if it exists (default: <scene name>.png)
      {options}

    The window lists its keys.
    """
    machine.wake_cuda(given.setdefault("backend", "auto"))
    tirt.preview(scene, **given)
