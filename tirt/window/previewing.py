"""`tirt.preview`: checks everything on the host, and only then opens the window."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import msgspec

from tirt.base import files, interruptions, machine
from tirt.base.errors import OptionError
from tirt.description.scene import Scene
from tirt.formats.scene_files import SceneSource, load_scene, scene_name
from tirt.images import writing
from tirt.integrators.integrator import Integrator
from tirt.rendering.methods import several
from tirt.rendering.options import ViewOptions, takes
from tirt.rendering.resolving import resolve_options
from tirt.runtime.backend import running
from tirt.runtime.devices import checked_backend
from tirt.sampling.sampler import Sampler
from tirt.window.settings import Method, Settings
from tirt.window.watching import Watch


@interruptions.remembered()
@takes(ViewOptions)
def preview(
    scene: SceneSource = 10,
    *,
    sampler: str | Sampler | Sequence[str | Sampler] | None = None,
    nostrat: bool = False,
    integrator: str | Integrator | Sequence[str | Integrator] = "mis",
    target_error: float | None = None,
    out: str | os.PathLike[str] | None = None,
    **given: Unpack[ViewOptions],
) -> Scene:
    """Shows a scene in a window until that is closed. The options are those of `tirt preview`.

    Returns the scene as it was last shown, with the camera where you left it.
    """
    watch, loaded = Watch(scene), load_scene(scene)
    if sampler is None or nostrat:
        sampler = resolve_options(loaded.render, sampler=sampler, nostrat=nostrat).sampler
    # The window never replaces a file.
    path = files.checked_target(out, list(writing.PILLOW_FORMATS), ()) if out else Path(f"{scene_name(scene)}.png")
    settings = Settings(_methods(sampler, integrator), {**given, "target_error": target_error}, path)
    settings.options_for(loaded)
    backend = checked_backend(given.get("backend"))
    machine.check_display("use `tirt render` to write an image")

    from tirt.window.viewer import Viewer

    with contextlib.closing(Viewer(scene, loaded, settings, watch)) as viewer, running(backend):
        viewer.run()
    return msgspec.structs.replace(viewer.refiner.scene, camera=viewer.refiner.camera)


def _methods(sampler: Any, integrator: Any) -> tuple[Method, ...]:
    """One method; or, if either option names two, one for each side of a split view."""
    names = {"sampler": several("sampler", sampler), "integrator": several("integrator", integrator)}
    for option, given in names.items():
        if len(given) > 2:
            raise OptionError(option, f"takes one name, or two for a split view, not {len(given)}")
    sides = max(map(len, names.values()))
    return tuple(Method(*(given[side % len(given)] for given in names.values())) for side in range(sides))
