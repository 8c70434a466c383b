"""`tirt.preview`: checks everything on the host, and only then opens the window."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from tirt.base import files, interruptions, machine
from tirt.base.errors import OptionError
from tirt.description.scene import Scene
from tirt.formats.scene_files import SceneSource, load_scene, scene_name
from tirt.images import writing
from tirt.rendering.options import INTEGRATORS, SAMPLERS, choices, resolve_options
from tirt.runtime.devices import checked_backend
from tirt.window.settings import Method, Settings
from tirt.window.watching import Watch


@interruptions.remembered()
def preview(
    scene: SceneSource = 10,
    *,
    width: int | None = None,
    height: int | None = None,
    spp: int | None = None,
    target_error: float | None = None,
    max_depth: int | None = None,
    sampler: str | Sequence[str] | None = None,
    nostrat: bool = False,
    integrator: str | Sequence[str] = "mis",
    seed: int | None = None,
    backend: str | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Scene:
    """Shows a scene in a window until that is closed. The options are those of `tirt preview`.

    Returns the scene as it was last shown, with the camera where you left it.
    """
    watch, loaded = Watch(scene), load_scene(scene)
    given = {"width": width, "height": height, "spp": spp, "target_error": target_error}
    given |= {"max_depth": max_depth, "seed": seed}
    if sampler is None or nostrat:
        sampler = resolve_options(
            loaded.render, sampler=None if sampler is None else str(sampler), nostrat=nostrat
        ).sampler
    # The window never replaces a file.
    path = files.checked_target(out, list(writing.PILLOW_FORMATS), ()) if out else Path(f"{scene_name(scene)}.png")
    settings = Settings(_methods(sampler, integrator), given, path)
    settings.options_for(loaded)
    backend = checked_backend(backend)
    machine.check_display("use `tirt render` to write an image")

    from tirt.runtime.backend import running
    from tirt.window.viewer import Viewer

    with contextlib.closing(Viewer(scene, loaded, settings, watch)) as viewer, running(backend):
        viewer.run()
    return msgspec.structs.replace(viewer.refiner.scene, camera=viewer.refiner.camera)


def _methods(sampler: str | Sequence[str], integrator: str | Sequence[str]) -> tuple[Method, ...]:
    """One, or with two names in either option or both, one for each side."""
    names = {
        "sampler": choices("sampler", sampler, SAMPLERS),
        "integrator": choices("integrator", integrator, INTEGRATORS),
    }
    for option, given in names.items():
        if len(given) > 2:
            raise OptionError(option, f"takes one name, or two for a split view, not {len(given)}")
    sides = max(map(len, names.values()))
    return tuple(Method(*(given[side % len(given)] for given in names.values())) for side in range(sides))
