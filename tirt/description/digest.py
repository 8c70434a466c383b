"""Tells whether two renders show the same scene."""

import functools
import hashlib
from dataclasses import dataclass, field

import msgspec

from tirt.base import files
from tirt.description.scene import Image, Scene, images_of


@dataclass(frozen=True)
class Identity:
    name: str = field(compare=False)
    digest: str


def identify(scene: Scene, name: str) -> Identity:
    """By a checked scene's data, and its images' bytes wherever they lie. Stored renders depend on this digest."""
    frame = scene.render.width, scene.render.height, scene.render.max_depth  # an edit there must not pass unnoticed
    shapes = scene.quads, scene.boxes, scene.spheres
    data = msgspec.msgpack.encode([scene.camera, scene.background, frame, scene.materials, shapes])
    for path in {image.path for image in images_of(scene)}:
        data = data.replace(msgspec.msgpack.encode(Image(path)), _file_digest(path, *files.version(path)))
    return Identity(name, hashlib.sha256(data).hexdigest())


@functools.lru_cache(64)
def _file_digest(path: str, *version: int) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
