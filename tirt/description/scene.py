"""A scene as plain typed data. The names are those of the scene file."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, field

import tirt.lights
import tirt.materials
import tirt.media
import tirt.textures  # noqa: F401 (these make their kinds known by name)
from tirt.base import limits
from tirt.kinds.keys import Length, Rgb, Vector, keys_of
from tirt.kinds.kind import Keys, Kind
from tirt.kinds.views import by_kind, values_of
from tirt.lights.light_source import LightSource
from tirt.materials.material import Material
from tirt.shapes import Box, Quad, Sphere
from tirt.shapes.shape import Shape

Side: TypeAlias = Annotated[int, Meta(ge=1, le=limits.MAX_SIDE)]


class Camera(Keys):
    """The book's camera. Angles are in degrees."""

    lookfrom: Vector
    lookat: Vector
    vfov: Annotated[float, Meta(gt=0, lt=180)]
    vup: Vector = (0.0, 1.0, 0.0)
    defocus_angle: Annotated[float, Meta(ge=0, lt=180)] = 0.0
    focus_dist: Length = 10.0


class RenderDefaults(Keys):
    """What a render of this scene uses unless an option says otherwise."""

    width: Side = 400
    height: Side = 225
    spp: Annotated[int, Meta(ge=1, le=limits.MAX_SPP)] = 64
    max_depth: Annotated[int, Meta(ge=1, le=limits.MAX_DEPTH)] = 50


class Scene(Keys):
    """Everything that a render needs. Shapes refer to `materials` by name."""

    camera: Camera
    background: Rgb | Literal["sky"] = "sky"
    render: RenderDefaults = field(default_factory=RenderDefaults)
    materials: dict[str, Material] = {}
    quads: list[Quad] = []
    boxes: list[Box] = []
    spheres: list[Sphere] = []
    shapes: list[Shape] = []  # of any kind
    lights: list[LightSource] = []


# The scene's lists of shapes, each with the kind that an entry is unless its `type` names another.
SHAPE_LISTS: dict[str, type[Shape] | None] = {"quads": Quad, "boxes": Box, "spheres": Sphere, "shapes": None}


def all_shapes(scene: Scene) -> list[Shape]:
    return [*scene.quads, *scene.boxes, *scene.spheres, *scene.shapes]


def parts_of(scene: Scene) -> Iterator[tuple[type[Kind], Sequence[Kind]]]:
    """Every material, shape, light and texture of a checked scene, in groups of one kind."""
    waiting: list[Sequence[Kind]] = [list(scene.materials.values()), all_shapes(scene), scene.lights]
    for objects in waiting:
        for kind, (_, group) in by_kind(objects).items():
            yield kind, group
            for key in keys_of(kind, "paint"):
                waiting.append([paint for paint in values_of(group, key.name) if isinstance(paint, Kind)])


def kinds_in(scene: Scene) -> tuple[type[Kind], ...]:
    return tuple(dict.fromkeys(kind for kind, _ in parts_of(scene)))


def image_keys(scene: Scene) -> list[tuple[Kind, str]]:
    """The objects that name an image file, each with the key that does."""
    pairs = ((each, key.name) for kind, group in parts_of(scene) for key in keys_of(kind, "image") for each in group)
    return [(each, key) for each, key in pairs if getattr(each, key)]


def images_of(scene: Scene) -> list[str]:
    return [getattr(each, key) for each, key in image_keys(scene)]
