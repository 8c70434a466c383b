"""Keeps the last scene, checked and packed, for the many renders that differ only in seed, samples or method."""

import contextlib
import hashlib
from collections.abc import Callable
from typing import Any

from tirt.description.conversion import as_bytes
from tirt.description.digest import Identity, identify
from tirt.description.scene import Scene, images_of
from tirt.formats.scene_files import SceneSource, load_scene, scene_name
from tirt.packing.scenes import pack
from tirt.packing.tables import Packed
from tirt.rendering.options import Options

_last: dict[str, tuple[object, Any]] = {}


def checked_scene(source: SceneSource) -> tuple[Scene, Identity]:
    """Not to be changed. A file is read each time."""

    def check() -> tuple[Scene, Identity]:
        scene = load_scene(source)
        return scene, identify(scene, scene_name(source))

    if not isinstance(source, Scene) or (content := as_bytes(source)) is None:
        return check()

    def still_holds(checked: tuple[Scene, Identity]) -> bool:
        """An image's file may have changed, and a path that checking had to resolve may now lead elsewhere."""
        scene, identity = checked
        if not images_of(scene):
            return True
        with contextlib.suppress(OSError):
            return as_bytes(source.materials) == as_bytes(scene.materials) and identify(scene, "") == identity
        return False

    return _kept("checked", hashlib.sha256(content).digest(), check, still_holds)


def packed_scene(scene: Scene, identity: Identity, options: Options) -> Packed:
    layout = options.width, options.height, options.sums_over_lamps
    return _kept("packed", (identity, layout), lambda: pack(scene, *layout))


def _kept[Made](step: str, key: object, make: Callable[[], Made], still_holds: Callable[[Made], bool] = bool) -> Made:
    made: Any
    old_key, made = _last.pop(step, (None, None))
    if old_key != key or not still_holds(made):
        del made  # a large scene may not fit twice
        made = make()
    _last[step] = key, made
    kept: Made = made
    return kept
