import json
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from support import interrupted_at

import tirt

pytestmark = pytest.mark.usefixtures("folder")


def part(seed, spp=16, **options):
    return tirt.render(**{"scene": 4, "width": 16, "spp": spp, "seed": seed, "out": f"{seed}.exr"} | options)


def test_parts_count_by_their_samples(run):
    short, long = part(1, 16), part(2, 48)
    status, out, _ = run("merge 1.exr 2.exr --out all.exr --json")
    merged = tirt.load_render("all.exr")
    np.testing.assert_allclose(merged.mean, 0.25 * short.mean + 0.75 * long.mean, rtol=1e-6)
    np.testing.assert_allclose(merged.stderr, np.hypot(0.25 * short.stderr, 0.75 * long.stderr), rtol=1e-6)
    assert status == 0 and {"spp": 64, "seeds": [1, 2]}.items() <= json.loads(out).items()
    assert run("merge ?.exr --out all.png")[1].startswith("all.png: 16 x 16, 64 spp from 2 seeds, relative error")


def test_one_render_is_converted_and_can_still_be_resumed(run, short_launches):
    interrupted_at(0.5, scene=4, width=32, spp=64, out="a.exr").save("expected.png")
    assert run("merge a.exr --out a.png")[0] == 0 and Path("a.png").read_bytes() == Path("expected.png").read_bytes()
    assert run("merge a.exr --out a.exr")[0] == 2 and tirt.render(4, out="a.exr", resume=True).spp == 64


def test_merging_in_steps_is_merging_at_once():
    parts = [part(seed, spp) for seed, spp in enumerate((4, 9, 30))]
    at_once, in_steps = tirt.merge(parts), tirt.merge(tirt.merge("0.exr", parts[1]), Path("2.exr"), out="all.exr")
    np.testing.assert_allclose([in_steps.mean, in_steps.stderr], [at_once.mean, at_once.stderr], rtol=1e-5)
    assert tirt.load_render("all.exr").seeds == (0, 1, 2)
    with pytest.raises(tirt.InputError, match="is a merge"):
        tirt.render(4, spp=100, out="all.exr", resume=True)


@pytest.mark.parametrize("lengths", [(16, 64), (1,) * 8, (1, 1, 16)])
def test_merged_errors_are_the_real_spread(lengths):
    seeds = iter(range(10**6))
    merges = [tirt.merge(part(next(seeds), spp, out=None, nostrat=True) for spp in lengths) for _ in range(24)]
    real = np.var([merged.mean for merged in merges], axis=0, ddof=1).mean()
    reported = [np.mean(merged.stderr**2) for merged in merges]
    assert abs(np.mean(reported) - real) < 6 * np.std(reported) / np.sqrt(24)  # both sides have about that error


def test_an_interrupted_part_counts_pixel_by_pixel(short_launches):
    begun, whole = interrupted_at(0, scene=4, width=32, spp=64, seed=1, out="1.exr"), part(2, width=32)
    merged, reached = tirt.merge("1.exr", "2.exr"), begun.samples > 0
    assert 0 < reached.mean() < 1 and (merged.samples == begun.samples + 16).all() and merged.spp == 16
    np.testing.assert_array_equal(merged.mean[~reached], whole.mean[~reached])
    assert (merged.mean[reached] != whole.mean[reached]).any() and np.isfinite(merged.stderr).all()
    with pytest.raises(tirt.InputError, match="holds an unfinished render"):
        tirt.merge(whole, part(3, width=32), out="1.exr")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scene": 10}, "another scene, 'cornell'"),
        ({"width": 17}, "size 17 x 17, not 16 x 16"),
        ({"max_depth": 2}, "max depth 2, not 50"),
        ({"nostrat": True}, "sampler independent, not sobol"),
    ],
)
def test_mismatches_are_refused(run, options, message):
    part(1), part(2, **options)
    assert run("merge 1.exr 2.exr --out all.exr") == (
        2,
        "",
        f"tirt: 2.exr: does not go with 1.exr, as it has {message}\n",
    )
    assert not Path("all.exr").exists()


@pytest.mark.parametrize("files", ["1.exr 1.exr", "1.exr copy.exr", "longer.exr 1.exr", "2.exr both.exr"])
def test_no_sample_counts_twice(run, files):
    tirt.merge(part(1), part(2), out="both.exr"), part(1, 32, out="longer.exr"), shutil.copy("1.exr", "copy.exr")
    status, _, err = run(f"merge {files} --out all.exr")
    assert status == 2 and "samples would count twice" in err


def test_memory_does_not_grow_with_the_number_of_files():
    def peak(count):
        tracemalloc.start()
        tirt.merge(f"{seed}.exr" for seed in range(count))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    sizes = [part(seed, 2, width=128).mean.nbytes for seed in range(20)]
    assert peak(20) < peak(3) + sizes[0] / 2
