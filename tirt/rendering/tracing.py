"""Replays samples of one pixel through the renderer's own path loop, and writes each bounce down."""

from collections.abc import Iterator

import numpy as np

from tirt.base.arrays import Array
from tirt.description.scene import Scene
from tirt.integrators.integrator import Integrator
from tirt.kinds.contracts import explained
from tirt.materials.material import Material
from tirt.media.volume import Volume
from tirt.rendering import methods
from tirt.rendering.accumulation import cut_short
from tirt.rendering.kernel import Launch, launch_of, open_job
from tirt.rendering.options import Options
from tirt.rendering.paths import Path, bounce, first_ray, start_path
from tirt.rendering.schedule import fixed_members
from tirt.rendering.traces import Bounce, Trace
from tirt.runtime import backend
from tirt.runtime.prelude import DeviceArray, Ref, ti, vec3
from tirt.sampling.sampler import Sample, Sampler
from tirt.shapes.rays import Ray
from tirt.world.device_scene import World
from tirt.world.packing import Packed
from tirt.world.shading import Shading

SAMPLES_AT_A_TIME = 2**14
NOTES = ("origin", "direction", "point", "normal", "next", "weight", "throughput", "light", "face, pdf, goes on")
Note = ti.types.vector(3 * len(NOTES), ti.f32)


@ti.kernel
def _replay(  # type: ignore[no-untyped-def]
    world: Ref[World],
    integrator: Ref[Integrator],
    sampler: Ref[Sampler],
    launch: Launch,
    totals: DeviceArray,
    notes: DeviceArray,
):
    """Fills `totals` with the radiance of a run of samples, and `notes` with the bounces of the first."""
    for row in range(totals.shape[0]):
        sample = Sample(strata=launch.strata, stride=launch.stride)
        pixel, _ = open_job(launch, 0, sample)
        sample.index += row
        path, goes_on = start_path(world, sampler, sample, pixel), True
        while goes_on:
            ray, before = path.ray, path.state.radiance
            goes_on = bounce(world, integrator, sampler, sample, path, launch.max_depth)
            if row == 0:
                _note(world, ray, path, path.state.radiance - before, goes_on, notes)
        eye = first_ray(world, sampler, sample, pixel).origin  # the path itself skips the camera's clearance
        for axis in ti.static(range(3)):
            totals[row, axis] = path.state.radiance[axis]
            if row == 0:
                notes[0, axis] = eye[axis]


@ti.func
def _note(world: Ref[World], ray: Ref[Ray], path: Ref[Path], light: vec3, goes_on: ti.u1, notes: Ref[Array]) -> None:
    point, normal, numbers = vec3(0), vec3(0), vec3(path.hit.face, path.state.pdf, ti.select(goes_on, 1, 0))
    if path.hit.face >= 0:
        surface = Shading(world, world.program.scene, ray, path.hit)
        point, normal = surface.point, surface.normal
    after = path.ray.direction, path.weight, path.state.throughput
    note = Note(ray.origin, ray.direction, point, normal, *after, light, numbers)
    for place in range(note.n):
        notes[path.state.depth - 1, place] = note[place]


class Tracer:
    """Traces samples of a scene that is on the device as `world`."""

    def __init__(self, scene: Scene, packed: Packed, world: World, options: Options) -> None:
        self.scene, self.packed, self.world, self.options = scene, packed, world, options

    def brightest(self, x: int, y: int, samples: int) -> int:
        """The number of the brightest of a pixel's first samples. One that is not finite beats all."""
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

    def _run(self, x: int, y: int, first: int, count: int) -> tuple[Array, Array]:
        options = self.options
        launch = launch_of(fixed_members(options) | {"first_pixel": y * options.width + x, "first_sample": first})
        totals, notes = np.zeros((count, 3), np.float32), np.zeros((options.max_depth, Note.n), np.float32)
        integrator, sampler = map(methods.on_device, (methods.integrator_of(options), methods.sampler_of(options)))
        with explained():
            _replay(self.world, integrator, sampler, launch, totals, notes)
        return totals, notes

    def _bounces(self, notes: Array) -> Iterator[tuple[Bounce, str]]:
        """The bounces, each with why the path ends there, if it does."""
        throughput = np.ones(3)
        for depth, row in enumerate(notes, 1):
            note = dict(zip(NOTES, row.reshape(-1, 3), strict=True))
            if not note["direction"].any():
                raise cut_short()
            face, pdf, goes_on = note["face, pdf, goes on"].tolist()
            ray = _triple(note["origin"] + self.packed.origin), _triple(note["direction"])
            if face < 0:
                yield Bounce(*ray, None, None, None, None, None, None, None, _triple(note["light"])), "left the scene"
                return
            key, number = self.packed.shape_of(self.scene, int(face))
            name = getattr(self.scene, key)[number].material
            material = self.scene.materials[name]
            step = Bounce(
                *ray,
                shape=f"{key}[{number}]",
                material=name,
                kind=material.kind_name,
                point=_triple(note["point"] + self.packed.origin),
                normal=None if isinstance(material, Volume) else _triple(note["normal"]),
                pdf=pdf if goes_on and pdf else None,
                throughput=_triple(note["throughput"]) if goes_on else None,
                light=_triple(note["light"]),
            )
            if not goes_on:
                yield step, self._why_it_ends(depth, material, throughput, note)
                return
            yield step, ""
            throughput = note["throughput"]

    def _why_it_ends(self, depth: int, material: Material, throughput: Array, note: dict[str, Array]) -> str:
        if not material.scatters:
            return "hit a lamp"
        if depth == self.options.max_depth:
            return "reached the most rays that a path may have"
        if not note["next"].any():
            return "was given no next ray"
        if (throughput * note["weight"]).any():
            return str(methods.integrator_of(self.options).ending)
        if note["next"] @ note["normal"] <= 0 and not isinstance(material, Volume):
            return "was absorbed, as its next direction points into the surface"
        return "was absorbed, as its throughput times the albedo is 0"


def _triple(numbers: Array) -> tuple[float, float, float]:
    x, y, z = (numbers + 0).tolist()  # adding 0 turns -0 into 0
    return x, y, z
