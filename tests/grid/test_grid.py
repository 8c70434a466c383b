"""The grids against the linear scan, and on layouts that suit no grid."""

import numpy as np
import pytest
from support import agree, empty_scene, runs

import tirt
from tirt.grid import builder, grouping
from tirt.runtime.prelude import DeviceArray, Template, ti, vec3
from tirt.shapes.rays import Hit, Ray
from tirt.world.device_scene import upload_world
from tirt.world.free_flight import transmittance
from tirt.world.intersection import intersect, is_visible
from tirt.world.lighting import pdf_any_light
from tirt.world.packing import pack

RAYS = 20_000
LAYOUTS = {
    "even": lambda random, count: random.uniform(-8, 8, (count, 3)),
    "flat": lambda random, count: random.uniform(-12, 12, (count, 3)) * (1, 0, 1),
    "lattice": lambda random, count: random.integers(-6, 6, (count, 3)).astype(float),
    "clusters": lambda random, count: random.normal(0, 1.5, (count, 3)) + 60 * random.integers(2, size=(count, 1)),
    "heavy tails": lambda random, count: random.standard_cauchy((count, 3)) * 2,
}


def mixed_scene(layout, seed, count=1200):
    """Every kind of shape, as surface, lamp and medium. On the lattice, faces coincide and lie along the axes."""
    random, scene = np.random.default_rng(seed), empty_scene(lookfrom=(3, 9, 20))
    scene.materials = {"matte": tirt.Lambertian(0.7), "lamp": tirt.Light(2), "fog": tirt.Medium(0.8, 0.3)}
    for row, place in enumerate(LAYOUTS[layout](random, count)):
        size, name = 10 ** random.normal(-0.3, 0.3), random.choice(["matte", "matte", "lamp", "fog"])
        u, v, turn = *random.normal(0, size, (2, 3)), random.uniform(0, 90)
        if layout == "lattice":
            size, (u, v), turn = 0.5, random.permutation(np.eye(3))[:2], 0
        if row % 3 == 0:
            scene.spheres.append(tirt.Sphere(place, size, name, place + u if row % 2 else None))
        elif row % 3 == 1 or name == "fog":
            scene.boxes.append(
                tirt.Box(
                    (0, 0, 0), np.abs(u + v) + size * (layout != "lattice") + np.abs(np.cross(u, v)), name, turn, place
                )
            )
        else:
            scene.quads.append(tirt.Quad(place, u, v, name))
    return tirt.load_scene(scene)


@ti.kernel
def trace(world: Template, rays: DeviceArray, found: DeviceArray):
    for i in range(rays.shape[0]):
        ray = Ray(vec3(rays[i, 0], rays[i, 1], rays[i, 2]), vec3(rays[i, 3], rays[i, 4], rays[i, 5]), 0.7)
        hit = intersect(world, ray)
        found[i, 0], found[i, 1] = hit.face, hit.t
        found[i, 2], found[i, 3] = transmittance(world, ray, 9), pdf_any_light(world, ray)


def rays_for(packed, random):
    """From in and around the grids and from inside shapes; in any direction, along an axis, or within a cell's face."""
    rows = random.integers(len(packed.tables["surface_grids"]["low"]), size=RAYS)
    grid = {name: column[rows] for name, column in packed.tables["surface_grids"].items()}
    in_cells, direction = random.uniform(-0.2, 1.2, (RAYS, 3)) * grid["size"], random.normal(size=(RAYS, 3))
    along = random.random((RAYS, 3)) < 0.25
    along[along.all(axis=1), 0] = False
    in_cells = np.where(random.random((RAYS, 1)) < 0.5, np.where(along, in_cells.round(), in_cells), in_cells)
    origin, direction[along] = grid["low"] + in_cells / grid["cells_per_unit"], 0
    origin[::5] = random.choice(packed.tables["all sphere"]["center"], RAYS // 5) + random.normal(
        0, 0.05, (RAYS // 5, 3)
    )
    return np.c_[origin, direction / np.linalg.norm(direction, axis=1, keepdims=True)].astype(np.float32)


def disagreements(scene, monkeypatch):
    """How many rays find another face, distance, transmittance or lamp pdf through the grids than by the scan."""

    def traced(packed):
        found = np.empty((RAYS, 4), np.float32)
        trace(upload_world(packed), rays, found)
        return found

    gridded = pack(scene, 1, 1, sums_over_lights=True)
    assert {"surface_grids", "medium_grids", "lamp_grids"} <= set(gridded.tables)
    rays = rays_for(gridded, np.random.default_rng(0))
    monkeypatch.setattr(grouping, "MOST_SCANNED", 10**6)
    ours, theirs = traced(gridded), traced(pack(scene, 1, 1, sums_over_lights=True))
    assert (theirs[:, 0] >= 0).mean() > 0.2 and (theirs[:, 2] < 1).mean() > 0.05 and (theirs[:, 3] > 0).mean() > 0.05
    return np.sum((ours[:, 0] != theirs[:, 0]) | ~np.isclose(ours, theirs, rtol=1e-3, atol=1e-5).all(axis=1))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_grids_find_what_the_scan_finds(layout, seed, monkeypatch):
    assert disagreements(mixed_scene(layout, seed), monkeypatch) == 0


def test_planted_bug_bounds_a_little_too_small(monkeypatch):
    monkeypatch.setattr(builder, "PADDING", -1e-3)
    assert disagreements(mixed_scene("even", 0), monkeypatch) > 0


@ti.kernel
def look_for(world: Template, rays: DeviceArray, hits: DeviceArray, seen: DeviceArray):
    for i in range(rays.shape[0]):
        ray = Ray(vec3(rays[i, 0], rays[i, 1], rays[i, 2]), vec3(rays[i, 3], rays[i, 4], rays[i, 5]), 0.7)
        seen[i] = is_visible(world, ray, Hit(hits[i, 1], ti.i32(hits[i, 0])), 1e-5 * hits[i, 1], True)


@pytest.mark.parametrize("layout", ["even", "lattice"])
def test_a_shadow_ray_sees_the_nearest_face_and_none_behind_it(layout):
    packed = pack(mixed_scene(layout, 0), 1, 1, sums_over_lights=True)
    world, rays = upload_world(packed), rays_for(packed, np.random.default_rng(0))
    nearest, behind = np.empty((2, RAYS, 4), np.float32)
    trace(world, rays, nearest)
    further = np.minimum(nearest[:, 1:2], 99) + 0.01
    trace(world, np.c_[rays[:, :3] + further * rays[:, 3:], rays[:, 3:]], behind)
    behind[:, 1:2] += further
    for hits, expected in ((nearest, 1), (behind, 0)):
        lamps = (hits[:, 0] >= 0) & (packed.tables["faces"]["lamp_density"][hits[:, 0].astype(int)] > 0)
        lamps &= (hits[:, 0] == nearest[:, 0]) == expected  # a sphere's far side has the face of its near one
        seen = np.empty(lamps.sum(), np.int32)
        look_for(world, rays[lamps], hits[lamps], seen)
        assert len(seen) > 200 and (seen == expected).all()


def test_a_render_is_the_same_through_grids_and_under_every_integrator(monkeypatch):
    scene = mixed_scene("even", 0, count=300)
    naive = runs(scene, integrator="naive", spp=256, first_seed=100)
    assert agree(runs(scene), naive) and agree(runs(scene, integrator="mixture", spp=256), naive)
    monkeypatch.setattr(grouping, "MOST_SCANNED", 10**6)
    assert agree(runs(scene, spp=16), naive)


def test_the_final_scenes_cluster_gets_a_grid_of_its_own():
    tables = pack(tirt.load_scene("final"), 1, 1).tables
    extents = tables["surface_grids"]["size"] / tables["surface_grids"]["cells_per_unit"]
    np.testing.assert_allclose(sorted(extents[:, 1]), [101, 185], rtol=0.01)
    assert len(tables["scanned sphere"]["face"]) == 6


def awkward_scene(kind, count):
    random, scene = np.random.default_rng(0), empty_scene(1, size=8)
    scene.materials["matte"] = tirt.Lambertian(0.5)
    centres, radii = random.uniform(-1, 1, (count, 3)), np.full(count, 0.01)
    if kind == "long thin quads":
        scene.quads = [tirt.Quad(-centre, 2 * centre, centre[::-1] * (1e-4, 2e-4, 0), "matte") for centre in centres]
        return scene
    if kind == "one far outlier":
        centres[0] = 1e11
    elif kind == "outliers at every scale":
        centres *= 10 ** random.uniform(0, 11, (count, 1))
    elif kind == "every size":
        radii = 10 ** random.uniform(-12, -1, count)
    elif kind == "in a line":
        centres, radii = centres * (1e3, 0, 0), 50 * radii
    elif kind == "in one spot":
        centres, radii = 0 * centres, 100 * radii
    elif kind == "specks in one spot":
        centres, radii = 0 * centres + 0.3, 1e-10 * radii
    scene.spheres = [tirt.Sphere(centre, radius, "matte") for centre, radius in zip(centres, radii, strict=True)]
    return scene


@pytest.mark.parametrize(
    "kind",
    [
        *("one far outlier", "outliers at every scale", "every size", "in a line"),
        *("in one spot", "specks in one spot", "long thin quads"),
    ],
)
def test_a_scene_that_suits_no_grid_stays_small_and_right(kind, monkeypatch):
    count, scene = 4000, tirt.load_scene(awkward_scene(kind, 4000))
    tables = pack(scene, 1, 1).tables
    cells = sum(table["size"].prod(axis=1).sum() for name, table in tables.items() if name.endswith("_grids"))
    assert (
        0 < cells <= builder.CELLS_PER_SHAPE * count
        and np.sum(tables["entries"]["face and next"][:, 0] >= 0) <= 32 * count
    )
    gridded = tirt.render(scene, spp=4).mean
    monkeypatch.setattr(grouping, "MOST_SCANNED", 10**6)
    assert np.mean(gridded != tirt.render(scene, spp=4).mean) < 0.02


def test_an_outlier_does_not_slow_the_rest():
    with_it, without = (pack(tirt.load_scene(awkward_scene(kind, 4000)), 1, 1) for kind in ("one far outlier", ""))
    assert with_it.cost < 2 * without.cost < 200
