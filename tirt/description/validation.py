"""Checks that a scene, from a file or from Python, makes sense, and names the place of what does not."""

import functools
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tirt.base import limits
from tirt.base.arrays import cross, length
from tirt.base.errors import InputError, folded, quoted, unknown
from tirt.description import texture_files
from tirt.description.conversion import in_plain_words, known_keys, many, plain, table, typed
from tirt.description.geometry import Quads, vectors_of
from tirt.description.scene import (
    SHAPE_KINDS,
    Camera,
    Checker,
    Image,
    Light,
    Material,
    Medium,
    RenderDefaults,
    Scene,
    Table,
    paint_of,
    textures_in,
)

PARALLEL = 1e-9  # the sine of an angle that is only rounding


def checked(scene: Scene) -> Scene:
    """A checked copy of a scene that was built or changed in Python."""
    return scene_from(msgspec.structs.asdict(scene), Path())


def scene_from(data: dict[str, Any], folder: Path) -> Scene:
    """The scene that the data describes. Its images are looked for from `folder`."""
    scene = _converted(known_keys(data, Scene.__struct_fields__, ""))
    if cause := limits.image_too_large(scene.render.width, scene.render.height):
        raise InputError("render", cause)
    if scene.background != "sky":
        _check_paint(scene.background, limits.MAX_RADIANCE, "background")
    _check_camera(scene.camera)
    _resolve_material_names(scene)
    _check_shapes(scene)
    _check_materials(scene, folder)
    return scene


def _converted(data: dict[str, Any]) -> Scene:
    shapes = {key: data.pop(key, []) for key in SHAPE_KINDS}
    for key, entries in shapes.items():
        if not isinstance(entries, list | tuple):
            raise InputError(key, f"must be a list; in a file, start each entry with [[{key}]]")
    if not isinstance(materials := data.pop("materials", {}), dict):
        raise InputError("materials", "must be a table of name = { type = ... }")
    _check_count("shapes", sum(map(len, shapes.values())), limits.MAX_SHAPES)
    _check_count("materials", len(materials), limits.MAX_MATERIALS)

    data = plain(data, "top level")
    for key, kind in (("camera", Camera), ("render", RenderDefaults)):
        if key in data:
            data[key] = table(data[key], kind, key)
    if isinstance(background := data.get("background"), str):
        if background.lower() != "sky":
            raise InputError("background", f'must be "sky", [r, g, b] or one number, not {quoted(background)}')
        data["background"] = "sky"
    scene: Scene = table(data, Scene, "")
    for key, shape in SHAPE_KINDS.items():
        setattr(scene, key, many(shapes[key], shape, key, functools.partial(_shape, key)))
    names = list(materials)
    converted = many(
        list(materials.values()),
        Material,
        "materials",
        lambda row, entry: typed(entry, "material", f"materials.{names[row]}"),
    )
    scene.materials = dict(zip(names, converted, strict=True))
    return scene


def _shape(key: str, row: int, entry: object) -> Any:
    return table(entry, SHAPE_KINDS[key], f"{key}[{row}]")


def _check_count(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(what, f"{count:,} are past the limit of {limit:,}")


def _check_materials(scene: Scene, folder: Path) -> None:
    texels: dict[str, int] = {}
    for name, material in scene.materials.items():
        paint = paint_of(material)
        key, highest = ("emit", limits.MAX_RADIANCE) if type(material) is Light else ("albedo", 1)
        if _is_colour_within(paint, highest):
            continue
        _check_paint(paint, highest, place := f"materials.{name}.{key}")
        for texture in textures_in(paint):
            if isinstance(texture, Image):
                if isinstance(material, Medium):
                    raise InputError(place, "a medium has no surface to hold an image; use a colour, checker or noise")
                texture.path = texture_files.found(texture.path, folder, place)
                texels[texture.path] = texels.get(texture.path) or texture_files.texel_count(texture.path, place)
    _check_count("the pixels of all images", sum(texels.values()), limits.MAX_TEXELS)


def _is_colour_within(paint: Any, highest: float) -> bool:
    if type(paint) is tuple:
        return bool(0 <= paint[0] <= highest and 0 <= paint[1] <= highest and 0 <= paint[2] <= highest)
    return type(paint) is float and 0 <= paint <= highest


def _check_paint(paint: Any, highest: float, place: str, depth: int = 0) -> None:
    if not isinstance(paint, Table) and not _is_colour_within(paint, highest):
        raise InputError(
            place, in_plain_words(f"from 0 to {highest:g}", list(paint) if isinstance(paint, tuple) else paint)
        )
    if isinstance(paint, Checker):
        if depth == limits.MAX_NESTED_CHECKERS:
            raise InputError(place, f"checkers within checkers are past the limit of {depth}")
        _check_paint(paint.even, highest, f"{place}.even", depth + 1)
        _check_paint(paint.odd, highest, f"{place}.odd", depth + 1)


def _check_camera(camera: Camera) -> None:
    view, vup = np.subtract(camera.lookat, camera.lookfrom), np.array(camera.vup)
    if length(view) < limits.MIN_LENGTH:
        raise InputError("camera.lookat", "equals lookfrom, so the camera looks nowhere")
    if length(cross(view, vup)) <= PARALLEL * length(view) * length(vup):
        raise InputError("camera.vup", "is zero or lies along the view from lookfrom to lookat; point it sideways")


def _check_shapes(scene: Scene) -> None:
    def refuse(key: str, bad: Any, cause: str) -> None:
        if bad.any():
            raise InputError(f"{key}[{bad.argmax()}]", cause)

    quads = Quads.of(scene.quads)
    u, v = length(quads.u), length(quads.v)
    refuse("quads", quads.areas() <= PARALLEL * u * v, "has no area: u and v are parallel, or one is zero")
    refuse("quads", np.minimum(u, v) < limits.MIN_LENGTH, f"has an edge shorter than the limit of {limits.MIN_LENGTH}")
    flat = (np.abs(vectors_of(scene.boxes, "max") - vectors_of(scene.boxes, "min")) < limits.MIN_LENGTH).any(axis=1)
    refuse("boxes", flat, "has no volume: min and max share a coordinate; use a quad for a flat shape")
    in_medium = np.array([isinstance(scene.materials[quad.material], Medium) for quad in scene.quads], bool)
    refuse("quads", in_medium, "has a medium for its material, but no inside to fill; use a box or a sphere")


def _resolve_material_names(scene: Scene) -> None:
    """Takes a name that differs only in letter case, or in how its accents are encoded, if just one does."""
    unmatched = [
        (key, row, shape)
        for key in SHAPE_KINDS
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
