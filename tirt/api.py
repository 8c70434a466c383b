"""`tirt.render`: checks everything on the host, and only then starts the device."""

import os
import warnings
from collections.abc import Callable

from tirt.host import images
from tirt.host.errors import OptionError
from tirt.host.options import RenderWarning, checked_backend, checked_switch, resolve_options
from tirt.host.result import Result
from tirt.host.scene_files import SceneSource, load_scene
from tirt.packing.scenes import pack


def render(
    scene: SceneSource = 10,
    *,
    width: int | None = None,
    height: int | None = None,
    spp: int | None = None,
    max_depth: int | None = None,
    sampler: str | None = None,
    nostrat: bool = False,
    integrator: str = "mis",
    seed: int = 0,
    backend: str | None = None,
    debug: bool = False,
    out: str | os.PathLike[str] | None = None,
    gamma: str | float | None = None,
    progress: Callable[[float], object] | None = None,
) -> Result:
    """Renders a scene, given as a number, a name, a .toml path or a `Scene`.

    The options are those of `tirt render`, except that nothing is written without `out`. `progress` is called
    many times a second with the fraction done. Without `backend`, a running Taichi is used as it is.

    Raises `InputError` before any work starts, and on Ctrl-C `Interrupted`, which holds the samples so far.
    """
    loaded = load_scene(scene)
    if out is not None:
        images.checked_output(out, gamma)
    elif gamma is not None:
        raise OptionError("gamma", "needs out, as a result is always linear; or pass it to result.save")
    backend, debug = checked_backend(backend), checked_switch("debug", debug)
    options = resolve_options(
        loaded.render,
        width=width,
        height=height,
        spp=spp,
        max_depth=max_depth,
        sampler=sampler,
        nostrat=nostrat,
        integrator=integrator,
        seed=seed,
    )
    packed = pack(loaded, options.width, options.height, options.integrator == "mixture")

    from tirt.transport import driver  # imports Taichi, which bad input should not wait for

    result = driver.run(packed, options, backend, debug, progress)
    if out is not None:
        result.save(out, gamma)
    if result.non_finite:
        message = f"{result.non_finite:,} samples were not finite and are left out of the image"
        warnings.warn(message, RenderWarning, stacklevel=2)
    return result
