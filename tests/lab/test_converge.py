import csv
import json

import numpy as np
from PIL import Image
from support import empty_scene

import tirt
from tirt.images import writing


def half_covered_row():
    """Each pixel is half lamp, so an independent sample has a variance of 1/4."""
    scene = empty_scene(vfov=0.01)
    scene.render = tirt.RenderDefaults(2000, 1)
    scene.materials["lamp"] = tirt.Light(1)
    scene.quads.append(tirt.Quad((-9, 0, 0), (18, 0, 0), (0, 9, 0), "lamp"))
    return scene


def test_independent_samples_have_the_error_of_a_coin():
    found = tirt.converge(half_covered_row(), sampler="independent", spp=64, runs=8)
    tolerance = 4 * np.sqrt(2 / (2000 * 8))  # of a mean of squared normals
    assert [row["spp"] for row in found.rows] == [1, 4, 16, 64]
    for row in found.rows:
        expected = np.array([0.25, 0.25 / (0.5**2 + 0.01)]) / row["spp"]
        np.testing.assert_allclose([row["mse"], row["rel_mse"]], expected, rtol=tolerance)
        assert abs(row["bias_squared"]) < 4 * row["bias_squared_stderr"]
        np.testing.assert_allclose(row["variance"] + row["bias_squared"], row["mse"])
        np.testing.assert_allclose(row["efficiency"] * row["rel_mse"] * row["seconds"], 1)
    assert abs(found.fits[0]["mse_slope"] + 1) < tolerance / 2


def test_a_short_depth_shows_as_bias():
    found = tirt.converge(4, sampler=["sobol"], width=32, spp=64, max_depth=1)
    deep, short = (tirt.render(4, width=32, spp=1024, max_depth=depth).mean for depth in (50, 1))
    for row in found.rows[1:]:
        np.testing.assert_allclose(row["bias_squared"], np.mean((deep - short) ** 2), rtol=0.02)
    assert found.rows[-1]["variance"] < found.rows[1]["variance"] / 16


def test_the_command_and_its_files(run):
    line = "converge 4 --width 24 --spp 20 --sampler sobol,Independent --integrator mis,naive"
    status, out, err = run(f"{line} --json --csv a.csv --plot a.png")
    found = json.loads(out)
    assert (status, err, len(found["fits"])) == (0, "", 4) and Image.open("a.png").width > 1000
    with open("a.csv") as file:
        assert [float(row["mse"]) for row in csv.DictReader(file)] == [row["mse"] for row in found["rows"]]
    assert [row["spp"] for row in found["rows"]] == [1, 4, 16] * 4
    assert found["fits"][0]["mse_slope"] < found["fits"][2]["mse_slope"] - 0.1
    assert f"{found['rows'][-1]['mse']:.2e}" in run(line)[1]


def test_the_sheet_shows_the_crop_as_a_whole_render_has_it(folder):
    tirt.converge(4, sampler="sobol", width=40, spp=4, crop="6,10,20,12", out="a.png")
    panel = np.asarray(Image.open("a.png"), int)[26:206:15, -308:-8:15]
    assert np.abs(panel - writing.to_bytes(tirt.render(4, width=40, spp=2048).mean[10:22, 6:26])).max() <= 2


def test_the_cornell_boxs_sharpest_edge_is_the_top_of_its_small_box(folder):
    crop = tirt.converge(10, sampler="sobol", width=120, spp=4, out="a.png").crop
    assert crop.x < 70 < crop.x + crop.width and crop.y < 80 < crop.y + crop.height
