"""What a kernel is compiled for. Scenes that agree in all of this share it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from tirt import shapes
from tirt.kinds.kind import Kind, is_built_in
from tirt.lights.light_source import LightSource
from tirt.materials.material import Material
from tirt.runtime.internals import ByReference
from tirt.runtime.tables import Layout
from tirt.shapes.shape import Shape
from tirt.textures.texture import Texture


@dataclass(frozen=True)
class Features(ByReference):
    """What some of a scene's shapes use. Where only those can be met, a kernel has no code for the rest."""

    shapes: tuple[type[Shape], ...] = ()
    moves: bool = False
    materials: tuple[type[Material], ...] = ()
    textures: tuple[type[Texture], ...] = ()
    textured: tuple[int, ...] = ()  # which of the materials' paints, by their order, may be textures
    textured_shapes: tuple[type[Shape], ...] = ()
    blends: int = 0  # how deep those textures nest that evaluate others


@dataclass(frozen=True)
class Program:
    scene: Features
    lamps: Features
    media: Features
    gridded: Features  # the surfaces that are not scanned
    lights: tuple[type[LightSource], ...]
    pools: tuple[tuple[str, tuple[type[Kind], ...], tuple[Layout, ...]], ...]  # each one's name, kinds and layouts
    code: Hashable  # the fingerprint of a user's kinds


def in_order[Family: Kind](kinds: Iterable[type[Family]]) -> tuple[type[Family], ...]:
    """The kinds in an order that does not depend on the scene's."""

    def rank(kind: type[Kind]) -> tuple[int, str]:
        is_listed = is_built_in(kind) and kind.__name__ in shapes.__all__
        return shapes.__all__.index(kind.__name__) if is_listed else len(shapes.__all__), kind.kind_name

    return tuple(sorted(dict.fromkeys(kinds), key=rank))


def label(kind: type[Kind], kinds: tuple[type[Kind], ...]) -> str:
    """What a kind's tables are called. A class that was defined again may share a scene with its old self."""
    return kind.kind_name + "'" * sum(each.kind_name == kind.kind_name for each in kinds[: kinds.index(kind)])
