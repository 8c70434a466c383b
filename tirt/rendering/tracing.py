"""Replays samples of one pixel through the renderer's own path loop, and writes each bounce down."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tirt.base import arrays
from tirt.components.rays import Surface
from tirt.description.scene import Dielectric, Light, Material, Medium, Scene
from tirt.packing.tables import Packed
from tirt.rendering.accumulation import cut_short
from tirt.rendering.kernel import Launch, launch_of, open_job
from tirt.rendering.options import Options
from tirt.rendering.schedule import fixed_members
from tirt.rendering.traces import Bounce, Trace
from tirt.runtime import backend
from tirt.runtime.prelude import Array, Template, ti, vec3
from tirt.sampling.samplers import Sample, sampler_named
from tirt.transport.integrators import bounce, first_ray, start_path
from tirt.transport.intersection import shade
from tirt.transport.world import World

SAMPLES_AT_A_TIME = 2**14
NOTES = ("origin", "direction", "point", "normal", "colour", "throughput", "light", "numbers")
GOES_ON = -2  # the numbers are the face, the pdf, and this or else the cosine of the direction not taken
Note = ti.types.vector(3 * len(NOTES), ti.f32)


@ti.kernel
def _replay(world: Template, integrator: Template, sampler: Template, launch: Launch, totals: Array, notes: Array):  # type: ignore[no-untyped-def]
    """Fills `totals` with the radiance of a run of samples, and `notes` with the bounces of the first."""
    for row in range(totals.shape[0]):
        sample = Sample(strata=launch.strata, stride=launch.stride)
        pixel, _ = open_job(launch, 0, sample)
        sample.index += row
        path, total, goes_on = start_path(world, sampler, sample, pixel), vec3(0), True
        while goes_on:
            ray, path.radiance = path.ray, vec3(0)
            goes_on = bounce(world, integrator, sampler, sample, path, launch.max_depth)
            total += path.radiance
            if row == 0:
                _note(world, ray, path, goes_on, notes)
        eye = first_ray(world, sampler, sample, pixel).origin  # the path itself skips the camera's clearance
        for axis in ti.static(range(3)):
            totals[row, axis] = total[axis]
            if row == 0:
                notes[0, axis] = eye[axis]


@ti.func
def _note(world: Template, ray: Template, path: Template, goes_on: ti.u1, notes: Template) -> None:
    surface, colour = Surface(), vec3(0)
    if path.hit.face >= 0:
        surface, material = shade(world, world.has, ray, path.hit)
        colour = material.colour
    numbers = vec3(path.hit.face, path.pdf, ti.select(goes_on, GOES_ON, path.ray.direction.dot(surface.normal)))
    note = Note(
        ray.origin, ray.direction, surface.point, surface.normal, colour, path.throughput, path.radiance, numbers
    )
    for place in range(note.n):
        notes[path.depth - 1, place] = note[place]


class Tracer:
    """For a scene that is on the device as `world`."""

    def __init__(self, scene: Scene, packed: Packed, world: World, options: Options) -> None:
        self.scene, self.packed, self.world, self.options = scene, packed, world, options

    def brightest(self, x: int, y: int, samples: int) -> int:
        """Of a pixel's first samples. One that is not finite beats all."""
        best, highest = 0, -np.inf
        for first in range(0, samples, SAMPLES_AT_A_TIME):
            sums = self._run(x, y, first, min(SAMPLES_AT_A_TIME, samples - first))[0].sum(axis=1, dtype=float)
            if not np.isfinite(sums).all():
                return first + int(np.isfinite(sums).argmin())
            if sums.max() > highest:
                best, highest = first + int(sums.argmax()), sums.max()
        return best

    def trace(self, x: int, y: int, sample: int) -> Trace:
        totals, notes = self._run(x, y, sample, 1)
        bounces, ends = zip(*self._bounces(notes), strict=True)
        return Trace(x, y, sample, _triple(totals[0]), ends[-1], list(bounces), self.options, str(backend.name()))

    def _run(self, x: int, y: int, first: int, count: int) -> tuple[arrays.Array, arrays.Array]:
        options = self.options
        launch = launch_of(fixed_members(options) | {"first_pixel": y * options.width + x, "first_sample": first})
        totals, notes = np.zeros((count, 3), np.float32), np.zeros((options.max_depth, Note.n), np.float32)
        _replay(self.world, options.integrator, sampler_named(options.sampler), launch, totals, notes)
        return totals, notes

    def _bounces(self, notes: arrays.Array) -> Iterator[tuple[Bounce, str]]:
        """Each with why the path ends there, if it does."""
        throughput = np.ones(3)
        for depth, row in enumerate(notes, 1):
            note = dict(zip(NOTES, row.reshape(-1, 3), strict=True))
            if not note["direction"].any():
                raise cut_short()
            face, pdf, cosine = note["numbers"].tolist()
            ray = _triple(note["origin"] + self.packed.origin), _triple(note["direction"])
            if face < 0:
                yield Bounce(*ray, None, None, None, None, None, None, None, _triple(note["light"])), "left the scene"
                return
            key, number = self.packed.shape_of(self.scene, int(face))
            name, goes_on = getattr(self.scene, key)[number].material, cosine == GOES_ON
            material = self.scene.materials[name]
            step = Bounce(
                *ray,
                shape=f"{key}[{number}]",
                material=name,
                kind=str(material.__struct_config__.tag),
                point=_triple(note["point"] + self.packed.origin),
                normal=None if isinstance(material, Medium) else _triple(note["normal"]),
                pdf=pdf if goes_on and pdf else None,
                throughput=_triple(note["throughput"]) if goes_on else None,
                light=_triple(note["light"]),
            )
            if not goes_on:
                yield step, self._why_it_ends(depth, material, (throughput * note["colour"]).any(), cosine)
                return
            yield step, ""
            throughput = note["throughput"]

    def _why_it_ends(self, depth: int, material: Material, reflects: Any, cosine: float) -> str:
        if isinstance(material, Light):
            return "hit a lamp"
        if depth == self.options.max_depth:
            return "reached the most rays that a path may have"
        if not reflects:
            return "was absorbed, as its throughput times the albedo is 0"
        if cosine <= 0 and not isinstance(material, Dielectric | Medium):
            return "was absorbed, as its next direction points into the surface"
        return "lost at Russian roulette" if self.options.integrator == "mis" else "ran out of throughput"


def _triple(numbers: arrays.Array) -> tuple[float, float, float]:
    x, y, z = (numbers + 0).tolist()  # adding 0 turns -0 into 0
    return x, y, z
