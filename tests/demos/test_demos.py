import csv
import functools
import json
import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import integrate, stats
from support import FALSE_ALARMS

from tirt import demos
from tirt.demos import distributions
from tirt.runtime.prelude import ti

SIZES = {"pi": 2**25 - 1024, "dirs": 2**20, "buffon": 2**20, "rejection": 2**20, "variance": 2**21, "efficiency": 2**17}
MOST_Z = stats.t.isf(FALSE_ALARMS / 2, 31)


@functools.cache
def tables(demo):
    return demos.run(demo, samples=SIZES.get(demo)).tables


def is_right(row):
    return abs(row["estimate"] - row["exact"]) <= MOST_Z * row["stderr"]


@pytest.mark.parametrize("demo", demos.DEMOS)
def test_only_the_estimates_meant_to_be_wrong_are(demo):
    wrong = [
        (name, next(iter(row.values())))
        for name, table in tables(demo).items()
        for row in table.rows
        if not math.isnan(row.get("stderr", math.nan)) and not is_right(row)
        if not (name == "rare" and row["samples"] == 10_000)  # misses the rare value 37% of the time
    ]
    meant = {
        "integrate": [("hole", "1 on [1, 2], else 0")],
        "variance": [("bessel", "n"), ("bias", "largest"), ("rare", 100), ("rare", 1000)],
    }
    assert wrong == meant.get(demo, [])


def test_pi():
    assert tables("pi")["first"].column("points") == [100_000]
    assert np.diff([0, *tables("pi")["running"].column("points")]).tolist() == [1024 * 2**k for k in range(15)]
    assert tables("pi")["grids"].column("points", grid="jittered") == [10**2, 100**2, 1000**2]
    slopes = tables("pi")["slopes"]
    assert slopes.column("exact") == [-0.5, -0.75] and max(slopes.column("stderr")) < 0.25 / MOST_Z


def test_pi_at_its_default_size(backend):
    report = demos.run("pi")
    points, largest_grid = (report.tables[name].column("points")[-1] for name in ("running", "grids"))
    if backend == "cuda":
        assert (points, largest_grid, report.note) == (2_147_482_624, 10_000**2, "")
    else:
        assert points < 2_147_482_624 and "smaller" in report.note and "2147482624" in report.note


def test_rejection():
    assert tables("rejection")["mean"].column("exact") == pytest.approx([4 / math.pi, 6 / math.pi])
    assert min(tables("rejection")["fit"].column("p")) > FALSE_ALARMS
    tries = np.random.default_rng(0).geometric(math.pi / 6, (100_000, 32))
    (useful,) = tables("rejection")["warp"].column("estimate", shape="ball")
    assert useful == pytest.approx(tries.mean() / tries.max(axis=1).mean(), abs=MOST_Z * 5e-4)


def test_dirs():
    integrals = tables("dirs")["integrals"]
    assert integrals.column("exact") == pytest.approx([4 * math.pi / 3, math.pi / 2, math.pi / 2])
    assert integrals.column("exact_std") == pytest.approx([3.7466, 1.7811, 0.9069], abs=5e-5)
    assert integrals.column("std") == pytest.approx(integrals.column("exact_std"), rel=MOST_Z / 2**10)


def test_integrate():
    by_quadrature = [
        integrate.quad(f, 0, 2)[0] for f in (np.square, lambda x: np.sin(x) ** 5, lambda x: np.log(np.sin(x)))
    ]
    assert tables("integrate")["integrals"].column("exact") == pytest.approx([*by_quadrature, 0])
    deviations = tables("integrate")["importance"].column("std")
    assert deviations == pytest.approx([(256 / 45) ** 0.5, (8 / 9) ** 0.5, 0], rel=MOST_Z / 2**10, abs=1e-14)
    assert is_right(tables("integrate")["hole"].rows[0] | {"exact": 7 / 3})


def test_distributions():
    assert min(tables("distributions")["fit"].column("p")) > FALSE_ALARMS
    assert tables("distributions")["urn"].column("exact") == pytest.approx([0.3, 0.3, 0.3, 0.1])
    assert tables("distributions")["ramp"].column("exact_cdf") == pytest.approx(
        stats.triang(0, scale=2).cdf(np.linspace(0.2, 2, 10))
    )


def test_planted_bug_an_urn_whose_ball_is_put_back(monkeypatch):
    @ti.func
    def urn(numbers, sample):
        blue = ti.cast(numbers.draw(sample, 0) < 0.4, ti.i32)
        return distributions.one_hot(2 * blue.x + blue.y, 4)

    monkeypatch.setattr(distributions, "urn", urn)
    assert demos.run("distributions").tables["fit"].column("p", distribution="urn") < [1e-20]


def test_variance():
    assert is_right(tables("variance")["bessel"].rows[0] | {"exact": 0.8 / 12})
    bias = tables("variance")["bias"]
    assert bias.column("mse") == pytest.approx([1 / 15, 1 / 21], rel=2 * MOST_Z / 2**10.5)
    assert bias.column("mse") == pytest.approx(np.add(bias.column("variance"), bias.column("bias_squared")), rel=1e-5)
    for row in tables("variance")["rare"].rows:
        assert stats.binomtest(round(256 * row["runs_fooled"]), 256, 0.9999 ** row["samples"]).pvalue > FALSE_ALARMS


def test_efficiency_ranks_by_variance_times_time():
    ranking = tables("efficiency")["ranking"]
    costs = np.multiply(ranking.column("variance"), ranking.column("ms")) / 1000 / SIZES["efficiency"]
    assert ranking.column("efficiency") == pytest.approx(1 / costs) and list(costs) == sorted(costs)
    assert ranking.column("variance", estimator="bisected pdf") < ranking.column("variance", estimator="uniform")


def test_dimensions():
    def error(method, dimensions, key="error"):
        return abs(tables("dimensions")["errors"].column(key, method=method, dimensions=dimensions)[0])

    x = np.linspace(0, 1, 256)
    arch = math.pi / 2 * np.sin(math.pi * x)
    assert error("trapezoid", 2) == pytest.approx(
        1 - integrate.trapezoid(integrate.trapezoid(np.outer(arch, arch), x), x)
    )
    assert error("Gauss", 1) < error("Sobol", 1, "stderr") < error("plain", 1, "stderr") / 100
    assert error("plain", 16, "stderr") < error("Gauss", 16) / 10


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("demo", demos.DEMOS)
def test_every_output_at_the_smallest_size(run, demo):
    status, out, err = run(f"demo {demo} --samples 100 --seed 3 --json --csv 표.CSV --plot é.png")
    report = json.loads(out, parse_constant=pytest.fail)
    assert (status, err, report["demo"], report["samples"]) == (0, "", demo, 100)
    assert all(table["rows"] and table["lesson"] for table in report["tables"].values())
    with open("표.CSV", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    expected = report.get("points") or [row for table in report["tables"].values() for row in table["rows"]]
    assert len(rows) == len(expected) and all(
        rows[0][key] == str(value or "") for key, value in expected[0].items() if value
    )
    assert np.array(Image.open("é.png")).std() > 5


@pytest.mark.parametrize(
    "line", ["--demo dirs --samples 1e3", "--samples 1000 --demo=DIRS", "demo dirs --samples 1000"]
)
def test_the_originals_command_line(run, line):
    status, out, _ = run(f"{line} --csv points.csv")
    assert status == 0 and all(word in out for word in ("estimate", "exact", "error", "stderr", "3.7466", "z only"))
    points = np.loadtxt("points.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3)).reshape(3, 200, 3)
    np.testing.assert_allclose(np.linalg.norm(points, axis=-1), 1, atol=1e-5)
    assert (points[..., 2].min(axis=1) < 0).tolist() == [True, False, False]


def test_the_seed_decides_the_output(run):
    first, again, other = (run(f"demo buffon --samples 1e4 --seed {seed} --json")[1] for seed in (1, 1, 2))
    assert first == again and json.loads(first)["tables"] != json.loads(other)["tables"]


def test_the_list(run):
    assert [row["demo"] for row in json.loads(run("demo --json")[1])] == list(demos.DEMOS)
    assert all(name in run("demo")[1] and name in run("demo --help")[1] for name in demos.DEMOS)


def test_a_plot_without_matplotlib_is_refused_first(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, out, err = run("demo pi --plot a.png")
    assert (status, out) == (2, "") and "pip install matplotlib" in err


@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
def test_forever_prints_until_ctrl_c_and_keeps_its_rows(folder, backend):
    command = [sys.executable, "-m", "tirt", "demo", "pi", "--forever", "--csv", "a.csv", "--backend", backend]
    heeding = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits SIG_IGN
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=heeding) as child:
        lines = [child.stdout.readline() for _ in range(16)]
        child.send_signal(signal.SIGINT)
        child.communicate(timeout=60)
    points, estimates, errors = np.array([line.replace(",", "").split() for line in lines])[:, [0, 3, -1]].T.astype(
        float
    )
    assert child.returncode == 130 and np.all(np.diff(points) > 0)
    assert np.all(np.abs(estimates - math.pi) < stats.norm.isf(FALSE_ALARMS / len(lines)) * errors)
    kept = [int(row["points"]) for row in csv.DictReader(Path("a.csv").read_text().splitlines())]
    assert kept[0] == 1024 and kept[-1] >= points[-1]


def test_files_are_written_even_if_the_reader_of_the_output_has_gone(run, monkeypatch):
    def closed_pipe(report):
        raise BrokenPipeError

    monkeypatch.setattr("tirt.cli.reports.show", closed_pipe)
    assert run("demo buffon --samples 100 --csv a.csv --plot a.png")[0] == 141
    assert Path("a.csv").stat().st_size and Path("a.png").stat().st_size
