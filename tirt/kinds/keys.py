"""The types that a kind's keys can have."""

import functools
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAlias, Union, get_args, get_origin

import msgspec
import numpy as np
from msgspec import Meta

from tirt.base import limits


@dataclass(frozen=True)
class Role:
    """Marks a type of key that tirt does more with than store it."""

    name: str
    highest: float = limits.MAX_RADIANCE  # of a colour


# The bounds also keep NaN out, as it fails every comparison.
Coordinate: TypeAlias = Annotated[float, Meta(ge=-limits.MAX_LENGTH, le=limits.MAX_LENGTH)]
Length: TypeAlias = Annotated[float, Meta(ge=limits.MIN_LENGTH, le=limits.MAX_LENGTH)]
Vector: TypeAlias = tuple[Coordinate, Coordinate, Coordinate]
# A place. Single precision is finest near zero, so tirt moves the scene, and with it every key of this type.
Point: TypeAlias = Annotated[Vector, Role("point")]
Rgb: TypeAlias = float | tuple[float, float, float]  # without bounds: in a union they crash msgspec 0.23
Colour: TypeAlias = Annotated[Rgb, Role("colour")]
# An image file, looked for from the scene file's folder. A scene is known by the file's bytes, not by its path.
ImagePath: TypeAlias = Annotated[str, Role("image")]

TYPES = {"number": "float, int, bool", "vector": "tirt.Vector", "point": "tirt.Point", "colour": "tirt.Colour"}
TYPES |= {"text": "str", "array": "np.ndarray", "image": "tirt.ImagePath", "paint": "tirt.Albedo, tirt.Paint"}


@dataclass(frozen=True)
class Key:
    name: str
    default: Any
    role: str  # one of `TYPES`, or "unknown"
    highest: float
    base: Any  # the type without its marks


@functools.cache
def keys_of(kind: type[msgspec.Struct], *roles: str) -> tuple[Key, ...]:
    """A kind's keys, or only those that have one of these roles."""
    keys = (_key(field) for field in msgspec.structs.fields(kind))
    return tuple(key for key in keys if key.role in roles or not roles)


def _key(field: msgspec.structs.FieldInfo) -> Key:
    base, marks = field.type, []
    while get_origin(base) is Annotated or (get_origin(base) in (Union, UnionType) and NoneType in get_args(base)):
        base, *more = get_args(base)
        marks += more
    by_type = {float: "number", int: "number", bool: "number", tuple: "vector", np.ndarray: "array"}
    base = type(get_args(base)[0]) if get_origin(base) is Literal else base
    plain = Role((by_type | {str: "text"}).get(get_origin(base) or base, "unknown"))
    role = next((mark for mark in marks if isinstance(mark, Role)), plain)
    default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    return Key(field.name, default, role.name, role.highest, base)
