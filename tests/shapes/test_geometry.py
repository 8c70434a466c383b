"""Intersection, its shortcuts, and its independence of scale and place."""

import itertools

import numpy as np
import pytest
from support import INTEGRATORS, agree, agrees, empty_scene, one_sided_cornell, random_scene, runs

import tirt
from tirt.world import rooms
from tirt.world.packing import pack


def transformed(scene, scale=1.0, shift=0.0):
    scene = tirt.load_scene(scene)
    for part, points, vectors in (
        ([scene.camera], ("lookfrom", "lookat"), ()),
        (scene.quads, ("corner",), ("u", "v")),
        (scene.boxes, ("translate",), ("min", "max")),
        (scene.spheres, ("center",), ("radius",)),
    ):
        for item in part:
            for name in points + vectors:
                setattr(item, name, np.multiply(getattr(item, name), scale) + shift * (name in points))
    return scene


def nearly_every_pixel_equal(image, other):
    """With one seed, only the rare path that rounding sends past the other side of an edge may differ."""
    return np.isclose(image, other, rtol=1e-3, atol=1e-6).all(axis=-1).mean() > 0.99


@pytest.mark.parametrize("integrator", ["mis", "naive"])
@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-3, 0), (1e3, 0), (1, 1e4), (1e-3, 1e4), (1e-12, 0), (1e9, 0), (1, 1e9)]
)
def test_scale_and_place_do_not_matter(scale, shift, integrator):
    options = {"width": 64, "spp": 16, "integrator": integrator}
    moved = tirt.render(transformed("cornell", scale, shift), **options)
    assert nearly_every_pixel_equal(moved.mean, tirt.render("cornell", **options).mean)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_nor_do_they_for_glass(scale, shift):
    moved = tirt.render(transformed("cornell-glass", scale, shift), width=64, spp=16)
    assert nearly_every_pixel_equal(moved.mean, tirt.render("cornell-glass", width=64, spp=16).mean)


@pytest.mark.parametrize("radius", [1e-3, 1000, 1e7])
@pytest.mark.parametrize("distance", [1e-4, 2e-3, 1, 1e3])
@pytest.mark.parametrize("looks", ["down", "at the horizon"])
def test_a_matte_sphere_under_a_uniform_sky_has_no_acne(radius, distance, looks):
    """A ray that met the sphere twice would bring 0.25 or less. The twin must not shadow it either."""
    scene = empty_scene(1, size=128)
    scene.materials["matte"] = tirt.Lambertian(0.5)
    scene.spheres = [tirt.Sphere((0, -radius, 0), radius, "matte")] * 2
    target = (0, -radius, 0) if looks == "down" else (0.3 * radius, 0, 0)
    scene.camera = tirt.Camera(
        (0, distance * radius, 0), target, np.degrees(2.5 * np.arcsin(1 / (1 + distance))) / 2, (0, 0.1, 1)
    )
    images = np.array([tirt.render(scene, spp=1, seed=seed).mean for seed in range(16)])
    assert np.isin(images, (0.5, 1)).all() and (images == 0.5).any()


def test_far_stars_do_not_coarsen_the_foreground():
    scene, options = tirt.load_scene("three-spheres"), {"width": 64, "spp": 16}
    alone = tirt.render(scene, **options).mean
    scene.spheres += [tirt.Sphere(star, 1, "gold") for star in np.random.default_rng(0).uniform(1e8, 1e9, (20, 3))]
    assert nearly_every_pixel_equal(tirt.render(scene, **options).mean, alone)


def test_a_ground_of_any_radius_meets_a_small_shape_at_its_true_height():
    """A lamp that lies 0.0001 above the ground shows, and one as far below does not."""
    for radius, height in itertools.product((1e3, 1e6, 1e9), (1e-4, -1e-4)):
        scene = empty_scene(lookfrom=(0.3, 1, 2), vfov=1)
        scene.materials = {"ground": tirt.Lambertian(0), "lamp": tirt.Light(1)}
        scene.spheres.append(tirt.Sphere((0, -radius, 0), radius, "ground"))
        scene.quads.append(tirt.Quad((-0.1, height, -0.1), (0.2, 0, 0), (0, 0, 0.2), "lamp"))
        assert (tirt.render(scene).mean == (height > 0)).all()


@pytest.mark.parametrize("floor", ["quad", "box", "room"])
def test_the_floor_shows_through_glass_that_stands_on_it(floor):
    scene = empty_scene(lookfrom=(0.2, 3, 0.5), vfov=10)
    scene.materials = {"glass": tirt.Dielectric(1), "floor": tirt.Lambertian(0)}
    scene.background, scene.boxes = 1, [tirt.Box((-1, 0, -1), (1, 1, 1), "glass", 20)]
    if floor == "box":
        scene.boxes.insert(0, tirt.Box((-3, -1e-7, -3), (3, 0, 3), "floor"))
    else:
        scene.quads = [tirt.Quad((-3, 0, -3), (6, 0, 0), (0, 0, 6), "floor")]
        scene.quads += [tirt.Quad((-3, 0, -3), (6, 0, 0), (0, 1, 0), "floor")] * (floor == "room")
    assert tirt.render(scene).mean.mean() < 1e-4


def test_planted_bug_a_lamp_lowered_by_a_fixed_offset():
    scene = transformed("cornell", 1e-3)
    scene.quads[-1].corner -= (0, 0.001, 0)
    options = {"width": 64, "spp": 16}
    assert not nearly_every_pixel_equal(tirt.render(scene, **options).mean, tirt.render("cornell", **options).mean)


@pytest.mark.parametrize("distance", [3, 1e3, 1e5])
@pytest.mark.parametrize("tilt", [0, 0.37])
def test_a_huge_floor_of_overlapping_quads_does_not_shadow_itself(distance, tilt):
    scene = empty_scene(1, np.array([0.5, 0.7, 0.5]) * distance, vfov=20 / distance, size=64)
    scene.materials["floor"] = tirt.Lambertian(0.5)
    for size in (1e6, 3.3):
        u, v = np.array([1, tilt, 0]) * size, np.array([0, 0, 1]) * size
        scene.quads.append(tirt.Quad(-0.4 * (u + v), u, v, "floor"))
    assert (tirt.render(scene, integrator="naive").mean == 0.5).all()


def first_hits(scene, size):
    """The emission that rays through the pixels' centres see, in double precision, every box as the book's quads."""
    sides = [(np.array([quad.corner, quad.u, quad.v]), quad.material) for quad in scene.quads]
    for box in scene.boxes:
        cos, sin = np.cos(np.radians(box.rotate_y)), np.sin(np.radians(box.rotate_y))
        turn, edges = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]), np.diag(np.subtract(box.max, box.min))
        for axis, far in np.ndindex(3, 2):
            side = np.array([box.min + far * edges[axis], edges[axis - 1], edges[axis - 2]]) @ turn
            sides.append((side + np.outer((1, 0, 0), box.translate), box.material))
    eye = np.array(scene.camera.lookfrom)
    ahead = -eye / np.linalg.norm(eye)
    right = np.cross(ahead, (0, 1, 0)) / np.linalg.norm(np.cross(ahead, (0, 1, 0)))
    steps = ((np.arange(size) + 0.5) / size * 2 - 1)[:, None] * np.tan(np.radians(scene.camera.vfov / 2))
    rays = ahead + steps * right - steps[:, None] * np.cross(right, ahead)
    nearest, seen = np.full((size, size), np.inf), np.zeros((size, size))
    for (corner, u, v), material in sides:
        matrix = np.stack(np.broadcast_arrays(-rays, u, v), axis=-1)
        t, a, b = np.moveaxis(np.linalg.inv(matrix) @ (eye - corner), -1, 0)
        hit = (t > 0) & (t < nearest) & (np.maximum(abs(a - 0.5), abs(b - 0.5)) <= 0.5)
        nearest[hit], seen[hit] = t[hit], scene.materials[material].emit
    return seen


@pytest.mark.parametrize("seed", range(6))
def test_the_scan_finds_what_plain_linear_algebra_finds(seed):
    """Only the quads glow, so boxes keep their slab test and show as black."""
    scene = random_scene(seed)
    glowing = {quad.material: tirt.Light(1 + row) for row, quad in enumerate(scene.quads)}
    scene.materials = {name: glowing.get(name, tirt.Light(0)) for name in scene.materials}
    image = tirt.render(scene, width=96, spp=256).mean[..., 0]
    covered_by_one_shape = image == image.round()
    assert covered_by_one_shape.mean() > 0.8 and image.any()
    assert (image == first_hits(scene, 96))[covered_by_one_shape].mean() > 0.999


def room_seen_from(lookfrom):
    scene = tirt.load_scene("cornell")
    scene.background, scene.camera = 0.3, tirt.Camera(lookfrom, (278, 200, 278), 70)
    return scene


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize(
    ("lookfrom", "walls_behind"),
    [((278, 278, -800), 0), ((900, 800, -300), 2), ((-300, 700, 1200), 3), ((500, 500, 50), 0)],
)
def test_the_room_and_the_list_of_shadow_casters_change_nothing(lookfrom, walls_behind, integrator, monkeypatch):
    scene, options = room_seen_from(lookfrom), {"width": 64, "spp": 16, "integrator": integrator}
    packed, quick = pack(scene, 1, 1).tables, tirt.render(scene, **options).mean
    assert (packed["walls"]["face"] >= 0).sum() == 5 and packed["constants"]["lamp_casters"] == walls_behind
    monkeypatch.setattr(rooms, "FEWEST_WALLS", 7)
    monkeypatch.setattr(rooms, "can_cast_shadows", lambda quads, *_: np.ones(len(quads), bool))
    assert pack(scene, 1, 1).tables["constants"]["lamp_casters"] == 6
    assert nearly_every_pixel_equal(quick, tirt.render(scene, **options).mean)


def test_a_sheared_or_partial_wall_is_not_part_of_the_room():
    scene = tirt.load_scene("cornell")
    scene.quads[0].u = (0, 0, 500)
    scene.quads[1].v = (555, 555, 0)
    assert (pack(scene, 1, 1).tables["walls"]["face"] >= 0).tolist() == [False, False, True, True, False, True]


@pytest.mark.parametrize("seed", range(6))
def test_sampling_lamps_agrees_with_the_naive_integrator_on_random_scenes(seed):
    scene = random_scene(seed, lamps=1 + seed)
    naive = runs(scene, integrator="naive", spp=1024, first_seed=100)
    assert agree(runs(scene, integrator="mis", spp=256), naive)
    assert agree(runs(scene, integrator="mixture", spp=256), naive)


def test_a_one_sided_box_lamp_shines_outwards():
    scene = empty_scene(vfov=5)
    scene.materials["lamp"] = tirt.Light(3, two_sided=False)
    scene.boxes.append(tirt.Box((1, 1, 1), (-1, -1, -1), "lamp", 25))
    for direction in np.r_[np.eye(3), -np.eye(3)] + 0.01:
        for distance, seen in ((5, 3), (0.5, 0)):
            scene.camera.lookfrom = direction * distance
            assert (tirt.render(scene, spp=1).mean == seen).all()


def test_rays_along_an_axis_and_within_a_face():
    """A field of view this narrow rounds directions to the axis, so slabs and planes divide by zero."""
    scene = empty_scene(background=1, vfov=1e-40)
    scene.materials["matte"] = tirt.Lambertian(0.5)
    scene.quads.append(tirt.Quad((-1, 0, -9), (2, 0, 0), (0, 0, 2), "matte"))
    assert agrees(runs(scene, seeds=2), 1)
    scene.boxes.append(tirt.Box((-1, -1, -1), (1, 1, 1), "matte"))
    assert agrees(runs(scene, seeds=2), 0.5)


def test_thousands_of_shapes_and_lamps():
    """The lamp cut into 4,900 tiles is more than the smallest fields hold."""
    whole, tiled = one_sided_cornell(), one_sided_cornell()
    lamp = tiled.quads.pop()
    u, v = np.array(lamp.u) / 70, np.array(lamp.v) / 70
    tiled.quads += [tirt.Quad(lamp.corner + a * u + b * v, u, v, "lamp") for a, b in np.ndindex(70, 70)]
    options = {"width": 8, "spp": 16, "max_depth": 3}
    assert agree(runs(tiled, **options), runs(whole, first_seed=100, **options))
