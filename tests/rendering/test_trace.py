import json
import re
import shlex

import numpy as np
import pytest
from support import INTEGRATORS, SAMPLERS, empty_scene

import tirt
from tirt.rendering import recent

SMALL = {"width": 12, "spp": 16, "seed": 7}


@pytest.mark.parametrize(
    ("scene", "sampler", "integrator"),
    [(10, *method) for method in zip((*SAMPLERS, "sobol"), INTEGRATORS, strict=True)] + [(9, "sobol", "mis")],
)
def test_a_pixels_traces_average_to_that_pixel(scene, sampler, integrator):
    options = SMALL | {"sampler": sampler, "integrator": integrator}
    image = tirt.render(scene, **options).mean
    for y, x in (divmod(int(image.sum(axis=2).argmax()), 12), (9, 4), (7, 8)):
        traces = [tirt.trace(scene, x, y, sample=sample, **options) for sample in range(16)]
        np.testing.assert_allclose(np.mean([each.radiance for each in traces], axis=0), image[y, x], 1e-3, 1e-7)
        for each in traces:
            np.testing.assert_allclose(np.sum([step.light for step in each.bounces], axis=0), each.radiance, 1e-5)
        brightest = tirt.trace(scene, x, y, sample="brightest", **options)
        assert sum(brightest.radiance) == max(sum(each.radiance) for each in traces)


def test_planted_bug_the_traces_of_another_seed_miss_the_pixel():
    radiances = [tirt.trace(10, 4, 9, sample=sample, **SMALL | {"seed": 8}).radiance for sample in range(16)]
    assert not np.allclose(np.mean(radiances, axis=0), tirt.render(10, **SMALL).mean[9, 4], 1e-3)


def test_bounces_obey_the_geometry_and_name_the_scenes_own_shapes():
    """Packing moves the scene, reorders the shapes, and opens a box that glows into quads."""
    scene = tirt.load_scene(10)
    scene.boxes.insert(0, tirt.Box((400, 0, 50), (500, 100, 150), "lamp"))
    scene.quads.reverse()
    shapes = set()
    for sample in range(60):
        found = tirt.trace(scene, sample % 12, 2 + sample // 6, sample=sample, integrator="naive", **SMALL)
        throughput = np.ones(3)
        for step, after in zip(found.bounces, [*found.bounces[1:], None], strict=True):
            if step.shape is None:
                assert found.end == "left the scene" and not after
                continue
            key, number = re.fullmatch(r"(\w+)\[(\d+)\]", step.shape).groups()
            shape, point = getattr(scene, key)[int(number)], np.array(step.point)
            shapes.add(step.shape)
            assert step.material == shape.material and np.dot(step.normal, step.direction) < 0
            assert np.linalg.norm(np.cross(point - step.origin, step.direction)) < 0.01
            if key == "quads":
                inside = np.linalg.solve(np.c_[shape.u, shape.v, step.normal], point - shape.corner)
                assert np.abs(inside[:2] - 0.5).max() < 0.501 and abs(inside[2]) < 0.01
            if after:
                throughput *= scene.materials[step.material].albedo
                assert step.pdf == pytest.approx(np.dot(step.normal, after.direction) / np.pi, abs=1e-6)
                assert step.throughput == pytest.approx(throughput, rel=1e-4) and step.light == (0, 0, 0)
            elif step.kind == "light":
                assert step.light == pytest.approx(15 * throughput, rel=1e-4) and found.end == "hit a lamp"
    assert {"boxes[0]", "boxes[1]", "boxes[2]"} < shapes and len(shapes) >= 8


@pytest.mark.parametrize(
    ("material", "options", "end"),
    [
        (tirt.Lambertian(1), {"max_depth": 4}, "reached the most rays"),
        (tirt.Lambertian(0), {}, "times the albedo is 0"),
        (tirt.Lambertian(0.3), {}, "Russian roulette"),
        (tirt.Metal(1, 1), {"max_depth": 999}, "points into the surface"),
    ],
)
def test_why_a_path_ends(material, options, end):
    scene = empty_scene()
    scene.materials = {"it": material, "metal": tirt.Metal(1)}
    scene.spheres = [tirt.Sphere((0, 0, 0), 9, "it"), tirt.Sphere((99, 0, 0), 1, "metal")]
    assert end in tirt.trace(scene, 3, 3, **options).end


def test_the_command_prints_a_table_or_json(run):
    status, out, _ = run("trace cornell 4 9 --sample 3 --width 12")
    facts = json.loads(run("trace cornell 4 9 --sample 3 --width 12 --json")[1])
    lines, found = out.splitlines(), tirt.trace(10, 4, 9, sample=3, width=12)
    assert status == 0 and out == f"{found}\n" and len(lines) == len(found.bounces) + 4
    assert lines[2].split() == "ray shape material point normal pdf throughput light added".split()  # noqa: SIM905
    assert facts["radiance"] == list(found.radiance) and facts["bounces"][0]["shape"] == found.bounces[0].shape


def test_a_name_cannot_steer_the_terminal():
    scene = empty_scene()
    scene.materials["\x1b[31m[bold]빨강"] = tirt.Lambertian(0)
    scene.quads.append(tirt.Quad((-9, -9, 0), (18, 0, 0), (0, 18, 0), "\x1b[31m[bold]빨강"))
    assert "\\x1b[31m[bold]빨강" in str(tirt.trace(scene, 3, 3))


def test_the_report_of_a_non_finite_sample_replays_it(run, folder, monkeypatch):
    """No scene that passes the checks has any, so the green wall is poisoned behind them."""

    def poisoned(*arguments, pack=recent.pack):
        packed = pack(*arguments)
        colours = packed.tables["materials"]["colour0"]
        colours[colours[:, 1] == 0.45, 1] = np.nan
        return packed

    monkeypatch.setattr(recent, "pack", poisoned)
    run("scenes 10 --out 'my room.toml'")
    status, _, err = run("render 'my room.toml' --width 9 --spp 25 --seed 3 --sampler stratified --max-depth 6")
    program, *words = shlex.split(err.partition("to see one: ")[2])
    assert (status, program) == (0, "tirt")
    status, out, _ = run(shlex.join(words))
    assert status == 0 and "green (lambertian)" in out and "nan" in out.splitlines()[-1]

    scene = tirt.load_scene(10)
    with pytest.warns(tirt.RenderWarning, match="to see one: tirt.trace") as caught:
        tirt.render(scene, width=9, spp=4)
    assert np.isnan(eval(str(caught[0].message).partition("to see one: ")[2]).radiance).any()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("trace", "trace: needs a scene and a pixel"),
        ("trace 10 5", "trace: needs a scene and a pixel"),
        ("trace 10 600 0", "X: must be a whole number from 0 to 599, not 600; the image is 600 x 600"),
        ("trace 13 0 -1", "Y: must be a whole number from 0 to 224"),
        ("trace 10 0.5 0", "X: must be a whole number"),
        ("trace 10 0 0 --sample darkest", "--sample: must be brightest or a whole number"),
        ("trace 10 0 0 --out a.png", "trace: unknown option"),
    ],
)
def test_bad_input(run, line, message):
    status, out, err = run(line)
    assert (status, out) == (2, "") and err.startswith(f"tirt: {message}") and err.count("\n") == 1
