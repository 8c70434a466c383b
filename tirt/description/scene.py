"""A scene as plain typed data. The names are those of the scene file."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct, field

from tirt.base import limits

# These are `tirt.Scene` and so on.
__all__ = ["Box", "Camera", "Quad", "RenderDefaults", "Scene", "Sphere"]
__all__ += ["Dielectric", "Lambertian", "Light", "Medium", "Metal"]
__all__ += ["Checker", "Image", "Noise"]

# The bounds also keep NaN out, as it fails every comparison.
Coordinate: TypeAlias = Annotated[float, Meta(ge=-limits.MAX_LENGTH, le=limits.MAX_LENGTH)]
Length: TypeAlias = Annotated[float, Meta(ge=limits.MIN_LENGTH, le=limits.MAX_LENGTH)]
Vector: TypeAlias = tuple[Coordinate, Coordinate, Coordinate]
Colour: TypeAlias = float | tuple[float, float, float]  # without bounds: in a union they crash msgspec 0.23
Side: TypeAlias = Annotated[int, Meta(ge=1, le=limits.MAX_SIDE)]


class Table(Struct, forbid_unknown_fields=True, gc=False):
    """One table of a scene file. They form no cycles, so the collector need not track a million of them."""


class Checker(Table, tag="checker"):
    """Cubes of side `scale` that fill space, `even` and `odd` by turns."""

    scale: Length
    even: "Paint"
    odd: "Paint"


class Noise(Table, tag="noise"):
    """The book's marble: grey stripes along z, `scale` radians a unit, stirred by Perlin noise."""

    scale: Coordinate


class Image(Table, tag="image"):
    """An image file: sRGB levels, or linear floats. In a scene file, `path` starts from that file's folder."""

    path: str


Texture: TypeAlias = Checker | Noise | Image
Paint: TypeAlias = Colour | Texture


class Lambertian(Table, tag="lambertian"):
    """A matte surface, on both faces."""

    albedo: Paint


class Metal(Table, tag="metal"):
    """A mirror, blurred by `fuzz` times a random unit vector."""

    albedo: Paint
    fuzz: Annotated[float, Meta(ge=0, le=1)] = 0.0


class Dielectric(Table, tag="dielectric"):
    """Clear glass. `ior` is the index of refraction behind the surface over that in front of it."""

    ior: Annotated[float, Meta(ge=1 / limits.MAX_IOR, le=limits.MAX_IOR)]


class Medium(Table, tag="medium"):
    """Smoke or fog that fills a box or a sphere. A ray meets `density` particles per unit of length."""

    albedo: Paint
    density: Annotated[float, Meta(ge=0, le=limits.MAX_DENSITY)]


class Light(Table, tag="light"):
    """Emits radiance and reflects nothing. With `two_sided=False` only the front emits."""

    emit: Paint
    two_sided: bool = True


Material: TypeAlias = Lambertian | Metal | Dielectric | Medium | Light


class Quad(Table):
    """The parallelogram `corner + a·u + b·v` for a, b in [0, 1]. Its front is `u × v`."""

    corner: Vector
    u: Vector
    v: Vector
    material: str


class Box(Table):
    """The box from `min` to `max`, turned `rotate_y` degrees about the y axis, then moved by `translate`."""

    min: Vector
    max: Vector
    material: str
    rotate_y: Coordinate = 0.0
    translate: Vector = (0.0, 0.0, 0.0)


class Sphere(Table):
    """A sphere, which with `center2` moves there while the shutter is open. Its front is its outside."""

    center: Vector
    radius: Length
    material: str
    center2: Vector | None = None


class Camera(Table):
    """The book's camera. Angles are in degrees."""

    lookfrom: Vector
    lookat: Vector
    vfov: Annotated[float, Meta(gt=0, lt=180)]
    vup: Vector = (0.0, 1.0, 0.0)
    defocus_angle: Annotated[float, Meta(ge=0, lt=180)] = 0.0
    focus_dist: Length = 10.0


class RenderDefaults(Table):
    """What a render of this scene uses unless an option says otherwise."""

    width: Side = 400
    height: Side = 225
    spp: Annotated[int, Meta(ge=1, le=limits.MAX_SPP)] = 64
    max_depth: Annotated[int, Meta(ge=1, le=limits.MAX_DEPTH)] = 50


class Scene(Table):
    """Everything that a render needs. Shapes refer to `materials` by name."""

    camera: Camera
    background: Colour | Literal["sky"] = "sky"
    render: RenderDefaults = field(default_factory=RenderDefaults)
    materials: dict[str, Material] = {}
    quads: list[Quad] = []
    boxes: list[Box] = []
    spheres: list[Sphere] = []


SHAPE_KINDS: dict[str, type[Table]] = {"quads": Quad, "boxes": Box, "spheres": Sphere}


def paint_of(material: Material) -> Paint:
    """What a material reflects or emits."""
    return material.emit if type(material) is Light else getattr(material, "albedo", 1.0)


def textures_in(paint: Paint) -> Iterator[Texture]:
    if isinstance(paint, Table):
        yield paint
    if isinstance(paint, Checker):
        yield from (*textures_in(paint.even), *textures_in(paint.odd))


def images_of(scene: Scene) -> list[Image]:
    paints = [paint for paint in map(paint_of, scene.materials.values()) if isinstance(paint, Table)]
    return [texture for paint in paints for texture in textures_in(paint) if isinstance(texture, Image)]
