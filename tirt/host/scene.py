"""A scene as plain typed data. The names are those of the scene file."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct, field

from tirt.host import limits

# The bounds also keep NaN out, as it fails every comparison.
Coordinate: TypeAlias = Annotated[float, Meta(ge=-limits.MAX_LENGTH, le=limits.MAX_LENGTH)]
Vector: TypeAlias = tuple[Coordinate, Coordinate, Coordinate]
Colour: TypeAlias = float | tuple[float, float, float]  # without bounds: in a union they crash msgspec 0.23
Side: TypeAlias = Annotated[int, Meta(ge=1, le=limits.MAX_SIDE)]


class Table(Struct, forbid_unknown_fields=True):
    """One table of a scene file."""


class Lambertian(Table, tag="lambertian"):
    """A matte surface, on both faces."""

    albedo: Colour


class Light(Table, tag="light"):
    """Emits radiance and reflects nothing. With `two_sided=False` only the front emits."""

    emit: Colour
    two_sided: bool = True


Material: TypeAlias = Lambertian | Light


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
    rotate_y: Coordinate = 0
    translate: Vector = (0, 0, 0)


class Camera(Table):
    """The book's camera. Angles are in degrees."""

    lookfrom: Vector
    lookat: Vector
    vfov: Annotated[float, Meta(gt=0, lt=180)]
    vup: Vector = (0, 1, 0)
    defocus_angle: Annotated[float, Meta(ge=0, lt=180)] = 0
    focus_dist: Annotated[float, Meta(ge=limits.MIN_LENGTH, le=limits.MAX_LENGTH)] = 10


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
