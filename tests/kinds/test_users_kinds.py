"""Kinds from outside, in scenes whose image is known."""

import math

import numpy as np
import pytest
from support import agree, agrees, empty_scene, example, poster, runs

import tirt
from tirt import ti, vec3, warps


def floor(lookfrom=(3, 1e-3, 0), **materials):
    """A narrow view of the origin, on a floor of albedo 0.5."""
    scene = empty_scene(0, lookfrom, 1e-6, size=8)
    scene.materials = {"floor": tirt.Lambertian(0.5), **materials}
    scene.quads.append(tirt.Quad((-9, 0, -9), (0, 0, 18), (18, 0, 0), "floor"))
    return scene


@pytest.mark.parametrize("integrator", ["mis", "mixture"])
def test_a_tube_lamp_lights_a_floor_by_its_form_factor(integrator):
    """From its axis, its inside fills the ring between sin² θ = 1/2 and 1/10. From afar it hides half of itself."""
    scene = floor(lamp=tirt.Light(6))
    scene.shapes.append(example("cylinder")((0, 1, 0), 1, 2, "lamp"))
    images = runs(scene, integrator=integrator, max_depth=2, spp=256)
    assert agrees(images, 3 * 0.4) and not agrees(images, 3 * 0.41)

    scene.shapes[0].base = (2, 0.5, 1)
    angle, height = np.meshgrid(np.linspace(0, math.tau, 2001)[1:], 0.5 + (np.arange(500) + 0.5) / 250)
    x, z = 2 + np.cos(angle), 1 + np.sin(angle)
    scene.materials["lamp"].two_sided = False
    facing = np.maximum(-x * np.cos(angle) - z * np.sin(angle), 0)
    exact = 3 / math.pi * np.mean(facing * height / (x * x + z * z + height**2) ** 2) * 2 * math.tau
    assert agrees(runs(scene, integrator=integrator, max_depth=2, spp=256), exact)


def test_a_two_sided_tube_hides_its_own_far_side_and_many_go_in_a_grid():
    scene, tube, random = floor(lamp=tirt.Light(6)), example("cylinder"), np.random.default_rng(0)
    scene.camera = tirt.Camera((6, 4, 3), (0, 0, 0), 40)
    for number, (x, z) in enumerate(random.uniform(-3, 3, (60, 2))):
        scene.shapes.append(tube((x, 0.2, z), 0.25, 1, "floor" if number % 3 else "lamp"))
    assert agree(runs(scene, spp=256), runs(scene, spp=512, integrator="naive", first_seed=100))


def test_a_point_light_follows_the_inverse_square_law_and_a_wall_hides_it():
    scene, bulb = floor(), example("bulb")
    scene.lights = [bulb((1, 2, 2), (27, 54, 0)), bulb((0, 1, 0), 1)]
    exact = 0.5 / math.pi * (np.array([2, 4, 0]) + 1)
    assert agrees(runs(scene, max_depth=2), exact)
    scene.quads.append(tirt.Quad((-9, 0, -9), (0, 3, 0), (18, 0, 0), "floor"))  # with the floor, a room
    scene.lights[0].position = (0, 2, -12)
    assert agrees(runs(scene, max_depth=2), 0.5 / math.pi)
    for integrator in ("naive", "mixture", "random-walk"):
        with pytest.raises(tirt.InputError, match=r"no ray can hit lights\[0\], a bulb.*use mis"):
            tirt.render(scene, integrator=integrator)


@pytest.mark.parametrize("integrator", ["mis", "naive", "mixture"])
def test_a_light_at_infinity_adds_to_the_background_and_to_a_lamp(integrator):
    class Cap(tirt.LightSource):
        """Within 30° of +y."""

        level: float

        def highest_radiance(self):
            return self.level

        @ti.func
        def radiance_from(self, direction):
            return vec3(self.level * (direction.y > 0.75**0.5))

        @ti.func
        def pdf_from(self, direction):
            return warps.pdf_cone(1 - 0.75**0.5) * (direction.y > 0.75**0.5)

        @ti.func
        def sample(self, point, u):
            direction = warps.sample_cone(u, 1 - 0.75**0.5).yzx
            return tirt.LightSample(direction, tirt.FAR, self.radiance_from(direction), self.pdf_from(direction))

    scene = floor(lamp=tirt.Light(11))
    scene.background, scene.lights = 0.25, [tirt.Sky(0.75, 0.75), Cap(8), Cap(4)]
    scene.spheres.append(tirt.Sphere((-4, 3, 0), 1, "lamp"))
    exact = 0.5 * (1 + 12 / 4 + 10 * 3 / 125)
    images = runs(scene, integrator=integrator, max_depth=2, spp=256)
    assert agrees(images, exact) and not agrees(images, 1.02 * exact)
    assert integrator != "mis" or tirt.check(Cap(8))


@pytest.mark.parametrize("integrator", ["mis", "naive"])
def test_lobes_transmission_and_emission(integrator):
    """A sheet that glows, mirrors a red sky, and lets a green lamp through diffusely."""

    class Paper(tirt.Material):
        through: tirt.Albedo
        emit: tirt.Paint

        @ti.func
        def eval_pdf(self, wo, wi):
            return self.through * warps.pdf_cosine(-wi.z), 0.6 * warps.pdf_cosine(-wi.z)

        @ti.func
        def sample(self, wo, u_lobe, u):
            drawn = tirt.BSDFSample(wo * vec3(-1, -1, 1), vec3(0.3 / 0.4), is_delta=True)
            if u_lobe < 0.6:
                wi = -warps.sample_cosine(u)
                drawn = tirt.BSDFSample(wi, self.through / 0.6, self.eval_pdf(wo, wi)[1])
            return drawn

    paper = Paper(tirt.Checker(100, (0, 0.5, 0), (0, 0.5, 0)), tirt.Checker(100, (0, 0, 2), (0, 0, 2)))
    scene = floor((1, 1, 0), floor=paper, lamp=tirt.Light((0, 8, 0)))
    scene.background = (1, 0, 0)
    scene.spheres.append(tirt.Sphere((0, -2, 0), 1, "lamp"))
    assert agrees(runs(scene, integrator=integrator, max_depth=2, spp=256), (0.3, 0.5 * 8 / 4, 2))
    assert integrator != "mis" or tirt.check(paper)


def test_a_phase_function():
    """Light that is scattered once, straight on, from a thin layer of Henyey and Greenstein's haze."""

    class Haze(tirt.Medium):
        g: float

        @ti.func
        def eval_pdf(self, wo, wi):
            pdf = (1 - self.g**2) / (4 * math.pi * (1 + self.g**2 + 2 * self.g * wo.dot(wi)) ** 1.5)
            return self.albedo * pdf, pdf

        @ti.func
        def sample(self, wo, u_lobe, u):
            cosine = (1 + self.g**2 - ((1 - self.g**2) / (1 - self.g + 2 * self.g * u.x)) ** 2) / (2 * self.g)
            wi = warps.turn_to(-wo, warps.sample_sphere(tirt.vec2(ti.math.clamp((1 - cosine) / 2, 0, 1), u.y)))
            return tirt.BSDFSample(wi, self.albedo, self.eval_pdf(wo, wi)[1])

    scene = empty_scene(vfov=1e-3, size=8)
    scene.materials["haze"] = Haze(1, 0.3, 0.5)
    scene.boxes.append(tirt.Box((-1, -1, 0), (1, 1, 1), "haze"))
    scene.lights.append(example("bulb")((0, 0, -1e5), 1e10))
    assert agrees(runs(scene, max_depth=2, spp=256), 0.3 * math.exp(-0.3) * 0.75 / (4 * math.pi * 0.125))
    assert tirt.check(scene.materials["haze"])


def test_textures_that_blend_and_choose_nest_in_any_order():
    class Mix(tirt.Texture):
        one: tirt.Paint
        other: tirt.Paint

        @ti.func
        def evaluate(self, surface):
            return self.one + surface.uv.y * 0 + self.other * ti.floor(surface.position.x - 100)

    texture = tirt.Checker(4, 7, Mix(tirt.Checker(1, 0.5, 0.25), Mix(1, 2)))
    image = tirt.render(poster(texture, 18, 3, (100, 0, 0), 1 / 3)).mean[1, 1::3, 0]
    assert image.tolist() == [0.5, 0.25 + 3, 0.5 + 10, 0.25 + 21, 7, 7]


def test_oren_nayar_without_roughness_is_matte_and_the_balance_heuristic_is_another_estimator():
    scene, options = tirt.load_scene("cornell"), {"width": 16, "spp": 16, "max_depth": 2}
    plain = tirt.render(scene, **options).mean
    balanced = runs(scene, integrator=example("balance")(), **options)
    assert (balanced[0] != plain).any() and agree(balanced, runs(scene, first_seed=100, **options))
    scene.materials["white"] = example("oren_nayar")(0.73, 0)
    np.testing.assert_allclose(tirt.render(scene, **options).mean, plain, 1e-4, 1e-7)


def test_ambient_occlusion_within_a_distance_sees_the_walls_of_a_room():
    """A ceiling at height 1 hides, within a distance of 2, all but the directions more than 60° from the normal."""
    scene = floor()
    scene.quads += [tirt.Quad((-9, 1, -9), (0, 0, 18), (18, 0, 0), "floor")]
    assert agrees(runs(scene, integrator=example("ambient_occlusion")(2)), 0.25)


@pytest.mark.parametrize(("radius", "distance"), [(1000, 2), (1, 5), (1, 300)])
def test_a_sphere_by_the_books_own_quadratic_has_no_acne(radius, distance):
    """Under a uniform sky, a ray that met it twice would bring 0.25 or less."""

    class Ball(tirt.Shape):
        center: tirt.Point
        radius: float
        material: str

        def bounds(self):
            return self.center - self.radius, self.center + self.radius

        @ti.func
        def intersect(self, ray, t_max):
            h = ray.direction.dot(self.center - ray.origin)
            discriminant = h * h - ((self.center - ray.origin).norm_sqr() - self.radius**2)
            root = ti.sqrt(ti.max(discriminant, 0))
            t = ti.select(h > root, h - root, h + root)
            return discriminant > 0 and 0 < t <= t_max, t, 0

        @ti.func
        def normal_at(self, point):
            return (point - self.center).normalized()

    scene = empty_scene(1, np.multiply(distance, (0.8, 0.5, 0.3)), 150 / distance, size=64)
    scene.materials["matte"] = tirt.Lambertian(0.5)
    scene.shapes.append(Ball((0, -radius, 0), radius, "matte"))
    image = tirt.render(scene, spp=1).mean
    assert np.isin(image, (0.5, 1)).mean() > 0.995 and (image == 0.5).mean() > 0.1


def test_a_weight_that_is_not_finite_is_reported():
    class Broken(tirt.Lambertian):
        @ti.func
        def sample(self, wo, u_lobe, u):
            return tirt.BSDFSample(vec3(0, 0, 1), vec3(ti.log(u.x - 2)), 1)

    with pytest.warns(tirt.RenderWarning, match="samples were not finite"):
        assert tirt.render(floor(floor=Broken(0.5)), spp=4).non_finite == 8 * 8 * 4
