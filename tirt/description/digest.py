"""A scene's digest, by which stored renders know it. It depends on what the scene holds, not on its types' layout.

An object is hashed as a MessagePack map: its kind's name, its keys of format 1 in the order below, and then in
alphabetical order those other keys that do not have their default. So a new key changes no scene that leaves it alone.
"""

import functools
import hashlib
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from tirt.base import files, machine
from tirt.description.conversion import array_digest
from tirt.description.scene import Scene
from tirt.kinds.keys import Key, keys_of
from tirt.kinds.kind import Keys, is_built_in
from tirt.kinds.views import by_kind, values_of

# Never change these: released renders depend on them.
FORMAT_1_KEYS = {
    "Camera": "lookfrom lookat vfov vup defocus_angle focus_dist",
    "Quad": "corner u v material",
    "Box": "min max material rotate_y translate",
    "Sphere": "center radius material center2",
    "Lambertian": "albedo",
    "Metal": "albedo fuzz",
    "Dielectric": "ior",
    "Medium": "albedo density",
    "Light": "emit two_sided",
    "Checker": "scale even odd",
    "Noise": "scale",
    "Image": "path",
    "Scene": "camera background render materials quads boxes spheres",
}
NAMELESS = ("Camera", "Quad", "Box", "Sphere")


@machine.collector_paused()
def digest_of(scene: Scene) -> str:
    """The SHA-256 of a checked scene's data, with its images' bytes in place of their paths."""
    frame = scene.render.width, scene.render.height, scene.render.max_depth  # an edit there must not pass unnoticed
    materials = dict(zip(scene.materials, _canonical(list(scene.materials.values())), strict=True))
    shapes = [_canonical(each) for each in (scene.quads, scene.boxes, scene.spheres)]
    data = [*_canonical([scene.camera]), scene.background, frame, materials, shapes]
    later = {key.name: getattr(scene, key.name) for key in _order(Scene)[1] if getattr(scene, key.name) != key.default}
    data += [(name, _canonical(value) if isinstance(value, list) else value) for name, value in later.items()]
    return hashlib.sha256(msgspec.msgpack.encode(data)).hexdigest()


def _canonical(objects: Sequence[Any]) -> list[Any]:
    """Stand-ins that encode as the digest requires."""
    stand_ins: list[Any] = [None] * len(objects)
    kind: Any
    for kind, (rows, group) in by_kind(objects).items():
        first, later = _order(kind)
        columns = [_values(group, key, key in later) for key in (*first, *later)]
        made = list(map(_stand_in(kind), *columns)) if columns else [_stand_in(kind)()] * len(group)
        if first and first[0].role == "image":  # in format 1, an image is the bare hash of its file
            is_bare = (all(value is msgspec.UNSET for value in row[1:]) for row in zip(*columns, strict=True))
            made = [msgspec.Raw(each.path) if bare else each for each, bare in zip(made, is_bare, strict=True)]
        if len(group) == len(objects):
            return made
        for row, each in zip(rows.tolist(), made, strict=True):
            stand_ins[row] = each
    return stand_ins


@functools.cache
def _order(kind: type[Keys]) -> tuple[list[Key], list[Key]]:
    """A kind's keys of format 1, and its others."""
    keys = {key.name: key for key in keys_of(kind)}
    first = [keys.pop(name) for name in FORMAT_1_KEYS.get(kind.__name__, "").split() if is_built_in(kind)]
    return first, [keys[name] for name in sorted(keys)]


@functools.cache
def _stand_in(kind: Any) -> Any:
    tag = None if is_built_in(kind) and kind.__name__ in NAMELESS else kind.kind_name
    return msgspec.defstruct(kind.__name__, [key.name for keys in _order(kind) for key in keys], tag=tag, gc=False)


def _values(objects: Sequence[Keys], key: Key, omits_default: bool) -> list[Any]:
    values = values_of(objects, key.name)
    if key.role == "paint":
        values = [_canonical([paint])[0] if isinstance(paint, Keys) else paint for paint in values]
    elif key.role == "image":
        values = [path and _file_digest(path, *files.version(path)) for path in values]
    elif key.role == "array":
        return [array_digest(np.asarray(array), shortest=0) for array in values]
    return [msgspec.UNSET if value == key.default else value for value in values] if omits_default else values


@functools.lru_cache(64)
def _file_digest(path: str, *version: int) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
