"""Writes a scene out as a file to edit."""

import filecmp
import functools
import itertools
import os
import shutil
from pathlib import Path
from typing import Any

import msgspec

from tirt.base import files
from tirt.base.errors import InputError
from tirt.description.scene import SHAPE_LISTS, Scene, image_keys, images_of
from tirt.formats.scene_files import load_scene, read_text, scene_path
from tirt.kinds.kind import Keys, Kind


def scene_text(source: str) -> str:
    """A scene file that works in any folder of this computer."""
    return _text(source, load_scene(source))


def write_scene(source: str, out: str) -> list[Path]:
    """Writes the file, with copies of its images beside it. Replaces nothing, and returns what it wrote."""
    scene, path = load_scene(source), Path(os.path.expanduser(out))
    if path.suffix.lower() != ".toml":
        raise InputError(out, "the name of a scene file ends in .toml")
    if os.path.exists(path):
        raise InputError(out, "exists already, and may hold your edits; remove it or choose another name")
    files.checked_target(path, [".toml"], ())
    copies = []
    for owner, key in image_keys(scene):
        copy = _place_for(image := Path(getattr(owner, key)), path.parent)
        if not copy.exists():
            with image.open("rb") as original:
                copies.append(files.write(copy, functools.partial(shutil.copyfileobj, original)))
        setattr(owner, key, copy.name)
    return [files.write(path, lambda file: file.write(_text(source, scene).encode())), *copies]


def _place_for(image: Path, folder: Path) -> Path:
    """A name in that folder that is free, or holds this image already."""
    others = (f"{image.stem}-{number}{image.suffix}" for number in itertools.count(2))
    places = (folder / name for name in itertools.chain([image.name], others))
    return next(
        place
        for place in places
        if not os.path.lexists(place) or (place.is_file() and filecmp.cmp(image, place, False))
    )


def _text(source: str, scene: Scene) -> str:
    """The scene's own file, comments and all, if that will do."""
    if (path := scene_path(source)).suffix != ".py" and not images_of(scene):
        return read_text(path)
    return toml_of(scene)


def toml_of(scene: Scene) -> str:
    import tomlkit

    data = _as_data(scene)
    for name, material in data["materials"].items():
        data["materials"][name] = tomlkit.inline_table()
        data["materials"][name].update(material)
    for key, usual in (SHAPE_LISTS | {"lights": None}).items():
        for entry in data[key]:
            if usual and entry["type"] == usual.kind_name:
                del entry["type"]
    return tomlkit.dumps({key: value for key, value in data.items() if value != []})


def _as_data(value: Any) -> Any:
    """The dicts and lists that a file holds."""
    if isinstance(value, Keys):
        value = ({"type": value.kind_name} if isinstance(value, Kind) else {}) | msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {key: _as_data(each) for key, each in value.items() if each is not None}
    return list(map(_as_data, value)) if isinstance(value, list) else getattr(value, "tolist", lambda: value)()
