"""Keeps the last scene, checked and packed, for the many renders that differ only in seed, samples or method."""

import contextlib
import hashlib
from collections.abc import Callable
from typing import Any

from tirt.base.errors import OptionError
from tirt.description.conversion import as_bytes
from tirt.description.digest import digests_of
from tirt.description.scene import Scene, images_of, kinds_in
from tirt.formats.scene_files import SceneSource, load_scene, scene_name
from tirt.kinds.fingerprint import fingerprint
from tirt.kinds.kind import provides
from tirt.rendering.methods import integrator_of
from tirt.rendering.options import Options
from tirt.rendering.records import Identity
from tirt.world.packing import Packed, pack

_last: dict[str, tuple[object, Any]] = {}


def checked_scene(source: SceneSource) -> tuple[Scene, Identity]:
    """The scene, which must not be changed, and its identity. A file is read each time."""

    def check() -> tuple[Scene, Identity, bool]:
        scene = load_scene(source)
        identity = Identity(scene_name(source), *digests_of(scene))
        return scene, identity, isinstance(source, Scene) and bool(identity.code or images_of(scene))

    if not isinstance(source, Scene) or (content := as_bytes(source)) is None:
        return check()[:2]

    def still_holds(checked: tuple[Scene, Identity, bool]) -> bool:
        """A user's code or an image's file may have changed, and a relative path may now lead elsewhere."""
        scene, identity, may_change = checked
        with contextlib.suppress(OSError):
            return not may_change or (
                images_of(source) == images_of(scene) and digests_of(scene) == (identity.digest, identity.code)
            )
        return False

    return _kept("checked", hashlib.sha256(content).digest(), check, still_holds)[:2]


def packed_scene(scene: Scene, identity: Identity, options: Options) -> Packed:
    layout = options.width, options.height, needs_sums(scene, options)
    kinds = kinds_in(scene) if identity.code else ()
    return _kept("packed", (identity, kinds, fingerprint(kinds), layout), lambda: pack(scene, *layout))


def needs_sums(scene: Scene, options: Options) -> bool:
    """Whether the integrator sums over lights. One that could not find a light of the scene is refused."""
    integrator = integrator_of(options)
    for number, light in enumerate([] if integrator.samples_lights else scene.lights):
        if not provides(type(light), "radiance_from"):
            cause = (
                f"no ray can hit lights[{number}], a {light.kind_name}, and {options.integrator} aims no shadow rays"
            )
            raise OptionError("integrator", f"{cause} at lights; use mis")
    return bool(integrator.sums_over_lights)


def _kept[Made](step: str, key: object, make: Callable[[], Made], still_holds: Callable[[Made], bool] = bool) -> Made:
    made: Any
    old_key, made = _last.pop(step, (None, None))
    if old_key != key or not still_holds(made):
        del made  # a large scene may not fit twice
        made = make()
    _last[step] = key, made
    kept: Made = made
    return kept
