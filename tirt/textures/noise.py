"""The book's marble, from Perlin noise."""

import math
import random

from tirt.base.arrays import triples, unit
from tirt.kinds.keys import Coordinate
from tirt.kinds.kind import Stacked
from tirt.runtime.bits import mix
from tirt.runtime.prelude import OnDevice, Ref, ti, vec3
from tirt.runtime.tables import Columns
from tirt.shapes.rays import Surface
from tirt.textures.texture import Texture

PERIOD, OCTAVES = 256, 7


class Noise(Texture):
    """Grey stripes along z, `scale` radians a unit, stirred by Perlin noise."""

    scale: Coordinate

    def pack(self: Stacked) -> Columns:
        """`offset` and `phase` lead back to the scene's own coordinates, less whole periods."""
        return {"scale": self.scale, "offset": [self.origin % PERIOD], "phase": self.scale * self.origin[2] % math.tau}

    def tables(self: Stacked) -> Columns:
        """As in the book, points of a cube made unit vectors. Python's `random` gives the same in every version."""
        numbers = random.Random(0)
        return {"gradients": unit(triples([2 * numbers.random() - 1 for _ in range(3)] for _ in range(PERIOD)))}

    @ti.func
    def evaluate(self: OnDevice, surface: Ref[Surface]) -> vec3:
        stir = 10 * self.turbulence(surface.point + self.offset)
        return vec3(0.5 + 0.5 * ti.sin(self.scale * surface.point.z + self.phase + stir))

    @ti.func
    def turbulence(self: OnDevice, point: vec3) -> ti.f32:
        total, weight, p = 0.0, 1.0, point
        while weight > 0.5**OCTAVES:
            total += weight * self.perlin(p)
            weight, p = weight / 2, p * 2
        return ti.abs(total)

    @ti.func
    def perlin(self: OnDevice, point: vec3) -> ti.f32:
        """Each corner of a unit cube has a random slope, and a Hermite curve blends the eight."""
        corner = ti.floor(point)
        within, cell = point - corner, ti.cast(corner - PERIOD * ti.floor(corner / PERIOD), ti.i32)
        blend, total = within * within * (3 - 2 * within), 0.0
        salt = ti.Vector([1, 2, 3]) * PERIOD
        near, far = mix(cell % PERIOD + salt), mix((cell + 1) % PERIOD + salt)
        for number in range(8):
            is_far = ti.Vector([number & 1, number >> 1 & 1, number >> 2])
            keys, weights = ti.select(is_far, far, near), ti.select(is_far, blend, 1 - blend)
            gradient = self.gradients[ti.i32((keys.x ^ keys.y ^ keys.z) & (PERIOD - 1))]
            total += weights.x * weights.y * weights.z * gradient.dot(within - is_far)
        return total
