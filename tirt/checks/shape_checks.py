"""Checks of shapes and lights."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from tirt.base.arrays import Array, dot, length, unit
from tirt.checks.directions import FEWER_SAMPLES, Check, claim, follows, is_amount, is_close, on_rows
from tirt.checks.directions import random_directions as directions
from tirt.checks.directions import uniform_numbers as uniform
from tirt.description.scene import Camera, Scene
from tirt.formats.scene_files import load_scene
from tirt.kinds.kind import provides
from tirt.kinds.views import stack
from tirt.lights.light_source import LightSource
from tirt.materials import Lambertian, Light
from tirt.runtime.prelude import Several, ti, vec3
from tirt.shapes.rays import FAR, Hit, Ray
from tirt.shapes.shape import Shape
from tirt.world import lighting
from tirt.world.device_scene import upload_world
from tirt.world.geometry import bounds_of
from tirt.world.intersection import blocked_by, intersect
from tirt.world.packing import Packed, pack
from tirt.world.shading import Shading

RAYS, TIME = 20_000, 0.3
MOVES = "it stays where it is when the camera moves, as it does if its places are of the type tirt.Point"


def _packed(eye: Array, lookat: Array, **contents: Any) -> Packed:
    camera = Camera(tuple(eye), tuple(lookat), 40, (0.1, 0.9, 0.2))
    return pack(
        load_scene(Scene(camera, 0, materials={"matte": Lambertian(1), "lamp": Light(1)}, **contents)), 1, 1, True
    )


def shape_checks(shape: Shape) -> Iterator[Check]:
    matte, lamp = (msgspec.structs.replace(shape, material=name) for name in ("matte", "lamp"))
    one, two = (stack(type(shape), [shape] * count) for count in (1, 2))
    alone, together = ({**each.packed(), **vars(bounds_of(each))} for each in (one, two))
    is_same = [np.allclose(alone[name], together[name], equal_nan=True) for name in alone]
    yield claim("its host code treats each row apart, as NumPy does with axis=-1", is_same)

    box = bounds_of(one).whole()
    centre, radius = box.centres(), float(length(box.high - box.low)) / 2
    origins = centre + 3 * radius * directions(RAYS, 4)
    aims = unit(centre + 1.5 * (uniform(RAYS) - 0.5) * (box.high - box.low + 0.01 * radius) - origins)
    packed, other = (_packed(origin, centre, shapes=[matte]) for origin in origins[:2])
    world, kind, has_span = upload_world(packed), type(shape), provides(type(shape), "span")

    @ti.func
    def trace(origin: vec3, direction: vec3) -> Several:
        ray = Ray(origin, direction, TIME)
        hit, enter = intersect(world, ray), 0.0
        surface = Shading(world, world.program.scene, ray, Hit(hit.t, ti.max(hit.face, 0)))
        if ti.static(has_span):
            enter = world.shape(kind, 0, world.program.scene, TIME).span(ray)[0]
        sooner = blocked_by(world, world.program.scene, 0, ray, 0.99 * hit.t)[0]
        return ti.select(hit.face < 0, FAR, hit.t), surface.normal, surface.above, vec3(surface.uv, 0), enter, sooner

    def traced(origins: Array, aims: Array, scene: Packed = packed) -> Array:
        upload_world(scene)
        return run(origins - scene.origin, aims)

    run = on_rows(trace)
    hits = (everywhere := traced(origins, aims))[0, :, 0] < FAR / 2
    yield Check("rays that are aimed at its bounds can hit it", float(hits.any()), f"{hits.sum()} of {RAYS} do")
    yield claim(MOVES, is_close(traced(origins, aims, other)[0], everywhere[0]), 0.99)
    (t, normal, above, uv, enter, sooner), origins, aims = everywhere[:, hits], origins[hits], aims[hits]
    points, step = origins + t * aims, 1e-3 * radius
    yield claim("its hits lie within its bounds", (points >= box.low - step) & (points <= box.high + step))
    yield claim("it gives no hit past t_max", sooner == 0, 0.999)
    yield claim(
        "its normals are unit vectors, and its uv finite", (np.abs(length(normal) - 1) < 1e-3) & is_amount(uv**2)
    )
    beside = origins + step * directions(len(points), 5)
    along = unit(beside + traced(beside, aims)[0].clip(0, 9 * radius) * aims - points)
    yield claim("its normals are perpendicular to it", np.abs(dot(along, normal)) < 0.05, 0.9)
    yield claim("the way back from a hit is clear", traced(above + packed.origin, -aims)[0] > t, 0.995)
    yield claim("it is hit from behind too", traced(points + step * aims, -aims)[0] < 2 * step, 0.98)
    if has_span:
        yield claim("its span starts at the first hit", is_close(enter, t), 0.99)
    for eye in (origins[0], centre + 1.1 * radius * normal[0]) if shape.can_be_lamp() else ():
        yield _light_follows_its_pdf("as a lamp, its samples follow its pdf", _packed(eye, centre, shapes=[lamp]), eye)


def _light_follows_its_pdf(what: str, packed: Packed, point: Array) -> Check:
    world = upload_world(packed)

    @ti.func
    def sample(origin: vec3, u: vec3) -> vec3:
        light = lighting.sample_light(world, Ray(origin, time=TIME), u.z, u.xy)
        return ti.select(light.pdf > 0, light.direction, 0)

    @ti.func
    def pdf(origin: vec3, direction: vec3) -> ti.f32:
        return lighting.pdf_any_light(world, Ray(origin, direction, TIME))

    density, origin = on_rows(pdf), point - packed.origin
    return follows(what, on_rows(sample)(origin, uniform(FEWER_SAMPLES))[0], lambda rows: density(origin, rows)[0])


def light_checks(light: LightSource) -> Iterator[Check]:
    points = directions(RAYS, 4) * 10 ** (4 * uniform(RAYS)[:, 2:] - 1)
    packed, other = (_packed(eye, np.zeros(3), lights=[light]) for eye in np.array([(0, 0, 1.0), (3, -1, 2)]))
    world, kind = upload_world(packed), type(light)

    @ti.func
    def sample(point: vec3, u: vec3) -> Several:
        drawn = world.lights.view(world.lights[0], kind).sample(point, u.xy)
        return drawn.direction, drawn.radiance, drawn.pdf, drawn.distance

    @ti.func
    def evaluate(direction: vec3) -> Several:
        return lighting.sky_radiance(world, direction), lighting.sky_pdf(world, direction)

    if provides(kind, "radiance_from"):
        seen, highest = on_rows(evaluate)(directions(RAYS, 5))[0], np.max(stack(kind, [light]).highest_radiance())
        yield claim("its radiance is from 0 to `highest_radiance`", is_amount(seen, 1.001 * highest - seen))
    if provides(kind, "sample"):
        direction, radiance, pdf, distance = (run := on_rows(sample))(points - packed.origin, uniform(RAYS))
        shines = pdf[:, 0] > 0
        yield claim("its samples are finite and not negative", is_amount(radiance, pdf, distance))
        yield claim("its directions are unit vectors", np.abs(length(direction[shines]) - 1) < 1e-3)
        if provides(kind, "radiance_from"):
            its_own = np.hstack([*on_rows(evaluate)(direction)])
            yield claim(
                "a sample has the radiance and pdf of its direction",
                is_close(np.c_[radiance, pdf], its_own)[shines],
                0.99,
            )
            yield _light_follows_its_pdf("its samples follow its pdf", packed, np.zeros(3))
        upload_world(other)
        yield claim(MOVES, np.abs(run(points - other.origin, uniform(RAYS))[0] - direction) < 1e-3, 0.99)
