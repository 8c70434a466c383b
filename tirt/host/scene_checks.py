"""Checks a scene's data, from a file or from Python, and names the place of what is wrong."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, get_args

import msgspec
import numpy as np

from tirt.host import limits
from tirt.host.errors import InputError, quoted, unknown
from tirt.host.geometry import Boxes, Quads, cross, length
from tirt.host.scene import Box, Camera, Material, Quad, RenderDefaults, Scene, Table

MATERIAL_TYPES: dict[str, type[Table]] = {kind.__struct_config__.tag: kind for kind in get_args(Material)}
BRIGHTEST = {"albedo": 1, "emit": limits.MAX_RADIANCE, "background": limits.MAX_RADIANCE}
PARALLEL = 1e-9  # the sine of an angle that is only rounding


def checked(scene: Scene) -> Scene:
    """A checked copy of a scene that was built or changed in Python."""
    return scene_from(msgspec.to_builtins(scene, enc_hook=_from_numpy))


def scene_from(data: dict[str, Any]) -> Scene:
    data = _known_keys(data, Scene.__struct_fields__, "")
    shape_kinds: dict[str, type[Table]] = {"quads": Quad, "boxes": Box}
    for key in shape_kinds:
        if not isinstance(data.setdefault(key, []), list | tuple):
            raise InputError(key, f"must be a list; in a file, start each entry with [[{key}]]")
    if not isinstance(materials := data.pop("materials", {}), dict):
        raise InputError("materials", "must be a table of name = { type = ... }")
    _check_count("shapes", sum(len(data[key]) for key in shape_kinds), limits.MAX_SHAPES)
    _check_count("materials", len(materials), limits.MAX_MATERIALS)

    for key, kind in (("camera", Camera), ("render", RenderDefaults)):
        if key in data:
            data[key] = _table(data[key], kind, key)
    for key, shape in shape_kinds.items():
        data[key] = [_table(entry, shape, f"{key}[{row}]") for row, entry in enumerate(data[key])]
    if isinstance(background := data.get("background"), str):
        if background.lower() != "sky":
            raise InputError("background", f'must be "sky", [r, g, b] or one number, not {quoted(background)}')
        data["background"] = "sky"
    scene: Scene = _table(data, Scene, "")
    scene.materials = {name: _material(entry, f"materials.{name}") for name, entry in materials.items()}

    if cause := limits.image_too_large(scene.render.width, scene.render.height):
        raise InputError("render", cause)
    _check_camera(scene.camera)
    _check_shapes(scene)
    _resolve_material_names(scene)
    return scene


def _from_numpy(value: object) -> object:
    if not isinstance(value, np.ndarray | np.generic):
        raise InputError("scene", f"cannot hold {quoted(value)}; use numbers, tuples, lists or NumPy arrays")
    return value.tolist()


def _check_count(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(what, f"{count:,} are past the limit of {limit:,}")


def _within(place: str, key: str) -> str:
    return f"{place}.{key}".strip(".") or "top level"


def _known_keys(data: object, keys: Iterable[str], place: str) -> dict[str, Any]:
    """The table with its keys in lower case."""
    if not isinstance(data, dict):
        raise InputError(place, f"must be a table, not {quoted(data)}")
    table = {}
    for written, value in data.items():
        key = str(written).lower()
        if key not in keys:
            raise InputError(_within(place, ""), unknown("key", written, keys))
        if key in table:
            raise InputError(_within(place, key), "is given twice, in different letter case")
        table[key] = value
    return table


def _table(data: object, kind: type[Table], place: str) -> Any:
    table = _known_keys(data, kind.__struct_fields__, place)
    try:
        converted = msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$.")
        key = re.split(r"\W", path)[0]
        raise InputError(_within(place, key), _in_plain_words(cause, table.get(key))) from None
    for key, highest in BRIGHTEST.items():
        colour = table.get(key, "sky")
        if colour != "sky" and not all(0 <= channel <= highest for channel in _numbers(colour)):
            raise InputError(_within(place, key), _in_plain_words(f"from 0 to {highest:g}", colour))
    return converted


def _numbers(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _in_plain_words(cause: str, value: object) -> str:
    """Rewords a message of msgspec's, which speaks of Python's types."""
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", cause):
        return f"the key {missing[1]!r} is missing"
    if any(isinstance(number, float) and not math.isfinite(number) for number in _numbers(value)):
        return f"must be finite, not NaN or infinity: {quoted(value)}"
    expected = re.sub(r", got .*|`|Expected |\.0$", "", cause)
    for theirs, ours in (
        ("array of length 3", "three numbers"),
        ("array", "a list of three numbers"),
        ("float", "a number"),
        ("int", "a whole number"),
        ("bool", "true or false"),
        ("str", "a name in quotes"),
        (" | ", " or "),
    ):
        expected = expected.replace(theirs, ours)
    return f"must be {expected}, not {quoted(value)}"


def _material(data: object, place: str) -> Material:
    keys = ["type", *(key for kind in MATERIAL_TYPES.values() for key in kind.__struct_fields__)]
    # The type comes first: it is the better complaint about a material that tirt does not have.
    name = (
        next((value for key, value in data.items() if str(key).lower() == "type"), None)
        if isinstance(data, dict)
        else None
    )
    if name is not None and str(name).lower() not in MATERIAL_TYPES:
        raise InputError(f"{place}.type", unknown("material type", name, MATERIAL_TYPES))
    table = _known_keys(data, keys, place)
    if table.pop("type", None) is None:
        raise InputError(place, f"the key 'type' is missing; choose from {', '.join(MATERIAL_TYPES)}")
    material: Material = _table(table, MATERIAL_TYPES[str(name).lower()], place)
    return material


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

    quads, boxes = Quads.of(scene.quads), Boxes.of(scene.boxes)
    u, v = length(quads.u), length(quads.v)
    refuse("quads", quads.areas() <= PARALLEL * u * v, "has no area: u and v are parallel, or one is zero")
    refuse("quads", np.minimum(u, v) < limits.MIN_LENGTH, f"has an edge shorter than the limit of {limits.MIN_LENGTH}")
    flat = (boxes.high - boxes.low < limits.MIN_LENGTH).any(axis=1)
    refuse("boxes", flat, "has no volume: min and max share a coordinate; use a quad for a flat shape")


def _resolve_material_names(scene: Scene) -> None:
    """Takes a name that differs only in letter case, or in how its accents are encoded, if just one does."""

    def folded(name: str) -> str:
        return unicodedata.normalize("NFC", str(name)).casefold()

    alike: dict[str, list[str]] = {}
    for name in scene.materials:
        alike.setdefault(folded(name), []).append(name)
    for place, shape in _shapes(scene):
        if shape.material not in scene.materials:
            names = alike.get(folded(shape.material), [])
            if len(names) != 1:
                raise InputError(f"{place}.material", unknown("material", shape.material, names or scene.materials))
            shape.material = names[0]


def _shapes(scene: Scene) -> Iterator[tuple[str, Quad | Box]]:
    for key in ("quads", "boxes"):
        for row, shape in enumerate(getattr(scene, key)):
            yield f"{key}[{row}]", shape
