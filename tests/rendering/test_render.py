"""`tirt.render`: options, reproducibility, reuse, interruption and non-finite samples."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from support import SAMPLERS, empty_scene, interrupted_at, random_scene

import tirt
from tirt.rendering import recent
from tirt.runtime.prelude import ti


def test_a_result(backend):
    result = tirt.render(4, width=12, height=7, spp=3)
    assert (result.mean.shape, result.spp, result.backend, result.non_finite) == ((7, 12, 3), 3, backend, 0)
    assert result.seconds > 0
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).mean, result.mean)


@pytest.mark.parametrize(("size", "shape"), [({}, (225, 400)), ({"width": 32}, (18, 32)), ({"height": 9}, (9, 16))])
def test_one_side_keeps_the_aspect(size, shape):
    assert tirt.render(tirt.Scene(empty_scene().camera), spp=1, **size).mean.shape[:2] == shape


def test_stratified_rounds_down_to_a_square_and_says_so():
    with pytest.warns(tirt.RenderWarning, match="9 spp, not 15"):
        assert tirt.render(width=4, spp=15, sampler="stratified").spp == 9


def test_nostrat_selects_independent():
    image = tirt.render(width=8, nostrat=True).mean
    np.testing.assert_array_equal(image, tirt.render(width=8, sampler="independent").mean)
    assert (image != tirt.render(width=8).mean).any()


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_seed_alone_decides_the_pixels(sampler, request):
    options = {"width": 33, "spp": 25, "sampler": sampler}
    image = tirt.render(seed=2**32 - 1, **options).mean
    assert (image != tirt.render(seed=1, **options).mean).mean() > 0.5
    request.getfixturevalue("short_launches")
    np.testing.assert_array_equal(image, tirt.render(seed=2**32 - 1, **options).mean)


def test_renders_from_several_threads_do_not_mix():
    def image(seed):
        return tirt.render(width=40, spp=16, seed=seed).mean

    expected = [image(seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as threads:
        np.testing.assert_array_equal(list(threads.map(image, range(8))), expected)


def test_further_calls_compile_and_allocate_nothing():
    first, runtime = tirt.render(width=8, spp=1).mean, ti.lang.impl.get_runtime()

    def made():
        return sum(len(kernel.compiled_kernels) for kernel in runtime.kernels), runtime.prog.get_snode_tree_size()

    before, random = made(), np.random.default_rng(0)
    assert before[0] > 0
    for seed in range(1000):
        scene = random_scene(seed, lamps=seed % 5) if seed % 2 else tirt.load_scene([4, 6, 7, 10][seed // 2 % 4])
        scene.camera.vfov, scene.camera.defocus_angle = random.uniform(20, 90), seed % 3
        width, height, spp, max_depth = random.integers(1, 20, 4)
        tirt.render(scene, width=width, height=height, spp=spp, max_depth=max_depth, seed=seed)
    assert made() == before
    np.testing.assert_array_equal(tirt.render(width=8, spp=1).mean, first)


def test_an_image_larger_than_the_smallest_film():
    assert (tirt.render(empty_scene(0.5), width=1100, height=500, spp=2).mean == 0.5).all()


def test_an_interrupted_render_keeps_its_samples(short_launches):
    partial = interrupted_at(0.5, width=64, spp=64)
    assert 32 <= partial.spp < 64
    # The bottom half is one job behind the rows that the last launch reached.
    np.testing.assert_array_equal(partial.mean[32:], tirt.render(width=64, spp=partial.spp).mean[32:])


def test_pixels_that_an_interrupted_render_never_reached_are_nan(short_launches):
    partial = interrupted_at(0, scene=empty_scene(0.5, size=100))
    assert partial.spp == 0 and (partial.mean[0] == 0.5).all() and np.isnan(partial.mean[-1]).all()


@pytest.mark.parametrize("poison", [np.nan, np.inf])
def test_non_finite_samples_are_counted_and_left_out(poison, monkeypatch):
    """No scene that passes the checks has any, so one is planted behind them: a lamp over half the pixel."""

    def poisoned(*arguments, pack=recent.pack):
        packed = pack(*arguments)
        packed.tables["materials"]["colour0"][0, 1] = poison
        return packed

    monkeypatch.setattr(recent, "pack", poisoned)
    scene = empty_scene(background=0.5, size=1)
    scene.materials["lamp"] = tirt.Light(1)
    scene.quads.append(tirt.Quad((0, -9, 0), (9, 0, 0), (0, 18, 0), "lamp"))
    with pytest.warns(tirt.RenderWarning, match="512 samples were not finite"):
        result = tirt.render(scene, spp=1024)
    assert result.non_finite == 512 and (result.mean == 0.5).all() and (result.samples == 512).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"spp": True}, "spp: must be a whole number"),
        ({"spp": "64"}, "spp: must be a whole number"),
        ({"width": 2.5}, "width: must be a whole number"),
        ({"seed": -1}, "seed: must be a whole number"),
        ({"time": "1"}, "time: must be a number"),
        ({"resume": True}, "resume: continues an .exr file"),
        ({"debug": "false"}, "debug: must be true or false"),
        ({"gamma": 2}, "gamma: needs out"),
        ({"out": "a.tiff"}, "unknown extension"),
        ({"scene": None}, "unknown scene"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(tirt.InputError, match=message) as caught:
        tirt.render(**options, progress=pytest.fail)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_result_is_an_array_and_a_picture(folder):
    result = tirt.render(width=8, spp=2, out="a.png")
    assert np.asarray(result) is result.mean and np.asarray(result, float).dtype == float
    assert not np.shares_memory(np.array(result), result.mean)
    assert result._repr_png_() == (folder / "a.png").read_bytes()


def test_a_scene_changed_in_place_is_not_mistaken_for_the_last_one(folder):
    def colour():
        return tirt.render(scene, spp=1).mean[8, 8].tolist()

    scene, emit = empty_scene(), np.array([1.0, 0, 0])
    scene.materials["lamp"] = tirt.Light(emit)
    scene.quads.append(tirt.Quad((-9, -9, 0), (18, 0, 0), (0, 18, 0), "lamp"))
    assert colour() == colour() == [1, 0, 0]
    emit[1] = 2
    assert colour() == [1, 2, 0]
    tirt.check_material(tirt.Lambertian(1))  # puts another scene on the device
    assert colour() == [1, 2, 0]
    for path in ("a.png", str(folder.resolve() / "a.png")):
        scene.materials["lamp"].emit = tirt.Image(path)
        for name, expected in (("blue", [0, 0, 1]), ("white", [1, 1, 1])):
            Image.new("RGB", (1, 1), name).save("a.png")
            assert colour() == expected
    (folder / "a.png").rename("b.png")
    with pytest.raises(tirt.InputError, match="no image file"):
        colour()
    scene.materials["lamp"].emit = tirt.Image("link.png")
    Image.new("RGB", (1, 1), "red").save("a.png")
    for target, expected in (("a.png", [1, 0, 0]), ("b.png", [1, 1, 1])):
        (folder / "link.png").unlink(missing_ok=True)
        (folder / "link.png").symlink_to(target)
        assert colour() == expected
    scene.quads[0].material = "lump"
    with pytest.raises(tirt.InputError, match="unknown material"):
        colour()
