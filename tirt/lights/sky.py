"""The book's sky, which a scene's `background` is."""

import numpy as np

from tirt.base.arrays import Array
from tirt.kinds.keys import Colour
from tirt.kinds.kind import Stacked
from tirt.lights.light_source import LightSource
from tirt.runtime.prelude import OnDevice, ti, vec3
from tirt.runtime.tables import Columns


class Sky(LightSource):
    """Blends from `nadir` to `zenith` by height. It is so smooth that a material's own rays sample it best."""

    nadir: Colour = 1.0
    zenith: Colour = (0.5, 0.7, 1.0)

    def pack(self: Stacked) -> Columns:
        return {"nadir": self.nadir, "rise": self.zenith - self.nadir}  # so that a constant stays exact

    def highest_radiance(self: Stacked) -> Array:
        return np.maximum(self.nadir, self.zenith).max(axis=1)

    @ti.func
    def radiance_from(self: OnDevice, direction: vec3) -> vec3:
        return self.nadir + self.rise * ((direction.y + 1) / 2)
