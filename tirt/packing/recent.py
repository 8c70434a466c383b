"""Keeps the last scene, checked and packed, for the many renders that differ only in seed, samples or method."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

from tirt.description.identity import Identity, identify
from tirt.description.scene import Scene, images_of
from tirt.description.scene_files import SceneSource, load_scene, scene_name
from tirt.description.scene_tables import as_bytes
from tirt.packing.scenes import pack
from tirt.packing.tables import Packed
from tirt.renders.options import Options

Made = TypeVar("Made")
_last: dict[str, tuple[object, Any]] = {}


def checked_scene(source: SceneSource) -> tuple[Scene, Identity]:
    """Not to be changed. A file is read each time, and so is a scene with images, whose files may have changed."""

    def check() -> tuple[Scene, Identity]:
        scene = load_scene(source)
        return scene, identify(scene, scene_name(source))

    if not isinstance(source, Scene) or (content := as_bytes(source)) is None:
        return check()
    return _kept("checked", hashlib.sha256(content).digest(), check, lambda made: not images_of(made[0]))


def packed_scene(scene: Scene, identity: Identity, options: Options) -> Packed:
    layout = options.width, options.height, options.sums_over_lamps
    return _kept("packed", (identity, layout), lambda: pack(scene, *layout))


def _kept(step: str, key: object, make: Callable[[], Made], may_keep: Callable[[Made], bool] = bool) -> Made:
    made: Any
    old_key, made = _last.pop(step, (None, None))
    if old_key == key:
        _last[step] = key, made
        return made
    del made  # a large scene may not fit twice
    if may_keep(new := make()):
        _last[step] = key, new
    return new
