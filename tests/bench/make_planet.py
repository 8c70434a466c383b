"""Draws scenes/planet.png, a map of a planet that does not exist, from random waves on the sphere."""

import numpy as np
from PIL import Image

from tirt.scenes import FOLDER

WIDTH, HEIGHT, COLOURS = 1024, 512, 96
HEIGHTS = {-2.5: (8, 24, 72), -0.5: (16, 52, 120), -0.02: (44, 120, 170), 0: (200, 190, 140), 0.1: (70, 130, 60)}
HEIGHTS |= {0.8: (40, 90, 45), 1.4: (120, 105, 80), 2.1: (235, 235, 235)}
DESERT, ICE = (205, 175, 115), (240, 244, 250)


def terrain(points, random):
    """Smooth over the seam and the poles, with mean 0 and deviation 1."""
    total = np.zeros(points.shape[:2])
    for frequency in np.geomspace(2, 160, 500):
        direction = random.normal(size=3)
        angle = points @ direction * frequency / np.linalg.norm(direction)
        total += np.sin(angle + random.uniform(0, 7)) / frequency**0.8
    return (total - total.mean()) / total.std()


def main():
    random = np.random.default_rng(4)
    down, around = np.meshgrid(*((np.arange(n) + 0.5) * np.pi / HEIGHT for n in (HEIGHT, WIDTH)), indexing="ij")
    points = np.stack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)], axis=-1)
    height, climate, latitude = terrain(points, random) - 0.35, terrain(points, random), np.abs(points[..., 1])
    colour = np.stack(
        [np.interp(height, list(HEIGHTS), channel) for channel in zip(*HEIGHTS.values(), strict=True)], -1
    )
    dry = np.clip(climate + 1 - 2.5 * latitude, 0, 1) * (height > 0) * np.clip(1.4 - height, 0, 1)
    cold = np.clip(60 * (latitude + 0.02 * climate + 0.02 * height - 0.94), 0, 1)
    for cover, share in ((DESERT, dry), (ICE, cold)):
        colour += share[..., None] * (cover - colour)
    image = Image.fromarray(colour.round().astype(np.uint8)).quantize(COLOURS, dither=Image.Dither.NONE)
    image.save(FOLDER / "planet.png", optimize=True)


if __name__ == "__main__":
    main()
