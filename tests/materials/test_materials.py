"""Glass, metal, media and sphere lamps, in scenes whose image is known exactly."""

import numpy as np
import pytest
from support import INTEGRATORS, agree, agrees, empty_scene, runs

import tirt
from tirt.world.features import Features
from tirt.world.packing import pack

every_integrator = pytest.mark.parametrize("integrator", INTEGRATORS)


def scene_with(background=0, lookfrom=(0, 0, 5), vfov=0.001, **materials):
    """One of everything lies out of reach, a speck within a black ball, so that these scenes share their kernels."""
    scene = empty_scene(background, lookfrom, vfov, size=8)
    spare = {"a": tirt.Metal(1), "b": tirt.Dielectric(2), "c": tirt.Medium(1, 1), "d": tirt.Light(1e-20)}
    scene.materials = {"black": tirt.Lambertian(0), **spare, **materials}
    far = np.array([0, -1e4, 0])
    scene.spheres = [tirt.Sphere(far, 1, "black"), *(tirt.Sphere(far, 0.1, name, far + 0.1) for name in spare)]
    scene.boxes = [tirt.Box(far, far + 0.1, "black")]
    scene.quads = [tirt.Quad(far, (0.1, 0, 0), (0, 0.1, 0), "d")]
    return scene


@pytest.mark.parametrize("integrator", ["mis", "naive", "mixture"])
@pytest.mark.parametrize("lookfrom", [(1, 2, 5), (0.1, 0.2, 1.3)], ids=["outside", "in the fog"])
def test_glass_mirrors_and_white_media_vanish_in_a_furnace(integrator, lookfrom):
    materials = {
        "glass": tirt.Dielectric(1.5),
        "fog": tirt.Medium(1, 0.7),
        "mirror": tirt.Metal(1),
        "lamp": tirt.Light(1),
    }
    scene = scene_with(1, lookfrom, 50, **materials)
    scene.spheres += [tirt.Sphere((0.5, 0, 0), 0.6, name) for name in ("glass", "fog")]
    scene.spheres += [tirt.Sphere((0, 0, 0), 2, "fog"), tirt.Sphere((0, 1.1, 0), 0.3, "mirror")]
    scene.spheres += [tirt.Sphere((0, -1, 0), 0.3, "lamp", (0, -1.5, 1))]
    scene.boxes += [tirt.Box((-1.5, -0.5, -0.5), (-0.5, 0.5, 0.5), "glass"), tirt.Box((-1, -1, 0), (1, 1, 3), "fog", 9)]
    assert agrees(runs(scene, integrator=integrator, max_depth=5000), 1)


@every_integrator
@pytest.mark.parametrize(("start", "depth"), [(5, 2), (0.5, 1.5)], ids=["outside", "inside"])
@pytest.mark.parametrize("shape", ["slab", "ball"])
def test_an_absorbing_medium_follows_beers_law(integrator, start, depth, shape):
    scene = scene_with(1, (0, 0, start), soot=tirt.Medium(0, 0.6))
    if shape == "slab":
        scene.boxes.append(tirt.Box((-9, -9, -1), (9, 9, 1), "soot"))
    else:
        scene.spheres.append(tirt.Sphere((0, 0, 0), 1, "soot"))
    images = runs(scene, integrator=integrator)
    assert agrees(images, np.exp(-0.6 * depth)) and not agrees(images, np.exp(-0.61 * depth))


@pytest.mark.parametrize("copies", [1, 40], ids=["scanned", "in a grid"])
def test_overlapping_media_add_and_the_nearest_particle_wins(copies):
    """At depth 2, in front of a small far lamp, each medium gives back its share of what is scattered once."""
    red, blue = tirt.Medium((1, 0, 0), 0.5 / copies), tirt.Medium((0, 0, 1), 0.2 / copies)
    scene = scene_with(red=red, blue=blue, sun=tirt.Light(4e8))
    scene.quads.append(tirt.Quad((-0.5, 1e4, -0.5), (1, 0, 0), (0, 0, 1), "sun"))
    scene.boxes += [tirt.Box((-1, -1, -2), (1, 1, 1), "red"), tirt.Box((-1, -1, 0), (1, 1, 9), "blue")] * copies
    z = 5 - (np.arange(70_000) + 0.5) / 10_000
    densities = np.array([0.5 * (z < 1), 0 * z, 0.2 * (z > 0)])
    total = densities.sum(axis=0)
    reaching = np.exp(-(total.cumsum() - total / 2) / 10_000) * np.exp(-total)
    assert agrees(runs(scene, max_depth=2, spp=256), (densities * reaching).sum(axis=1) / 10_000 * 4 / (4 * np.pi))


@pytest.mark.parametrize("max_depth", [1, 2, 3, 50])
def test_the_integrators_agree_on_smoke_in_glass_in_fog_at_every_depth(max_depth):
    materials = {"glass": tirt.Dielectric(1.5), "smoke": tirt.Medium((0.2, 0.5, 0.9), 3), "fog": tirt.Medium(0.8, 0.1)}
    scene = scene_with(0.1, (0, 1, 4), 50, **materials, lamp=tirt.Light(5), steel=tirt.Metal(0.9, 0.4))
    scene.spheres += [tirt.Sphere((0, 0, 0), 1, name) for name in ("glass", "smoke")]
    scene.spheres += [tirt.Sphere((0, 0, 3), 5, "fog"), tirt.Sphere((1.5, 1.5, -1), 0.7, "lamp", (1.5, 2, 0))]
    scene.boxes += [tirt.Box((-3, -2, -3), (3, -1, 3), "steel"), tirt.Box((-2, -1, 1), (1, 3, 6), "fog", 10)]
    naive = runs(scene, integrator="naive", spp=2048, max_depth=max_depth, first_seed=100)
    assert all(agree(runs(scene, integrator=name, spp=1024, max_depth=max_depth), naive) for name in INTEGRATORS)


@pytest.mark.parametrize(("ior", "degrees"), [(1.5, 0), (1.5, 60), (1.5, 85), (1 / 1.5, 40), (1 / 1.5, 43)])
def test_glass_reflects_by_schlick_or_wholly_and_refracts_by_snell(ior, degrees):
    """Red light comes from the mirror direction, and green only from a speck where Snell's law points."""
    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    scene = scene_with((1, 0, 0), (-sine, 0, cosine), glass=tirt.Dielectric(ior), green=tirt.Light((0, 1, 0)))
    scene.quads.append(tirt.Quad((-9, -9, 0), (18, 0, 0), (0, 18, 0), "glass"))
    r0, reflected = ((1 - ior) / (1 + ior)) ** 2, 1
    if sine < ior:
        scene.spheres.append(tirt.Sphere((sine / ior, 0, -np.sqrt(1 - (sine / ior) ** 2)), 0.001, "green"))
        reflected = r0 + (1 - r0) * (1 - cosine) ** 5
    assert agrees(runs(scene), (reflected, 1 - reflected, 0))


@every_integrator
@pytest.mark.parametrize(("fuzz", "cosine"), [(0, 0.1), (0.5, 0.9), (0.5, 0.2), (1, 0.6), (0.02, 0.01)])
def test_metal_absorbs_what_its_fuzz_sends_below_the_surface(integrator, fuzz, cosine):
    """Heights on a sphere are uniform. The lamp around it all is what shadow rays sample."""
    scene = scene_with(0, (0, cosine, np.sqrt(1 - cosine**2)), metal=tirt.Metal(0.8, fuzz), sky=tirt.Light(1))
    scene.quads.append(tirt.Quad((-9, 0, -9), (0, 0, 18), (18, 0, 0), "metal"))
    scene.spheres.append(tirt.Sphere((1, 2, 3), 30, "sky"))
    assert agrees(runs(scene, integrator=integrator), 0.8 * min(1, (1 + cosine / fuzz) / 2) if fuzz else 0.8)


def floor_under_ball(radius, centre, centre2=None, two_sided=True):
    scene = scene_with(0, (3, 1e-4, 0), 1e-7, floor=tirt.Lambertian(0.5), lamp=tirt.Light(6, two_sided))
    scene.quads.append(tirt.Quad((-9, 0, -9), (0, 0, 18), (18, 0, 0), "floor"))
    scene.spheres.append(tirt.Sphere(centre, radius, "lamp", centre2))
    return scene


@every_integrator
@pytest.mark.parametrize(("radius", "centre"), [(1, (-1, 2, 2)), (1, (0, 1.001, 0))], ids=["aside", "just above"])
def test_a_sphere_lamp_lights_a_floor_by_its_solid_angle(integrator, radius, centre):
    images = runs(floor_under_ball(radius, centre), integrator=integrator, max_depth=2, spp=256)
    exact = 0.5 * 6 * radius**2 * centre[1] / np.linalg.norm(centre) ** 3
    assert agrees(images, exact) and not agrees(images, 1.03 * exact)


@pytest.mark.parametrize(("radius", "height"), [(1e-7, 1), (1e3, 1e9)])
def test_a_sphere_lamp_that_is_nearly_a_point(radius, height):
    image = tirt.render(floor_under_ball(radius, (0, height, 0)), max_depth=2).mean
    np.testing.assert_allclose(image, 3 * (radius / height) ** 2, rtol=1e-4)


@every_integrator
def test_a_moving_lamp(integrator):
    """The mean of 1 / h² as h goes from 2 to 4 is 1/8."""
    assert agrees(runs(floor_under_ball(1, (0, 2, 0), (0, 4, 0)), integrator=integrator, max_depth=2), 3 / 8)


@every_integrator
@pytest.mark.parametrize("two_sided", [True, False])
def test_a_sphere_lamp_from_inside(integrator, two_sided):
    scene = floor_under_ball(20, (5, 9, -3), two_sided=two_sided)
    assert agrees(runs(scene, integrator=integrator, max_depth=2), 3 * two_sided)


def test_a_scene_is_compiled_only_for_what_its_shapes_use():
    scene = tirt.load_scene("cornell")
    scene.materials |= {"glass": tirt.Dielectric(1.5), "marble": tirt.Lambertian(tirt.Noise(1))}
    assert pack(scene, 1, 1).program.scene == Features((tirt.Box, tirt.Quad), materials=(tirt.Lambertian, tirt.Light))
    cover = pack(tirt.load_scene("cover"), 1, 1).program
    assert cover.scene == Features((tirt.Sphere,), False, (tirt.Dielectric, tirt.Lambertian, tirt.Light, tirt.Metal))
    assert not cover.lamps.shapes and not cover.lights
