"""A light: a bare bulb, so small that it is a point."""

import math

import tirt
from tirt import ti


class Bulb(tirt.LightSource):
    position: tirt.Point
    intensity: tirt.Colour  # per steradian

    def total_power(self, radius):
        return 4 * math.pi * self.intensity.mean(axis=-1)

    @ti.func
    def sample(self, point, u):
        to_bulb = self.position - point
        return tirt.LightSample(to_bulb.normalized(), to_bulb.norm(), self.intensity / to_bulb.norm_sqr(), pdf=1)


if __name__ == "__main__":
    bulb = Bulb((450, 100, 80), (40_000, 25_000, 10_000))
    print(check := tirt.check(bulb))
    assert check
    scene = tirt.load_scene("cornell")
    scene.lights.append(bulb)
    tirt.render(scene, width=128, out="bulb.png")
