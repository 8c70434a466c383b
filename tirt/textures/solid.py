"""The book's solid colour."""

from tirt.kinds.keys import Colour
from tirt.runtime.prelude import OnDevice, Ref, ti, vec3
from tirt.shapes.rays import Surface
from tirt.textures.texture import Texture, levels_of


class Solid(Texture):
    """The same colour everywhere. It is what a plain colour within another texture becomes."""

    colour: Colour

    def mean_and_highest(self) -> tuple[float, float]:
        return levels_of(self.colour)

    @ti.func
    def evaluate(self: OnDevice, surface: Ref[Surface]) -> vec3:
        return self.colour
