"""The contract of a texture, and the types of key that take one."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, TypeAlias

import numpy as np

from tirt.kinds.keys import Rgb, Role, keys_of
from tirt.kinds.kind import Kind, on_device, provides
from tirt.runtime.prelude import OnDevice, Ref, ti, vec3
from tirt.shapes.rays import Surface


class Texture(Kind):
    """A colour that varies over a surface. A texture writes `evaluate` or `choose`.

    Both get a `Surface`, which here also has `uv`, and `position`, the point in the scene's own coordinates.
    In `evaluate`, a key of the type `Paint` is its colour at that point.
    """

    key_roles = (*Kind.key_roles, "paint")
    needs_uv: ClassVar[bool] = False  # if so, it is refused for a medium, which has none

    def __post_init__(self) -> None:
        if type(self) is Texture:  # as an empty table would decode
            raise TypeError("Texture is only a base class")

    @classmethod
    def required(cls) -> list[str]:
        return [] if provides(cls, "choose") else ["evaluate"]

    @on_device
    def evaluate(self: OnDevice, surface: Ref[Surface]) -> vec3:
        """The colour."""

    @on_device
    def choose(self: OnDevice, surface: Ref[Surface]) -> ti.i32:
        """Which of its `Paint` keys shows, counted from 0. Only that one is evaluated."""

    def mean_and_highest(self) -> tuple[float, float]:
        """About its mean, by which a lamp is chosen, and its highest value. Here `self` is the one object."""
        levels = [levels_of(paint) for _, paint in paints_of(self)] or [(0.5, 1)]
        return float(np.mean([mean for mean, _ in levels])), max(highest for _, highest in levels)


Paint: TypeAlias = Annotated[Rgb | Texture, Role("paint")]  # a colour or a texture
Albedo: TypeAlias = Annotated[Rgb | Texture, Role("paint", highest=1)]  # one that is at most 1


def paints_of(owner: Kind) -> list[tuple[str, Any]]:
    return [(key.name, getattr(owner, key.name)) for key in keys_of(type(owner), "paint")]


def textures_in(owner: Kind) -> Iterator[Texture]:
    """The textures of a material or a texture, with those within them."""
    for _, paint in paints_of(owner):
        if isinstance(paint, Texture):
            yield from (paint, *textures_in(paint))


def levels_of(paint: Any) -> tuple[float, float]:
    return paint.mean_and_highest() if isinstance(paint, Texture) else (float(np.mean(paint)), float(np.max(paint)))
