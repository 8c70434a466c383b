"""χ² tests of every direction sampler against its own pdf."""

import numpy as np
import pytest
from support import FALSE_ALARMS, chi_squared_p, empty_scene, random_scene

import tirt
from tirt.checks.directions import BINS, SAMPLES, on_rows, uniform_numbers
from tirt.runtime.maths import on_unit_circle
from tirt.runtime.prelude import ti, vec2, vec3
from tirt.sampling import warps
from tirt.shapes.rays import Ray
from tirt.world.device_scene import upload_world
from tirt.world.lighting import pdf_any_light, sample_light
from tirt.world.packing import pack


def on_device(function, vectors):
    return on_rows(function)(vectors)[0]


def direction_p(sample, pdf):
    return tirt.check_directions(sample, pdf).p_value


@ti.func
def sphere(u):
    return warps.sample_sphere(vec2(u.x, u.y))


@ti.func
def cosine(u):
    return warps.sample_cosine(vec2(u.x, u.y))


@ti.func
def cosine_pdf(direction):
    return warps.pdf_cosine(direction.z)


def test_sphere():
    assert direction_p(sphere, warps.pdf_sphere) > FALSE_ALARMS


def test_hemisphere():
    @ti.func
    def sample(u):
        return warps.sample_hemisphere(vec2(u.x, u.y))

    assert direction_p(sample, warps.pdf_hemisphere) > FALSE_ALARMS


def test_cosine():
    assert direction_p(cosine, cosine_pdf) > FALSE_ALARMS


@pytest.mark.parametrize("normal", [(0, 0, 1), (0, 0, -1), (1, 0, 0), (0, -1, 0), (0.36, -0.48, 0.8), (1e-4, 0, -1)])
def test_cosine_about_any_normal(normal):
    @ti.func
    def sample(u):
        return warps.turn_to(vec3(normal), cosine(u))

    @ti.func
    def pdf(direction):
        return warps.pdf_cosine(direction.dot(vec3(normal)))

    @ti.func
    def there_and_back(u):
        return warps.turn_from(vec3(normal), warps.turn_to(vec3(normal), u))

    assert direction_p(sample, pdf) > FALSE_ALARMS
    np.testing.assert_allclose(on_device(there_and_back, np.eye(3)), np.eye(3), atol=1e-6)


@pytest.mark.parametrize(
    ("material", "degrees"),
    [
        (tirt.Lambertian(1), 45),
        (tirt.Medium(1, 1), 0),
        (tirt.Metal(1, 0.6), 75),
        (tirt.Metal(1, 0.02), 45),
        (tirt.Metal(1, 1), 0),
        (tirt.Metal(0, 0.8), 13),
    ],
)
def test_materials_as_a_scene_has_them(material, degrees):
    """The first metal absorbs over a quarter, and the second has a narrow lobe with an infinite rim."""
    assert tirt.check_material(material, degrees)


def test_a_check_names_what_is_wrong():
    @ti.func
    def long(u):
        return 1.001 * sphere(u)

    @ti.func
    def negative(direction):
        return direction.z

    assert "not all unit vectors" in str(tirt.check_directions(long, warps.pdf_sphere))
    assert "negative" in str(tirt.check_directions(sphere, negative))
    assert str(tirt.check_material(tirt.Metal(1))).startswith(
        "FAILED: it is not true that Metal follows its pdf at 45°, p = 0 (the pdf sums to 0"
    )
    with pytest.raises(tirt.InputError, match="pdf: must be a function marked"):
        tirt.check_directions(sphere, lambda direction: 1)


def lamps_p(scene, eye):
    packed = pack(tirt.load_scene(scene), 1, 1, sums_over_lights=True)
    eye = tuple(np.add(eye, packed.tables["camera"]["position"][0] - scene.camera.lookfrom).tolist())
    world = upload_world(packed)

    @ti.func
    def sample(u):
        start = Ray(vec3(eye), time=0.3)
        return sample_light(world, start, u.z, vec2(u.x, u.y)).direction

    @ti.func
    def pdf(direction):
        ray = Ray(vec3(eye), direction, 0.3)
        return pdf_any_light(world, ray)

    return direction_p(sample, pdf)


@pytest.mark.parametrize("lamps", [1, 5])
def test_directions_to_lamps(lamps):
    assert lamps_p(random_scene(3, lamps), (0.2, 1.1, 0.9)) > FALSE_ALARMS


@pytest.mark.parametrize("distance", [3, 1.00001, 0.99999, 0.4, 0])
def test_a_sphere_lamps_pdf_integrates_to_one_from_outside_and_inside(distance):
    scene = empty_scene()
    scene.materials["lamp"] = tirt.Light(1)
    scene.spheres.append(tirt.Sphere((0, 0, 0), 1, "lamp"))
    assert lamps_p(scene, np.multiply(distance, (0.36, -0.48, 0.8))) > FALSE_ALARMS


def test_directions_to_a_grid_of_moving_lamps_that_hide_each_other():
    scene, random = random_scene(3, 2), np.random.default_rng(0)
    for centre, motion in random.uniform(-1, 1, (60, 2, 3)):
        scene.spheres.append(tirt.Sphere(centre, 0.25, "0", centre + motion / 3))
    assert lamps_p(scene, (0.2, 1.1, 0.9)) > FALSE_ALARMS


def test_disk():
    @ti.func
    def sample(u):
        return vec3(warps.sample_disk(vec2(u.x, u.y)), 0)

    x, y, _ = on_device(sample, uniform_numbers()).T
    counts, _, _ = np.histogram2d(x * x + y * y, np.arctan2(y, x), BINS, [(0, 1), (-np.pi, np.pi)])
    assert chi_squared_p(counts, np.full(counts.shape, SAMPLES / BINS**2)) > FALSE_ALARMS


@pytest.mark.parametrize("sample", [sphere, cosine])
def test_the_ends_of_the_unit_interval_give_unit_vectors(sample):
    ends = np.array([(a, b, 0) for a in (0, 1 - 2**-24) for b in (0, 1 - 2**-24)])
    np.testing.assert_allclose(np.linalg.norm(on_device(sample, ends), axis=1), 1, atol=1e-5)


def test_planted_bug_a_point_in_the_ball_added_to_the_normal():
    @ti.func
    def sample(u):
        return (vec3(0, 0, 1) + sphere(u) * u.z ** (1 / 3)).normalized()

    assert direction_p(sample, cosine_pdf) < 1e-20


def test_planted_bug_a_pdf_three_percent_high():
    @ti.func
    def pdf(direction):
        return 1.03 * cosine_pdf(direction)

    assert direction_p(cosine, pdf) < 1e-20


def test_points_on_the_circle_have_single_precision():
    """The CPU sums a series for them, and a GPU has an instruction that is good to 2⁻²¹."""

    @ti.func
    def point(u):
        return vec3(on_unit_circle(u.x), 0)

    angle = 2 * np.pi * uniform_numbers()[:, 0] - np.pi
    np.testing.assert_allclose(on_device(point, uniform_numbers())[:, :2].T, [np.cos(angle), np.sin(angle)], 0, 1.5e-6)
