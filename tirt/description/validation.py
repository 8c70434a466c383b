"""Checks that a scene, from a file or from Python, makes sense, and names the place of what does not."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tirt.base import limits
from tirt.base.arrays import PARALLEL, cross, length
from tirt.base.errors import InputError, folded, quoted, unknown
from tirt.description.conversion import in_plain_words, known_keys, many, table
from tirt.description.scene import SHAPE_LISTS, Camera, RenderDefaults, Scene
from tirt.images import texels
from tirt.kinds.keys import keys_of
from tirt.kinds.kind import Kind, provides
from tirt.kinds.views import by_kind, stack, values_of
from tirt.lights.light_source import LightSource
from tirt.materials.material import Material
from tirt.media.volume import Volume
from tirt.shapes.shape import Shape
from tirt.textures.texture import Texture, textures_in

type PlaceOf = Callable[[int], str]  # where an object stands in the scene, as in a message


def checked(scene: Scene) -> Scene:
    """A checked copy of a scene that was built or changed in Python."""
    return scene_from(msgspec.structs.asdict(scene), Path())


def scene_from(data: dict[str, Any], folder: Path) -> Scene:
    """The scene that the data describes. Its images are looked for from `folder`."""
    scene = _converted(known_keys(data, Scene.__struct_fields__, ""))
    if cause := limits.image_too_large(scene.render.width, scene.render.height):
        raise InputError("render", cause)
    if scene.background != "sky":
        _check_colour(scene.background, limits.MAX_RADIANCE, "background")
    _check_camera(scene.camera)
    _resolve_material_names(scene)
    images: dict[str, int] = {}
    for key in (*SHAPE_LISTS, "materials", "lights"):
        objects = list(scene.materials.values()) if key == "materials" else getattr(scene, key)
        _check_objects(objects, _places(key, scene.materials), limits.MAX_RADIANCE, folder, images)
    _check_count("the pixels of all images", sum(images.values()), limits.MAX_TEXELS)
    _check_uses(scene)
    return scene


def _places(key: str, materials: dict[str, Any]) -> PlaceOf:
    names = list(materials) if key == "materials" else []
    return lambda row: f"materials.{names[row]}" if names else f"{key}[{row}]"


def _converted(data: dict[str, Any]) -> Scene:
    lists = {key: data.pop(key, []) for key in (*SHAPE_LISTS, "lights")}
    for key, entries in lists.items():
        if not isinstance(entries, list | tuple):
            raise InputError(key, f"must be a list; in a file, start each entry with [[{key}]]")
    if not isinstance(materials := data.pop("materials", {}), dict):
        raise InputError("materials", "must be a table of name = { type = ... }")
    _check_count("shapes", sum(len(lists[key]) for key in SHAPE_LISTS), limits.MAX_SHAPES)
    _check_count("lights", len(lists["lights"]), limits.MAX_LIGHTS)
    _check_count("materials", len(materials), limits.MAX_MATERIALS)

    for key, kind in (("camera", Camera), ("render", RenderDefaults)):
        if key in data:
            data[key] = table(data[key], kind, key)
    if isinstance(background := data.get("background"), str):
        if background.lower() != "sky":
            raise InputError("background", f'must be "sky", [r, g, b] or one number, not {quoted(background)}')
        data["background"] = "sky"
    scene: Scene = table(data, Scene, "")
    for key, entries in lists.items():
        family = LightSource if key == "lights" else Shape
        setattr(scene, key, many(entries, family, _places(key, materials), SHAPE_LISTS.get(key)))
    converted = many(list(materials.values()), Material, _places("materials", materials))
    scene.materials = dict(zip(materials, converted, strict=True))
    return scene


def _check_count(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(what, f"{count:,} are past the limit of {limit:,}")


def _check_objects(
    objects: Sequence[Kind], place_of: PlaceOf, most: float, folder: Path, images: dict[str, int]
) -> None:
    """Checks their colours against `most`, their textures and their kinds' own rules, and finds their images."""
    for kind, (rows, group) in by_kind(objects).items():
        for key in keys_of(kind, "colour", "paint", "image"):
            highest = min(key.highest, most)
            for number, value in enumerate(values_of(group, key.name)):
                if value is None or (key.role != "image" and _is_colour_within(value, highest)):
                    continue
                place = place_of(rows[number]) + f".{key.name}" * (key.role != "image")
                if key.role == "image":
                    setattr(group[number], key.name, path := texels.found(value, folder, place))
                    images[path] = images.get(path) or texels.texel_count(path, place)
                elif not isinstance(value, Texture):
                    _check_colour(value, highest, place)
                elif issubclass(kind, Volume) and any(each.needs_uv for each in textures_in(group[number])):
                    raise InputError(place, "a medium has no surface to hold an image; use a colour, checker or noise")
                else:
                    _check_objects([value], lambda _, at=place: at, highest, folder, images)  # type: ignore[misc]
        if kind.faults is not Kind.faults:
            for is_wrong, cause in stack(kind, group).faults():
                if np.any(is_wrong):
                    raise InputError(place_of(rows[np.reshape(is_wrong, (len(rows), -1)).any(axis=1).argmax()]), cause)


def _is_colour_within(colour: Any, highest: float) -> bool:
    if type(colour) is tuple:
        return bool(0 <= colour[0] <= highest and 0 <= colour[1] <= highest and 0 <= colour[2] <= highest)
    return type(colour) in (float, int) and 0 <= colour <= highest


def _check_colour(colour: Any, highest: float, place: str) -> None:
    if not _is_colour_within(colour, highest):
        raise InputError(place, in_plain_words(f"from 0 to {highest:g}", list(colour) if np.ndim(colour) else colour))


def _check_camera(camera: Camera) -> None:
    view, vup = np.subtract(camera.lookat, camera.lookfrom), np.array(camera.vup)
    if length(view) < limits.MIN_LENGTH:
        raise InputError("camera.lookat", "equals lookfrom, so the camera looks nowhere")
    if length(cross(view, vup)) <= PARALLEL * length(view) * length(vup):
        raise InputError("camera.vup", "is zero or lies along the view from lookfrom to lookat; point it sideways")


def _check_uses(scene: Scene) -> None:
    """Refuses a medium in a shape that has no inside, and a lamp whose shape cannot be sampled."""
    for key in SHAPE_LISTS:
        for kind, (rows, shapes) in by_kind(getattr(scene, key)).items():
            fills, shines = provides(kind, "span"), kind.can_be_lamp()
            for row, name in zip(rows, [] if fills and shines else values_of(shapes, "material"), strict=False):
                if not fills and isinstance(scene.materials[name], Volume):
                    cause = "has a medium for its material, but no inside to fill; use a box or a sphere"
                    raise InputError(f"{key}[{row}]", cause)
                if not shines and hasattr(scene.materials[name], "emit"):
                    cause = f"emits light, so {kind.__name__} needs the methods surface_area and sample_point"
                    raise InputError(f"{key}[{row}]", cause)


def _resolve_material_names(scene: Scene) -> None:
    """Takes a name that differs only in letter case, or in how its accents are encoded, if just one does."""
    unmatched = [
        (key, row, shape)
        for key in SHAPE_LISTS
        for row, shape in enumerate(getattr(scene, key))
        if shape.material not in scene.materials
    ]
    if not unmatched:
        return
    alike: dict[str, list[str]] = {}
    for name in scene.materials:
        alike.setdefault(folded(name), []).append(name)
    for key, row, shape in unmatched:
        names = alike.get(folded(shape.material), [])
        if len(names) != 1:
            raise InputError(f"{key}[{row}].material", unknown("material", shape.material, names or scene.materials))
        shape.material = names[0]
