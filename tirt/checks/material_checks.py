"""Checks of materials, media and textures."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tirt.base import interruptions
from tirt.base.arrays import Array, length
from tirt.base.values import number_between
from tirt.checks import directions
from tirt.checks.directions import FEWER_SAMPLES, Check, claim, follows, is_amount, is_close, on_rows, random_directions
from tirt.description.scene import Camera, Scene
from tirt.formats.scene_files import load_scene
from tirt.materials import Light
from tirt.materials.material import Material
from tirt.media.volume import Volume
from tirt.runtime import backend
from tirt.runtime.prelude import Ref, Several, ti, vec3
from tirt.shapes import Sphere
from tirt.shapes.rays import Hit, Ray
from tirt.textures.texture import Texture, levels_of
from tirt.world.device_scene import upload_world
from tirt.world.packing import pack
from tirt.world.shading import Shading

DEGREES = (10, 45, 80)
SPOT = np.array([0.48, 0.8, 0.36])  # on a unit sphere; askew, so that no axis is special


class Ball:
    """A unit sphere of a material, on the device. Its functions take a ray's origin and direction, one unit away."""

    def __init__(self, material: Material, eye: tuple[float, float, float] = (0, 0, 5)) -> None:
        scene = Scene(Camera(eye, (0, 0, 0), 40), materials={"it": material}, spheres=[Sphere((0, 0, 0), 1, "it")])
        self.packed = pack(load_scene(scene), 1, 1)
        world, has_lobes = upload_world(self.packed), material.has_lobes

        @ti.func
        def shading(origin: Ref[vec3], direction: Ref[vec3]) -> Any:
            return Shading(world, world.program.scene, Ray(origin, direction), Hit(1, 0))

        @ti.func
        def sample(origin: vec3, direction: vec3, wo: vec3, u: vec3) -> Several:
            hit = shading(origin, direction)
            drawn = hit.sample_bsdf(wo, u.z * has_lobes, u.xy)
            return drawn.wi, drawn.weight, drawn.pdf, drawn.eta, drawn.is_delta, hit.expected_weight()

        @ti.func
        def evaluate(origin: vec3, direction: vec3, wo: vec3, wi: vec3) -> Several:
            return shading(origin, direction).eval_bsdf(wo, wi)

        @ti.func
        def emitted(origin: vec3, direction: vec3, wo: vec3) -> vec3:
            return shading(origin, direction).emitted_along(wo)

        self.sample, self.evaluate, self.emitted = map(on_rows, (sample, evaluate, emitted))

    def ray_to(self, point: Array, is_front: bool = True) -> tuple[Array, Array]:
        return 2 * point * is_front - self.packed.origin, -point if is_front else point


def _wo(degrees: float) -> Array:
    sine = math.sin(math.radians(degrees))
    return np.array([0.6 * sine, -0.8 * sine, math.cos(math.radians(degrees))])


@interruptions.remembered()
@backend.running()
def check_material(material: Material, degrees: float = 45) -> Check:
    """Holds the directions that a material scatters into against its pdf, for one angle of incidence."""
    wo, ball = _wo(number_between("degrees", degrees, 0, 89)), Ball(material)
    ray = ball.ray_to(SPOT)
    wi, weight, *_, is_delta, _ = ball.sample(*ray, wo, directions.uniform_numbers())
    goes_on = (weight + ball.evaluate(*ray, wo, wi)[1]).any(axis=1, keepdims=True) & (is_delta.all() | (is_delta == 0))
    what = f"{type(material).__name__} follows its pdf at {degrees}°"
    return follows(what, wi * goes_on, lambda rows: ball.evaluate(*ray, wo, rows)[1])


def material_checks(material: Material) -> Iterator[Check]:
    ball, anywhere = Ball(material), random_directions(FEWER_SAMPLES, 3)
    above = np.c_[anywhere[:, :2], np.abs(anywhere[:, 2])]
    if emit := getattr(material, "emit", None):
        radiance = ball.emitted(*ball.ray_to(anywhere), above[::-1])[0]
        yield claim("it emits from 0 to `emit`", is_amount(radiance, 1.001 * levels_of(emit)[1] - radiance))
    sides = [True] if isinstance(material, Volume) else [True, False]
    for is_front, degrees in itertools.product(sides, DEGREES) if material.scatters else ():
        ray, wo, where = ball.ray_to(SPOT, is_front), _wo(degrees), f"at {degrees}°" + " from behind" * (not is_front)
        for check in _scattering_checks(material, ball, ray, wo, anywhere):
            yield Check(f"{check.what} {where}", check.p_value, check.detail)
    if material.is_reciprocal:
        ray, others = ball.ray_to(SPOT), above[::-1]
        there, back = ball.evaluate(*ray, above, others)[0], ball.evaluate(*ray, others, above)[0]
        if not isinstance(material, Volume):
            there, back = there / others[:, 2:], back / above[:, 2:]
        yield claim("it is reciprocal", is_close(there, back), 0.99)


def _scattering_checks(material: Material, ball: Ball, ray: Any, wo: Array, anywhere: Array) -> Iterator[Check]:
    wi, weight, pdf, eta, is_delta, expected_weight = ball.sample(*ray, wo, directions.uniform_numbers(FEWER_SAMPLES))
    (f, its_pdf), (f_anywhere, pdf_anywhere) = ball.evaluate(*ray, wo, wi), ball.evaluate(*ray, wo, anywhere)
    goes_on, is_smooth = weight.any(axis=1), (is_delta[:, 0] == 0) & wi.any(axis=1)
    yield claim("weights, f and pdfs are finite and not negative", is_amount(weight, f_anywhere, pdf_anywhere))
    yield claim("its directions are unit vectors", np.abs(length(wi[goes_on]) - 1) < 1e-3)
    if (drawn := wi * (is_smooth & (goes_on | its_pdf.any(axis=1)))[:, None]).any() or pdf_anywhere.any():
        yield follows("its samples follow its pdf", drawn, lambda rows: ball.evaluate(*ray, wo, rows)[1])
    yield claim("a sample's pdf is that of eval_pdf", is_close(pdf, its_pdf)[is_smooth & goes_on], 0.99)
    yield claim("a sample's weight is eval / pdf", is_close(weight * its_pdf, f)[is_smooth], 0.99)
    yield claim("it samples wherever f is not 0", pdf_anywhere[f_anywhere > 0] > 0, 0.999)
    energy = weight * np.where(eta > 0, eta, 1) ** 2
    excess = energy.mean(axis=0) - 5 * energy.std(axis=0) / math.sqrt(len(energy))
    yield Check("it conserves energy", float(excess.max() <= 1.0001), f"it gives back {energy.mean(axis=0).max():.3f}")
    yield claim("its expected weight is 0 only where its weights are", expected_weight[goes_on].any(axis=1))
    if material.is_opaque:
        yield claim("it is opaque", np.r_[wi[goes_on, 2], anywhere[f_anywhere.any(axis=1), 2]] >= 0)
    if material.is_specular:
        yield claim("it is specular", f_anywhere == 0)
    if material.is_diffuse:
        yield claim("it is diffuse, with no delta lobe", is_smooth[goes_on])


def texture_checks(texture: Texture) -> Iterator[Check]:
    points, colours = random_directions(FEWER_SAMPLES, 3), []
    for eye in ((0, 0, 5), (3, -1, 2)):
        ball = Ball(Light(texture), eye)
        colours.append(ball.emitted(*ball.ray_to(points), (0, 0, 1))[0])
    yield claim("its colours are finite and not negative", is_amount(colours[0]))
    yield claim(
        "no colour is above the highest that `mean_and_highest` gives",
        colours[0] <= 1.001 * texture.mean_and_highest()[1],
    )
    is_same = np.abs(colours[0] - colours[1]) <= 0.01 * colours[0].max()
    yield claim("it stays where it is when the camera moves, as with surface.position", is_same, 0.99)
