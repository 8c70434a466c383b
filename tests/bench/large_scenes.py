"""The benchmark's parts for scenes of many shapes, and the scenes that nothing was tuned to."""

import resource
from statistics import median

import numpy as np
from timing import apart, timed

import tirt
from tirt.world.packing import pack


def show_times(cases, backend):
    for name, (scene, options) in cases.items():
        results, walls = zip(*(timed(tirt.render, scene, backend=backend, **options) for _ in range(6)), strict=True)
        done, seconds = results[0].options, median(result.seconds for result in results[1:])
        times = f"render {seconds * 1000:8.1f} ms  call {median(walls[1:]) * 1000:8.1f} ms  first {walls[0]:4.1f} s"
        print(f"  {name:28} {f'{done.width} x {done.height}, {done.spp} spp':22} {times}")


def field(count):
    """The cover, its small spheres spread as densely over a larger and larger ground."""
    scene, random = tirt.load_scene("cover"), np.random.default_rng(0)
    side, small = round(count**0.5), scene.spheres[4:]
    scene.spheres[0] = tirt.Sphere((0, -1e6, 0), 1e6, "ground")
    places = np.indices((side, side)).reshape(2, -1).T - side // 2 + 0.9 * random.random((side**2, 2))
    materials = (small[row].material for row in random.integers(len(small), size=side**2).tolist())
    scene.spheres[4:] = [
        tirt.Sphere((x, 0.2, z), 0.2, name) for (x, z), name in zip(places.tolist(), materials, strict=True)
    ]
    return scene


def with_lamps(count, lowest):
    """The Cornell box, its lamp replaced by small ones that hang at random between that height and 554."""
    scene, random = tirt.load_scene("cornell"), np.random.default_rng(0)
    scene.quads.pop()
    side = (130 * 105 / count) ** 0.5
    for corner in random.uniform((20, lowest, 20), (500, 554, 500), (count, 3)):
        scene.quads.append(tirt.Quad(corner, (side, 0, 0), (0, 0, side), "lamp"))
    return scene


def glowing_cover(count):
    """A field of 2,000 spheres at night, of which that many are lamps."""
    scene = field(2000)
    scene.background, scene.materials["lamp"] = 0, tirt.Light(4)
    for row in np.random.default_rng(0).permutation(2000)[:count]:
        scene.spheres[4 + row].material = "lamp"
    return scene


def with_boxes(count):
    """The Cornell box with a cloud of small boxes."""
    scene, random = tirt.load_scene("cornell-empty"), np.random.default_rng(0)
    size = 150 / count ** (1 / 3)
    for place, angle in zip(
        random.uniform(50, 450, (count, 3)).tolist(), random.uniform(0, 90, count).tolist(), strict=True
    ):
        scene.boxes.append(tirt.Box((0, 0, 0), (size, size, size), "white", angle, tuple(place)))
    return scene


def with_spheres(centres, radii):
    scene = tirt.load_scene("cornell-empty")
    radii = np.broadcast_to(radii, len(centres)).tolist()
    scene.spheres = [
        tirt.Sphere(tuple(centre), radius, "white") for centre, radius in zip(centres.tolist(), radii, strict=True)
    ]
    return scene


def with_quads(count, length, width):
    scene, random = tirt.load_scene("cornell-empty"), np.random.default_rng(0)
    for corner, u, v in random.uniform(-1, 1, (count, 3, 3)) * [[100], [length], [width]] + [[278], [0], [0]]:
        scene.quads.append(tirt.Quad(corner, u, v, "white"))
    return scene


def room_with_a_gap():
    """The Cornell box, its lamp behind a false ceiling that leaves a gap along one wall."""
    scene = tirt.load_scene("cornell")
    scene.quads.append(tirt.Quad((40, 480, 0), (515, 0, 0), (0, 0, 555), "white"))
    scene.materials["lamp"].emit = 150
    return scene


def cloud_of_glass():
    scene = with_spheres(np.random.default_rng(0).uniform(100, 450, (2000, 3)), 8)
    scene.materials["glass"] = tirt.Dielectric(1.5)
    for sphere in scene.spheres:
        sphere.material = "glass"
    return scene


HARD_SCENES = {
    "a gap": room_with_a_gap,
    "200 lamps": lambda: with_lamps(200, 400),
    "glass cloud": cloud_of_glass,
    "20,000 boxes": lambda: with_boxes(20_000),
}


def scene_named(name):
    return tirt.load_scene(HARD_SCENES[name]() if name in HARD_SCENES else name)


def many_shapes(backend):
    spp, random = 64 if backend == "cuda" else 1, np.random.default_rng(0)
    cases = {f"field of {count:,} spheres": (field(count), {"width": 1280, "spp": spp}) for count in (500, 100_000)}
    for count in (10, 1000):
        cases[f"{count:,} lamps in the ceiling"] = with_lamps(count, 554), {"spp": spp}
        cases[f"{count:,} of them, mixture"] = with_lamps(count, 554), {"spp": spp, "integrator": "mixture"}
        cases[f"{count:,} lamps in the field"] = glowing_cover(count), {"spp": spp}
        cases[f"{count:,} lamps at many heights"] = with_lamps(count, 500), {"spp": spp}
    cases |= {f"{count:,} boxes": (with_boxes(count), {"spp": spp}) for count in (30, 1000, 20_000)}
    cloud = random.uniform(100, 450, (20_000, 3))
    awkward = {
        "cloud of 20,000 spheres": with_spheres(cloud, 3),
        "and one far outlier": with_spheres(np.r_[cloud, [[1e9] * 3]], 3),
        "in 40 clusters": with_spheres(cloud[:40].repeat(500, axis=0) + random.normal(0, 3, cloud.shape), 0.3),
        "radii from 0.01 to 10": with_spheres(cloud, 10 ** random.uniform(-2, 1, len(cloud))),
        "all in one spot": with_spheres(278 + cloud / 1e4, 80),
        "20,000 long thin quads": with_quads(20_000, 170, 0.3),
    }
    cases |= {name: (scene, {"width": 600 if backend == "cuda" else 60, "spp": 1}) for name, scene in awkward.items()}
    print("Median of five warm calls")
    show_times(cases, backend)


def own_materials(count):
    scene = field(count)
    for row, sphere in enumerate(scene.spheres):
        sphere.material = str(row)
        scene.materials[sphere.material] = tirt.Lambertian((0.5, row / len(scene.spheres), 0.5))
    return scene


def pack_and_render(make, backend):
    def gigabytes():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20

    scene = make(1_000_000)
    seconds, packing = timed(lambda: pack(tirt.load_scene(scene), 1, 1))[1], gigabytes()
    result, call = timed(tirt.render, scene, spp=64 if backend == "cuda" else 1, backend=backend)
    first = f"first call {call:.1f} s, {gigabytes():.2f} GB"
    return f"{seconds:.1f} s, {packing:.2f} GB; {first}; render {result.seconds * 1000:.0f} ms"


def a_million(backend):
    print("Checking and packing a million shapes. Memory is the process's peak, the scene itself included")
    for make in (field, own_materials, with_boxes):
        print(f"  {make.__name__:14} {apart(pack_and_render, make, backend)}")
