"""The last scene of book 2."""

import math
import random

from tirt import (
    Box,
    Camera,
    Dielectric,
    Image,
    Lambertian,
    Light,
    Medium,
    Metal,
    Noise,
    Quad,
    RenderDefaults,
    Scene,
    Sphere,
)
from tirt.scenes import FOLDER


def scene() -> Scene:
    u = random.Random(3).random
    world = Scene(Camera((478, 278, -600), (278, 278, 0), vfov=40), 0, RenderDefaults(800, 800, max_depth=40))
    world.materials = {
        "ground": Lambertian((0.48, 0.83, 0.53)),
        "lamp": Light(7),
        "orange": Lambertian((0.7, 0.3, 0.1)),
        "glass": Dielectric(1.5),
        "brushed": Metal((0.8, 0.8, 0.9), fuzz=1),
        "blue": Medium((0.2, 0.4, 0.9), density=0.2),
        "mist": Medium(1, density=0.0001),
        "planet": Lambertian(Image(str(FOLDER / "planet.png"))),
        "marble": Lambertian(Noise(0.2)),
        "white": Lambertian(0.73),
    }
    for x in range(-1000, 1000, 100):
        for z in range(-1000, 1000, 100):
            world.boxes.append(Box((x, 0, z), (x + 100, 1 + 100 * u(), z + 100), "ground"))
    world.quads = [Quad((123, 554, 147), (300, 0, 0), (0, 0, 265), "lamp")]
    world.spheres = [
        Sphere((400, 400, 200), 50, "orange", center2=(430, 400, 200)),
        Sphere((260, 150, 45), 50, "glass"),
        Sphere((0, 150, 145), 50, "brushed"),
        Sphere((360, 150, 145), 70, "glass"),
        Sphere((360, 150, 145), 70, "blue"),
        Sphere((0, 0, 0), 5000, "mist"),
        Sphere((400, 200, 400), 100, "planet"),
        Sphere((220, 280, 300), 80, "marble"),
    ]
    cos, sin = math.cos(math.radians(15)), math.sin(math.radians(15))
    for _ in range(1000):
        a, b, c = 165 * u(), 165 * u(), 165 * u()
        world.spheres.append(Sphere((cos * a + sin * c - 100, b + 270, cos * c - sin * a + 395), 10, "white"))
    return world
