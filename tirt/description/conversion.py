"""Turns tables, from a file or from Python, into the scene's types, and names the place of a wrong key or value."""

import contextlib
import functools
import hashlib
import math
import operator
import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from tirt.base import limits
from tirt.base.errors import InputError, quoted, unknown
from tirt.kinds.contracts import explained, mistake, verify
from tirt.kinds.keys import keys_of
from tirt.kinds.kind import Keys, Kind, family_of, is_built_in, kinds_of
from tirt.textures.texture import Texture

PLUGIN_HINT = "; a kind of your own needs its class defined first, as by --plugin FILE.py"
LONGEST_VECTOR = 16  # a longer array is data, which is hashed where it lies
ENTRIES_AT_A_TIME = 512
IF_NEGATIVE = {
    "radius": "for a hollow glass ball, put a smaller sphere inside it, a dielectric with ior = 0.6667",
    "density": "it is 1 / the mean distance between collisions, such as 0.01",
}


def _plain(value: object, place: str) -> Any:
    """The dicts, lists and numbers that a file would hold."""
    try:
        return msgspec.to_builtins(value, enc_hook=_from_python)
    except RecursionError:
        raise InputError(place, "is nested too deeply") from None


def as_bytes(value: object) -> bytes | None:
    """Bytes that are the same for equal contents. None for what no file could hold."""
    try:
        return msgspec.msgpack.encode(value, enc_hook=lambda each: array_digest(each) or _from_python(each))
    except (InputError, OverflowError, RecursionError, UnicodeError):
        return None


def array_digest(value: Any, shortest: int = LONGEST_VECTOR + 1) -> bytes | None:
    if not isinstance(value, np.ndarray) or value.size < shortest or value.dtype == object:
        return None
    return hashlib.sha256(np.ascontiguousarray(value)).digest() + f"{value.dtype.str}{value.shape}".encode()


def _from_python(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise InputError("scene", f"cannot hold {quoted(value)}; use numbers, tuples, lists or NumPy arrays")


def many(entries: Sequence[Any], family: type[Kind], place_of: Callable[[int], str], usual: Any = None) -> list[Any]:
    """As `typed` for each entry, but in bulk. Only a batch with something unusual in it goes one by one."""
    converted: list[Any] = []
    for first in range(0, len(entries), ENTRIES_AT_A_TIME):
        batch = entries[first : first + ENTRIES_AT_A_TIME]
        converted += _in_bulk(batch, family, usual) or [
            typed(entry, family, place_of(row), usual) for row, entry in enumerate(batch, first)
        ]
    return converted


def _in_bulk(batch: Sequence[Any], family: type[Kind], usual: Any) -> list[Any] | None:
    """By way of bytes, which is faster than by dicts."""
    with contextlib.suppress(msgspec.DecodeError, RecursionError, KeyError, TypeError):
        if (kinds := set(map(type, batch))) == {dict}:
            if usual and not any("type" in entry for entry in batch):
                kinds = {usual}
            else:
                named = kinds_of(family)
                kinds = {named[entry["type"]] for entry in batch}
                batch = [entry | {"type": named[entry["type"]].__struct_config__.tag} for entry in batch]
        if all(issubclass(kind, family) and is_built_in(kind) and kind is not family_of(kind) for kind in kinds):
            union: Any = functools.reduce(operator.or_, kinds)
            return msgspec.msgpack.decode(as_bytes(batch) or b"", type=list[union])
    return None


def typed(entry: Any, family: type[Kind], place: str, usual: Any = None, depth: int = 0) -> Any:
    """A checked copy of an object of that family; or one made from a table, of the kind that its `type` names."""
    noun = family.kind_name.removesuffix("-source")
    if isinstance(entry, type) and issubclass(entry, family):
        raise InputError(place, f"must be an object, not a class: write {entry.__name__}(...)")
    if isinstance(entry, Keys) and not isinstance(entry, family):
        raise InputError(place, f"must be a {noun}, not a {type(entry).__name__}")
    kind, given = (type(entry), entry) if isinstance(entry, family) else _named_kind(entry, family, noun, place, usual)
    verify(kind)
    if kind.kind_name == "shape" or (family.kind_name == "shape" and not keys_of(kind, "point")):
        raise mistake(kind, "a Shape needs a key of the type tirt.Point, by which tirt can move it")
    if family.kind_name == "shape" and "material" not in kind.__struct_fields__:
        raise mistake(kind, "a Shape needs the key `material: str`")
    return table(given, kind, place, depth)


def _named_kind(entry: object, family: type[Kind], noun: str, place: str, usual: Any) -> tuple[Any, dict[str, Any]]:
    kinds, pairs = kinds_of(family), entry.items() if isinstance(entry, dict) else ()
    # The type comes first: it is the better complaint about a kind that tirt does not have.
    name = next((value for key, value in pairs if str(key).lower() == "type"), None)
    if name is not None and (bare := str(name).lower().replace("_", "-")) not in kinds:
        raise InputError(f"{place}.type", unknown_kind(f"{noun} type", name, kinds))
    kind = usual if name is None else kinds[bare]
    keys = [key for each in ([kind] if kind else kinds.values()) for key in each.__struct_fields__]
    given = known_keys(entry, dict.fromkeys(keys if usual and name is None else ["type", *keys]), place)
    if kind is None:
        raise InputError(place, f"the key 'type' is missing; choose from {', '.join(kinds)}")
    given.pop("type", None)
    return kind, given


def unknown_kind(noun: str, name: object, names: Iterable[str]) -> str:
    cause = unknown(noun, name, names)
    return cause if cause.endswith("?") else cause + PLUGIN_HINT


def _within(place: str, key: str) -> str:
    return f"{place}.{key}".strip(".") or "top level"


def known_keys(data: object, keys: Iterable[str], place: str) -> dict[str, Any]:
    """The table, with its keys in the letter case of `keys`."""
    if not isinstance(data, dict):
        raise InputError(place, f"must be a table, not {quoted(data)}")
    given, spelt = {}, {key.lower(): key for key in keys}
    for written, value in data.items():
        if (key := written if written in keys else spelt.get(str(written).lower())) is None:
            raise InputError(_within(place, ""), unknown("key", written, keys))
        if key in given:
            raise InputError(_within(place, key), "is given twice, in different letter case")
        given[key] = value
    return given


def table(data: Any, kind: type[Keys], place: str, depth: int = 0) -> Any:
    """An object of this very class, from another or from a dict."""
    given = known_keys(msgspec.structs.asdict(data) if type(data) is kind else data, kind.__struct_fields__, place)
    whole = {key.name: _array(given[key.name], place) for key in keys_of(kind, "array") if key.name in given}
    for key in (key.name for key in keys_of(kind, "paint") if isinstance(given.get(key.name), dict | Keys | type)):
        if depth > limits.MAX_NESTED_TEXTURES:
            raise InputError(place, f"is nested too deeply: the limit is {limits.MAX_NESTED_TEXTURES} textures")
        whole[key], given[key] = typed(given[key], Texture, f"{place}.{key}", depth=depth + 1), 0
    given |= _plain({key: value for key, value in given.items() if key not in whole}, place or "top level")
    try:
        with explained():
            converted = msgspec.convert(given, kind, dec_hook=lambda _, value: np.asarray(value))
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$.")
        key = re.split(r"\W", path)[0]
        words = in_plain_words(cause, value := given.get(key))
        if key in (each.name for each in keys_of(kind, "image")) and isinstance(value, list | tuple):
            words = "must be the path of an image file, not an array; write that to one, as with np.save"
        if key in IF_NEGATIVE and isinstance(value, int | float) and value < 0:
            words = f"cannot be negative, as {value} is; {IF_NEGATIVE[key]}"
        raise InputError(_within(place, key), words) from None
    return msgspec.structs.replace(converted, **whole) if whole else converted


def _array(value: object, place: str) -> Any:
    with contextlib.suppress(ValueError):
        if (array := np.array(value)).dtype.kind in "fiub":
            return array
    raise InputError(place, f"must hold an array of numbers, not {quoted(value)}")


def in_plain_words(cause: str, value: object) -> str:
    """Rewords a message of msgspec's, which speaks of Python's types."""
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", cause):
        return f"the key {missing[1]!r} is missing"
    if cause.startswith("Invalid enum value"):
        return f"{quoted(value)} is none of the values that it takes"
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
