"""The book's checker."""

from tirt.kinds.keys import Length
from tirt.kinds.kind import Stacked
from tirt.runtime.prelude import OnDevice, Ref, ti
from tirt.runtime.tables import Columns
from tirt.shapes.rays import ROUNDING, Surface, front_of
from tirt.textures.texture import Paint, Texture


class Checker(Texture):
    """Cubes of side `scale` that fill space, `even` and `odd` by turns."""

    scale: Length
    even: Paint
    odd: Paint

    def pack(self: Stacked) -> Columns:
        """`offset` leads back to the scene's own coordinates, less whole periods, which would cost precision."""
        return {"scale": self.scale, "offset": self.origin % (2 * self.scale)}

    @ti.func
    def choose(self: OnDevice, surface: Ref[Surface]) -> ti.i32:
        # On the boundary between two cubes, rounding would pick one at random. So the point leans to where it
        # belongs: a flat face up, as floor(n) is n, and a sphere that touches the boundary towards its centre.
        lean = ROUNDING * (ti.abs(surface.point) + 2 * self.scale)
        if surface.is_curved:
            lean = -(lean + surface.error) * front_of(surface)
        pairs = (surface.point + self.offset + lean) / (2 * self.scale)
        return ti.cast(pairs - ti.floor(pairs) >= 0.5, ti.i32).sum() & 1
