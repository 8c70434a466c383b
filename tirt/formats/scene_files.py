"""Finds and reads scenes: built in, by number or name, or the user's, by path."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from tirt import scenes
from tirt.base import files, limits, machine
from tirt.base.errors import BACKSLASH_HINT, InputError, did_you_mean, quoted, unknown
from tirt.description.scene import Scene, images_of
from tirt.description.validation import checked, scene_from

type SceneSource = int | str | os.PathLike[str] | Scene


@machine.collector_paused()
def load_scene(scene: SceneSource) -> Scene:
    """A checked scene, yours to change, from a number, a name, a .toml path or another `Scene`."""
    if isinstance(scene, Scene):
        return checked(scene)
    path, text = scene_path(scene), text_of_scene(scene)
    return checked(scenes.build(path.stem)) if text is None else scene_in(text, path)


def text_of_scene(scene: int | str | os.PathLike[str]) -> str | None:
    """What its file holds. None for a built-in scene that is made in Python."""
    return None if is_built_in_python(path := scene_path(scene)) else read_text(path)


@machine.collector_paused()
def scene_in(text: str, path: Path) -> Scene:
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"not valid TOML: {error}{_text_at(text, str(error))}") from None
    try:
        return scene_from(data, path.parent)
    except InputError as error:
        raise InputError(f"{path}{_line_of_entry(text, error.place)}: {error.place}", error.cause) from None


def files_of(source: SceneSource, scene: Scene | None = None) -> Iterator[Path]:
    """The files that a render of a scene reads. `scene` is the source, if that is loaded already."""
    if not isinstance(source, Scene):
        yield scene_path(source)
    yield from (Path(image) for image in images_of(scene or load_scene(source)))


def is_built_in_python(path: Path) -> bool:
    return path.parent == scenes.FOLDER and path.stem in scenes.IN_PYTHON


def scene_name(scene: SceneSource) -> str:
    return "made in Python" if isinstance(scene, Scene) else scene_path(scene).stem


def scene_path(scene: int | str | os.PathLike[str]) -> Path:
    """The file that holds a scene, or for one built in Python a stand-in. Its stem is the scene's name."""
    text = os.fspath(scene) if isinstance(scene, os.PathLike) else str(scene)
    if isinstance(scene, os.PathLike) or text.lower().endswith(".toml"):
        return Path(os.path.expanduser(text))
    for number, name in scenes.BUILT_IN.items():
        if text.lower().replace("_", "-") in (str(number), name):
            return scenes.FOLDER / f"{name}.{'py' if name in scenes.IN_PYTHON else 'toml'}"
    if text.lstrip("-").isdecimal():
        raise InputError("scene", f"unknown scene {text[:20]}; choose from {', '.join(map(str, scenes.BUILT_IN))}")
    if os.path.isfile(text):
        raise InputError(text, "the name of a scene file ends in .toml")
    raise InputError("scene", unknown("scene", text, [*scenes.BUILT_IN.values(), *_scene_files_in(Path())]))


def read_text(path: Path) -> str:
    with files.reading(path, lambda: did_you_mean(path.name, _scene_files_in(path.parent))) as file:
        content = file.read(limits.MAX_SCENE_FILE_BYTES + 1)
    if len(content) > limits.MAX_SCENE_FILE_BYTES:
        raise InputError(path, f"the file is past the limit of {limits.MAX_SCENE_FILE_BYTES // 2**20} MiB")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}", "not UTF-8 text, which TOML requires; save the file as UTF-8") from None


def _text_at(text: str, error: str) -> str:
    """A clause that shows where TOML's error points. Text from a web page may hold a space or a quote that is none."""
    if not (place := re.search(r"line (\d+), column (\d+)", error)):
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    if re.search(r'"[^"]*\\', line[: column + 1]):
        return f"; {BACKSLASH_HINT}"
    rest = line[column:].rstrip("\r")
    name = "" if rest[:1].isascii() else f", which starts with a {unicodedata.name(rest[0], 'character').lower()}"
    return f", at {quoted(rest)}{name}" if rest else ""


def _scene_files_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*.[tT][oO][mM][lL]"))


def _line_of_entry(text: str, place: str) -> str:
    """`:line` for a place such as `quads[7]`, which nobody should have to count to."""
    if entry := re.match(r"(\w+)\[(\d+)\]", place):
        headers = list(re.finditer(rf"^[ \t]*\[\[[ \t]*{entry[1]}[ \t]*\]\]", text, re.MULTILINE | re.IGNORECASE))
        if int(entry[2]) < len(headers):
            return ":" + str(text.count("\n", 0, headers[int(entry[2])].start()) + 1)
    return ""
