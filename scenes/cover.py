"""The cover of book 1."""

import math
import random

from tirt import Camera, Dielectric, Lambertian, Metal, RenderDefaults, Scene, Sphere


def scene() -> Scene:
    u = random.Random(1).random
    world = Scene(Camera((13, 2, 3), (0, 0, 0), vfov=20, defocus_angle=0.6), "sky", RenderDefaults(1200, 675))
    world.materials = {
        "ground": Lambertian(0.5),
        "glass": Dielectric(1.5),
        "brown": Lambertian((0.4, 0.2, 0.1)),
        "mirror": Metal((0.7, 0.6, 0.5)),
    }
    world.spheres = [
        Sphere((0, -1000, 0), 1000, "ground"),
        Sphere((0, 1, 0), 1, "glass"),
        Sphere((-4, 1, 0), 1, "brown"),
        Sphere((4, 1, 0), 1, "mirror"),
    ]
    for a in range(-11, 11):
        for b in range(-11, 11):
            choice, center, name = u(), (a + 0.9 * u(), 0.2, b + 0.9 * u()), f"small-{len(world.spheres)}"
            if math.dist(center, (4, 0.2, 0)) > 0.9:
                if choice < 0.8:
                    world.materials[name] = Lambertian((u() * u(), u() * u(), u() * u()))
                elif choice < 0.95:
                    world.materials[name] = Metal((0.5 + u() / 2, 0.5 + u() / 2, 0.5 + u() / 2), fuzz=u() / 2)
                world.spheres.append(Sphere(center, 0.2, name if choice < 0.95 else "glass"))
    return world
