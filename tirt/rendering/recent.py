"""Keeps the last scene, checked and packed, for the many renders that differ only in seed, samples or method."""

import contextlib
import hashlib
from collections.abc import Callable
from typing import Any

from tirt.base.errors import OptionError
from tirt.description.conversion import as_bytes
from tirt.description.digest import digest_of
from tirt.description.scene import Scene, images_of, kinds_in
from tirt.formats.scene_files import SceneSource, load_scene, scene_in, scene_name, scene_path, text_of_scene
from tirt.kinds.fingerprint import fingerprint
from tirt.kinds.keys import keys_of
from tirt.kinds.kind import Kind, provides
from tirt.rendering.methods import integrator_of
from tirt.rendering.options import Options
from tirt.rendering.records import Identity
from tirt.world.packing import Packed, pack

_last: dict[str, tuple[object, Any]] = {}


def checked_scene(source: SceneSource) -> tuple[Scene, Identity]:
    """The scene, which must not be changed, and its identity. A file is read each time, and parsed if it differs."""
    text = None if isinstance(source, Scene) else text_of_scene(source)

    def check() -> tuple[Scene, Identity, tuple[type[Kind], ...]]:
        scene = load_scene(source) if text is None else scene_in(text, scene_path(source))  # type: ignore[arg-type]
        kinds = kinds_in(scene)
        return scene, Identity(scene_name(source), digest_of(scene), fingerprint(kinds).digest), kinds

    def still_holds(checked: tuple[Scene, Identity, tuple[type[Kind], ...]]) -> bool:
        """A user's code or an image's file may have changed, and a relative path may now lead elsewhere."""
        scene, identity, kinds = checked
        if not identity.code and not any(keys_of(kind, "image") for kind in kinds):
            return True
        with contextlib.suppress(OSError):
            is_same = isinstance(source, Scene) and images_of(source) == images_of(scene)
            return is_same and (digest_of(scene), fingerprint(kinds).digest) == (identity.digest, identity.code)
        return False

    if isinstance(source, Scene):
        key: object = (content := as_bytes(source)) and hashlib.sha256(content).digest()
    else:
        key = scene_path(source), text
    return (_kept("checked", key, check, still_holds) if key else check())[:2]


def packed_scene(scene: Scene, identity: Identity, options: Options) -> Packed:
    layout = options.width, options.height, needs_sums(scene, options)
    kinds = kinds_in(scene) if identity.code else ()
    return _kept("packed", (identity, kinds, fingerprint(kinds), layout), lambda: pack(scene, *layout))


def needs_sums(scene: Scene, options: Options) -> bool:
    """Whether the integrator sums over lights. One that could not find a light of the scene is refused."""
    if (number := unreachable_light(scene, integrator := integrator_of(options))) is not None:
        light = f"lights[{number}], a {scene.lights[number].kind_name}"
        cause = f"no ray can hit {light}, and {options.integrator} aims no shadow rays at lights"
        raise OptionError("integrator", f"{cause}; use mis")
    return bool(integrator.sums_over_lights)


def unreachable_light(scene: Scene, integrator: Any) -> int | None:
    """The place of a light that the integrator would never find, if there is one."""
    lights = enumerate([] if integrator.samples_lights else scene.lights)
    return next((number for number, light in lights if not provides(type(light), "radiance_from")), None)


def _kept[Made](step: str, key: object, make: Callable[[], Made], still_holds: Callable[[Made], bool] = bool) -> Made:
    made: Any
    old_key, made = _last.pop(step, (None, None))
    if old_key != key or not still_holds(made):
        del made  # a large scene may not fit twice
        made = make()
    _last[step] = key, made
    kept: Made = made
    return kept
