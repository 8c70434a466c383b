"""A procedural texture: rings like those of wood, which blend two colours or two other textures."""

import math

import tirt
from tirt import ti


class Rings(tirt.Texture):
    spacing: tirt.Length
    early: tirt.Paint = (0.75, 0.55, 0.3)
    late: tirt.Paint = (0.3, 0.15, 0.05)

    @ti.func
    def evaluate(self, surface):
        p = surface.position / self.spacing
        years = p.xy.norm() + 0.3 * ti.sin(0.7 * p.z + 0.5 * p.x)
        return ti.math.mix(self.early, self.late, (0.5 + 0.5 * ti.sin(math.tau * years)) ** 3)


if __name__ == "__main__":
    print(check := tirt.check(Rings(0.2)))
    assert check
    scene = tirt.load_scene("cornell")
    scene.materials["white"].albedo = Rings(40)
    tirt.render(scene, width=128, out="rings.png")
