"""No light passes between shapes that share an edge. Each view is of an edge or a corner, where leaks are."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import tirt

CUBE = [(np.eye(3)[axis] * far, np.eye(3)[axis - 1], np.eye(3)[axis - 2]) for axis, far in np.ndindex(3, 2)]
WALLS = ("quads", "tiles", "crossing quads", "one box", "six boxes", "bricks", "a room with a tiled lid")


def tiled(sides, count):
    return [
        (corner + (a * u + b * v) / count, u / count, v / count)
        for corner, u, v in sides
        for a, b in np.ndindex(count, count)
    ]


def sealed(walls, random):
    """A closed unit cube somewhere, and the function that takes a point there. Quads are turned and sheared."""
    scale, degrees = 10 ** random.uniform(-6, 6), random.choice([0, random.uniform(0, 360)])
    matrix, shift = Rotation.from_euler("y", degrees, degrees=True).as_matrix(), scale * random.uniform(-100, 100, 3)
    scene = tirt.Scene(tirt.Camera((0, 0, 1), (0, 0, 0), 40), 0, materials={"wall": tirt.Lambertian(0.95)})
    if walls in WALLS[3:6]:
        cells = {"one box": [((0, 0, 0), (1, 1, 1))]}
        cells["six boxes"] = [(way, way + 1) for way in np.r_[np.eye(3), -np.eye(3)]]  # they meet only along edges
        cells["bricks"] = [(np.array(at) / 2 - 0.5, np.array(at) / 2) for at in np.ndindex(4, 4, 4) if {0, 3} & {*at}]
        scene.boxes = [tirt.Box(*scale * np.array(cell), "wall", degrees, shift) for cell in cells[walls]]
    else:
        sides = {"quads": CUBE, "tiles": tiled(CUBE, 3), "a room with a tiled lid": CUBE[:5] + tiled(CUBE[5:], 2)}
        sides["crossing quads"] = [(corner - 0.1 * (u + v), 1.2 * u, 1.2 * v) for corner, u, v in CUBE]
        if "room" in walls:
            matrix = np.eye(3)
        elif degrees:
            matrix = Rotation.from_rotvec(random.normal(size=3)).as_matrix() @ (np.eye(3) + np.diag([0.7, -0.9], 1))
        for corner, u, v in scale * np.array(sides[walls]) @ matrix.T:
            scene.quads.append(tirt.Quad(corner + shift, u, v, "wall"))
    return scene, lambda point: scale * matrix @ point + shift


def views_of_seams(place, random, eye):
    """Some are so narrow that all their rays land within a few rounding errors of the seam."""
    for target in ((0, 0, 0), (0, 0.4, 0), (0.5, 1, 1), (1 / 3, 0, 0.5), (0.5, 0.5, 1)):
        vfov = 10 ** random.uniform(-4.5, 1)
        yield tirt.Camera(place(eye(np.array(target))), place(target), vfov, random.normal(size=3))


@pytest.mark.parametrize("walls", WALLS)
def test_no_daylight_gets_in(walls):
    for seed in range(8):
        scene, place = sealed(walls, random := np.random.default_rng(seed))
        scene.background = 1000
        for scene.camera in views_of_seams(place, random, lambda _, random=random: random.uniform(0.01, 0.99, 3)):
            assert not tirt.render(scene, width=32, height=32, spp=8, max_depth=12).mean.any(), seed


@pytest.mark.parametrize("integrator", ["mis", "naive"])
@pytest.mark.parametrize("walls", WALLS)
def test_no_lamplight_gets_out(walls, integrator):
    for seed in range(8):
        scene, place = sealed(walls, random := np.random.default_rng(seed))
        scene.materials["lamp"] = tirt.Light(1000)
        corner, u, v = (place(np.array(point)) for point in ((0.1, 0.5, 0.1), (0.9, 0.5, 0.1), (0.1, 0.5, 0.9)))
        scene.quads.append(tirt.Quad(corner, u - corner, v - corner, "lamp"))

        def outside(target, random=random):
            return 0.5 + (target - 0.5) * 6 + random.uniform(-1.5, 1.5, 3)

        for scene.camera in views_of_seams(place, random, outside):
            image = tirt.render(scene, width=32, height=32, spp=8, max_depth=12, integrator=integrator).mean
            assert not image.any(), seed


def test_planted_bug_a_gap_of_a_ten_thousandth_leaks():
    scene, place = sealed("quads", np.random.default_rng(0))
    scene.quads[0].u = scene.quads[0].u * 0.9999
    scene.background, scene.camera = 1000, tirt.Camera(place((0.5, 0.5, 0.5)), place((0, 0.5, 1)), 0.1)
    assert tirt.render(scene, width=32, height=32, spp=8).mean.any()


def test_a_far_camera_sees_no_skin():
    """From a million times its size, a lamp keeps its area."""
    areas = []
    for distance in (10, 1e6):
        camera = tirt.Camera((0, 0, distance), (0, 0, 0), 2 * np.degrees(np.arctan(1 / distance)))
        quad = tirt.Quad((-0.5, -0.5, 0), (1, 0, 0), (0, 1, 0), "lamp")
        areas.append(
            tirt.render(
                tirt.Scene(camera, 0, materials={"lamp": tirt.Light(4)}, quads=[quad]), width=64, height=64
            ).mean.mean()
        )
    np.testing.assert_allclose(areas, 1, rtol=1e-3)
