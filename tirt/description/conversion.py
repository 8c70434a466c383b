"""Turns tables, from a file or from Python, into the scene's types, and names the place of a wrong key or value."""

import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, get_args

import msgspec
import numpy as np

from tirt.base.errors import InputError, quoted, unknown
from tirt.description.scene import Material, Table, Texture

TYPES: dict[str, dict[str, type[Table]]] = {
    family: {kind.__struct_config__.tag: kind for kind in get_args(union)}
    for family, union in (("material", Material), ("texture", Texture))
}
PAINT_KEYS = ("albedo", "emit", "even", "odd")
ENTRIES_AT_A_TIME = 512
IF_NEGATIVE = {
    "radius": "for a hollow glass ball, put a smaller sphere inside it, a dielectric with ior = 0.6667",
    "density": "it is 1 / the mean distance between collisions, such as 0.01",
}


def plain(value: object, place: str) -> Any:
    """The dicts, lists and numbers that a file would hold."""
    try:
        return msgspec.to_builtins(value, enc_hook=_from_python)
    except RecursionError:
        raise InputError(place, "is nested too deeply") from None


def as_bytes(value: object) -> bytes | None:
    """The same for equal contents. None for what no file could hold."""
    try:
        return msgspec.msgpack.encode(value, enc_hook=_from_python)
    except (InputError, OverflowError, RecursionError, UnicodeError):
        return None


def _from_python(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise InputError("scene", f"cannot hold {quoted(value)}; use numbers, tuples, lists or NumPy arrays")


def many(entries: Sequence[object], kind: Any, place: str, one: Callable[[int, object], Any]) -> list[Any]:
    """Converts entries in bulk. Only a batch with something unusual in it goes through `one(row, entry)`."""
    converted = []
    for first in range(0, len(entries), ENTRIES_AT_A_TIME):
        batch = entries[first : first + ENTRIES_AT_A_TIME]
        try:  # by way of bytes, which is faster than by dicts
            converted += msgspec.msgpack.decode(as_bytes(batch) or b"", type=list[kind])
        except (msgspec.DecodeError, RecursionError):
            converted += [one(row, entry) for row, entry in enumerate(plain(batch, place), first)]
    return converted


def typed(data: object, family: str, place: str) -> Any:
    """A material or a texture, of the kind that its `type` names."""
    kinds, pairs = TYPES[family], data.items() if isinstance(data, dict) else ()
    # The type comes first: it is the better complaint about a kind that tirt does not have.
    name = next((value for key, value in pairs if str(key).lower() == "type"), None)
    if name is not None and str(name).lower() not in kinds:
        raise InputError(f"{place}.type", unknown(f"{family} type", name, kinds))
    given = known_keys(data, ["type", *{key: 0 for kind in kinds.values() for key in kind.__struct_fields__}], place)
    if given.pop("type", None) is None:
        raise InputError(place, f"the key 'type' is missing; choose from {', '.join(kinds)}")
    textures = [key for key in PAINT_KEYS if isinstance(given.get(key), dict)]
    converted = table(given | dict.fromkeys(textures, 0), kinds[str(name).lower()], place)
    for key in textures:
        setattr(converted, key, typed(given[key], "texture", f"{place}.{key}"))
    return converted


def _within(place: str, key: str) -> str:
    return f"{place}.{key}".strip(".") or "top level"


def known_keys(data: object, keys: Iterable[str], place: str) -> dict[str, Any]:
    """The table with its keys in lower case."""
    if not isinstance(data, dict):
        raise InputError(place, f"must be a table, not {quoted(data)}")
    given = {}
    for written, value in data.items():
        key = str(written).lower()
        if key not in keys:
            raise InputError(_within(place, ""), unknown("key", written, keys))
        if key in given:
            raise InputError(_within(place, key), "is given twice, in different letter case")
        given[key] = value
    return given


def table(data: object, kind: type[Table], place: str) -> Any:
    given = known_keys(data, kind.__struct_fields__, place)
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$.")
        key = re.split(r"\W", path)[0]
        words = in_plain_words(cause, value := given.get(key))
        if key == "path" and isinstance(value, list | tuple):
            words = "must be the path of an image file, not an array; write that to one, as with np.save"
        if key in IF_NEGATIVE and isinstance(value, int | float) and value < 0:
            words = f"cannot be negative, as {value} is; {IF_NEGATIVE[key]}"
        raise InputError(_within(place, key), words) from None


def in_plain_words(cause: str, value: object) -> str:
    """Rewords a message of msgspec's, which speaks of Python's types."""
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", cause):
        return f"the key {missing[1]!r} is missing"
    if "`str`" in cause and isinstance(value, dict) and "type" in value:
        return "must be the name of one of the scene's materials; put this one there, and give its name"
    numbers = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(number, float) and not math.isfinite(number) for number in numbers):
        return f"must be finite, not NaN or infinity: {quoted(value)}"
    expected = re.sub(r", got .*|`|Expected | \| null|\.0$", "", cause)
    for theirs, ours in (
        ("array of length 3", "three numbers"),
        ("array", "a list of three numbers"),
        ("float", "a number"),
        ("int", "a whole number"),
        ("object", "a texture"),
        ("bool", "true or false"),
        ("str", "a name in quotes"),
        (" | ", " or "),
    ):
        expected = expected.replace(theirs, ours)
    return f"must be {expected}, not {quoted(value)}"
