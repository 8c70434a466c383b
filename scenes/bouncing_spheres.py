"""The cover as book 2 opens with it: on a checkered ground, with its small matte spheres rising."""

import random

from tirt import Checker, Lambertian, RenderDefaults, Scene
from tirt.scenes import cover


def scene() -> Scene:
    u, world = random.Random(2).random, cover.scene()
    world.background, world.render = (0.7, 0.8, 1), RenderDefaults(400, 225)
    world.materials["ground"] = Lambertian(Checker(0.32, even=(0.2, 0.3, 0.1), odd=0.9))
    for sphere in world.spheres:
        if sphere.radius < 1 and isinstance(world.materials[sphere.material], Lambertian):
            x, y, z = sphere.center
            sphere.center2 = (x, y + u() / 2, z)
    return world
