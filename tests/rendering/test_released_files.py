"""Renders that a released tirt stored still load, resume and merge. Never write those files again."""

import shutil

import numpy as np
import OpenEXR
import pytest
from support import DATA

import tirt

STORED = DATA / "0.5.0"


@pytest.mark.parametrize(("name", "scene"), [("finished", 12), ("unfinished", 12), ("textured", 2)])
def test_it_loads_whole_and_resumes(name, scene, folder):
    stored = tirt.load_render(shutil.copy(STORED / f"{name}.exr", "a.exr"))
    np.testing.assert_array_equal(stored.mean, OpenEXR.File("a.exr").channels()["RGB"].pixels)
    assert stored.finished == (name != "unfinished") and np.isfinite(stored.error_bound)
    resumed = tirt.render(scene, spp=2 * stored.spp + 64, out="a.exr", resume=True)
    assert resumed.seconds > stored.seconds and (resumed.samples == 2 * stored.spp + 64).all()
    assert tirt.compare(resumed, scene=scene, spp=4096).verdict != "differs"


def test_they_merge_with_a_new_render():
    parts = [STORED / f"{name}.exr" for name in ("finished", "merged", "unfinished")]
    merged = tirt.merge(parts, tirt.render(12, width=8, height=6, spp=16, seed=5))
    assert merged.seeds == (1, 2, 3, 4, 5) and merged.spp == 144 + tirt.load_render(parts[2]).spp
