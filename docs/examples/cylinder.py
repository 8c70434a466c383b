"""A shape that can be a lamp: an upright tube, open at both ends."""

import math

import tirt
from tirt import ti, vec2, vec3


class Cylinder(tirt.Shape):
    base: tirt.Point  # the middle of its lower end
    radius: tirt.Length
    height: tirt.Length
    material: str

    def bounds(self):
        reach = self.radius * (1, 0, 1)
        return self.base - reach, self.base + reach + self.height * (0, 1, 0)

    def surface_area(self):
        return math.tau * self.radius * self.height

    @ti.func
    def intersect(self, ray, t_max):
        start, d = ray.origin - self.base, ray.direction
        a = ti.max(d.xz.norm_sqr(), 1e-20)
        nearest = -start.xz.dot(d.xz) / a  # where the ray passes the axis
        discriminant = self.radius**2 - (start.xz + nearest * d.xz).norm_sqr()
        found, t = False, 0.0
        for sign in ti.static((1, -1)):  # the far root first, so that the near one wins
            root = nearest + sign * ti.sqrt(ti.max(discriminant, 0) / a)
            if discriminant > 0 and 0 < root <= t_max and 0 <= start.y + root * d.y <= self.height:
                found, t = True, root
        return found, t, 0

    @ti.func
    def normal_at(self, point):
        return ((point - self.base) * vec3(1, 0, 1)).normalized()

    @ti.func
    def uv_at(self, surface, face):
        x, y, z = surface.point - self.base
        return vec2(ti.atan2(-z, x) / math.tau + 0.5, y / self.height)

    @ti.func
    def sample_point(self, u):
        angle = math.tau * u.x
        return self.base + vec3(self.radius * ti.cos(angle), self.height * u.y, self.radius * ti.sin(angle))


if __name__ == "__main__":
    tube = Cylinder(base=(450, 20, 120), radius=15, height=250, material="neon")
    print(check := tirt.check(tube))
    assert check
    scene = tirt.load_scene("cornell")
    scene.materials["neon"] = tirt.Light((1, 2, 4), two_sided=False)
    scene.shapes.append(tube)
    tirt.render(scene, width=128, out="cylinder.png")
