"""What packing makes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tirt.base.arrays import Array
from tirt.description.scene import Scene
from tirt.rendering.options import Options
from tirt.rendering.rare_light import RareLight

if TYPE_CHECKING:
    from tirt.packing.light_sources import LightSources

type Columns = dict[str, Array]  # named like the members of a record in `tirt.components`
type Tables = dict[str, Columns]


@dataclass(frozen=True)
class Features:
    """What some shapes use. A kernel is compiled without the code for the rest."""

    spheres: bool = False
    boxes: bool = False
    quads: bool = False
    motion: bool = False
    kinds: frozenset[type] = frozenset()  # of material and texture, besides matte and light, which cost nothing

    def uses(self, *kinds: type) -> bool:
        return not self.kinds.isdisjoint(kinds)

    @property
    def flats(self) -> bool:
        return self.boxes or self.quads


@dataclass(frozen=True)
class Packed:
    tables: Tables
    features: Features
    lamp_features: Features | None  # None without lamps
    medium_features: Features
    grid_features: Features  # of the surfaces that are not scanned
    cost: int  # about the most shape tests that one bounce takes
    origin: Array  # of the device's space, in the user's
    clearance: float  # from the scene's camera to the nearest shape, at least
    first_faces: Array  # of each shape on the device
    sources: Array  # and where that shape stands among the spheres, boxes and quads of the scene
    lights: "LightSources"

    def rare_light(self, options: Options, spp: int) -> RareLight:
        return self.lights.rare_light(self.tables["camera"], options, spp)

    def shape_of(self, scene: Scene, face: int) -> tuple[str, int]:
        """The list of the scene that holds a face's shape, and its place there."""
        row = int(self.sources[self.first_faces.searchsorted(face, "right") - 1])
        for key in ("spheres", "boxes"):
            if row < len(getattr(scene, key)):
                return key, row
            row -= len(getattr(scene, key))
        return "quads", row
