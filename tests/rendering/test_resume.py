""".exr files, checkpoints and `resume`."""

import dataclasses
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from support import DATA, SAMPLERS, interrupted_at

import tirt
from tirt.description.digest import digest_of
from tirt.images import exr
from tirt.rendering import driver, output, render_files, saving, schedule

pytestmark = pytest.mark.usefixtures("folder")
SMALL = {"scene": 4, "width": 20, "spp": 100, "out": "a.exr"}


def unbroken(**options):
    return tirt.render(**SMALL | options | {"out": None})


def assert_same(result, expected, errors_too=True):
    assert result.spp == expected.spp and result.finished and (result.samples == expected.samples).all()
    np.testing.assert_allclose(result.mean, expected.mean, rtol=1e-5)
    if errors_too:
        np.testing.assert_allclose(result.stderr, expected.stderr, rtol=1e-2, atol=1e-6)


def rewrite(path, change):
    with OpenEXR.File(path, separate_channels=True) as file:
        header = dict(file.header())
        channels = {name: channel.pixels for name, channel in file.channels().items()}
    change(header, channels)
    OpenEXR.File(header, channels).write(path)


@pytest.mark.parametrize("name", ["a.exr", "é 상자.EXR"])
def test_an_exr_file_is_plain_rgb_with_the_whole_result(name):
    result = tirt.render(4, width=12, height=7, spp=9, seed=3, out=name)
    channels = OpenEXR.File(name).channels()
    np.testing.assert_array_equal(channels["RGB"].pixels, result.mean)
    np.testing.assert_array_equal(channels["stderr"].pixels, result.stderr)
    stored = tirt.load_render(name)
    for field in dataclasses.fields(result):
        np.testing.assert_array_equal(getattr(stored, field.name), getattr(result, field.name))
    assert stored.scene.name == "quads" and os.listdir() == [name]


def test_a_checkpoint_of_format_1_still_resumes():
    """The file is from tirt 0.3.0; never write it again. A later version may continue it with other noise."""
    shutil.copy(DATA / "format-1.exr", "a.exr")
    stored = tirt.load_render("a.exr")
    assert (stored.finished, stored.options.size, stored.options.spp, stored.seeds) == (False, "8 x 6", 64, (7,))
    assert 0 < stored.position.pixels_ahead < 48 and 0 < stored.spp < 64 and np.isfinite(stored.stderr).all()
    resumed = tirt.render(4, out="a.exr", resume=True)
    assert resumed.spp == 64 and tirt.compare(resumed, scene=4, spp=256).verdict == "match"


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_render_broken_many_times_is_the_unbroken_one(sampler, short_launches):
    interrupted_at(0, sampler=sampler, seed=5, max_depth=7, **SMALL)
    for fraction in (0.1, 0.5, 0.51, 0.9):
        assert not interrupted_at(fraction, scene=4, out="a.exr", resume=True).finished
    resumed = tirt.render(4, out="a.exr", resume=True)
    assert_same(resumed, unbroken(sampler=sampler, seed=5, max_depth=7))
    assert_same(tirt.load_render("a.exr"), resumed)
    assert os.listdir() == ["a.exr"] and resumed.bookmark is None


def test_resuming_with_jobs_of_another_size_as_on_another_backend(short_launches, monkeypatch):
    random = np.random.default_rng(0)
    for fraction in np.sort(random.uniform(0, 0.8, 8)):
        for name in ("CPU", "GPU"):
            sizes = {"largest_job": 2 ** int(random.integers(5)), "fewest_jobs": 1}
            monkeypatch.setattr(schedule, name, dataclasses.replace(getattr(schedule, name), **sizes))
        interrupted_at(fraction, resume=Path("a.exr").exists(), **SMALL | {"spp": 300})
    assert_same(tirt.render(4, out="a.exr", resume=True), unbroken(spp=300), errors_too=False)


@pytest.mark.parametrize("first", [1, 37])
def test_adding_samples_to_a_finished_render(first):
    before = tirt.render(**SMALL | {"spp": first})
    after = tirt.render(resume=True, **SMALL)
    assert_same(after, unbroken(), errors_too=False)
    assert after.seconds > before.seconds and 0.8 < after.relative_error / unbroken().relative_error < 1.25
    assert tirt.render(4, out="a.exr", resume=True, target_error=0.003).relative_error <= 0.003


def test_a_stratified_render_is_added_to_in_whole_grids():
    tirt.render(sampler="stratified", **SMALL | {"spp": 9})
    with pytest.warns(tirt.RenderWarning, match="repeats its grid of 9: 99 spp, not 100"):
        assert tirt.render(resume=True, **SMALL).spp == 99


def test_resuming_what_is_done_or_not_begun(run):
    status, _, err = run("render 4 --width 8 --spp 8 --resume")
    assert (status, err) == (0, "tirt: there is no quads.exr to resume, so this starts it\n")
    before = Path("quads.exr").read_bytes()
    for more in ("", "--spp 4", "--target-error 0.9"):
        status, out, err = run(f"render 4 --resume {more}")
        assert status == 0 and "8 spp" in out and "has 8 spp already" in err
    assert Path("quads.exr").read_bytes() == before


def newer(header, channels):
    header["tirt"] = json.dumps({"format": render_files.FORMAT + 1})


def retouched(header, channels):
    channels["G"][3, 3] += 0.5


def foreign(header, channels):
    del header["tirt"]


def cut_short(path):
    Path(path).write_bytes(Path(path).read_bytes()[:-200])


@pytest.mark.parametrize(
    ("line", "harm", "message"),
    [
        ("10", None, "as it has another scene, 'quads'"),
        ("quads.toml", None, "as it has another version of the scene"),
        ("4 --width 21", None, "as it has size 20 x 20, not 21 x 21"),
        ("4 --max-depth 3", None, "as it has max depth 50, not 3"),
        ("4 --seed 1", None, "as it has seed 0, not 1"),
        ("4 --nostrat", None, "as it has sampler sobol, not independent"),
        ("4 --integrator naive", None, "as it has integrator mis, not naive"),
        ("4", lambda path: rewrite(path, newer), "upgrade tirt"),
        ("4", lambda path: rewrite(path, retouched), "its checksum is wrong"),
        ("4", lambda path: rewrite(path, foreign), "was not written by tirt"),
        ("4", cut_short, "is damaged or cut short"),
        ("4", lambda path: Path(path).write_text("P3"), "is no OpenEXR file"),
    ],
)
def test_what_cannot_be_resumed_is_refused_and_left_alone(run, short_launches, monkeypatch, line, harm, message):
    interrupted_at(0.3, **SMALL)
    Path("quads.toml").write_text(run("scenes 4")[1].replace("vfov = 80", "vfov = 81"))
    if harm:
        harm("a.exr")
    before = Path("a.exr").read_bytes()
    monkeypatch.setattr(driver, "run", lambda *_: pytest.fail("it rendered"))
    status, out, err = run(f"render {line} --out a.exr --resume")
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err and Path("a.exr").read_bytes() == before


def test_any_damaged_byte_is_noticed_or_harmless(capfd):
    good, random = tirt.render(4, width=6, spp=4, out="a.exr"), np.random.default_rng(0)
    content, refused = Path("a.exr").read_bytes(), 0
    for place in random.integers(len(content), size=300):
        Path("b.exr").write_bytes(
            content[:place] + bytes([content[place] ^ 1 << random.integers(8)]) + content[place + 1 :]
        )
        try:
            assert_same(tirt.load_render("b.exr"), good)
        except tirt.InputError:
            refused += 1
    assert refused > 200 and capfd.readouterr() == ("", "")


def test_a_checkpoint_that_is_replaced_while_it_is_read_is_not_called_damaged(monkeypatch):
    def replaced_after(path, read_header=exr.read_header):
        header = read_header(path)
        Path(path).write_bytes(next(checkpoints))
        return header

    results = [tirt.render(4, width=6, spp=spp) for spp in (2, 3, 4)]
    checkpoints = iter([result.save("a.exr").read_bytes() for result in results])
    Path("a.exr").write_bytes(next(checkpoints))
    monkeypatch.setattr(exr, "read_header", replaced_after)
    assert_same(tirt.load_render("a.exr"), results[-1])


def test_a_scene_is_known_by_its_content(run):
    assert run("scenes 2 --out copy.toml")[0] == 0
    Path("copy.toml").write_text("# a remark\n" + Path("copy.toml").read_text().replace("spp = 64", "spp = 3"))
    earth, copy = (digest_of(tirt.load_scene(source)) for source in (2, "copy.toml"))
    assert earth == copy == digest_of(tirt.load_scene(tirt.load_scene(2)))
    with Path(tirt.load_scene("copy.toml").materials["planet"].albedo.path).open("ab") as image:
        image.write(b"\0")
    assert digest_of(tirt.load_scene("copy.toml")) != earth


def test_forgetting_resume_destroys_nothing(run, short_launches, monkeypatch):
    interrupted_at(0.3, **SMALL)
    before = Path("a.exr").read_bytes()
    status, _, err = run("render 4 --width 20 --spp 4 --out a.exr")
    assert status == 2 and "holds an unfinished render; continue it with --resume" in err
    assert Path("a.exr").read_bytes() == before

    assert run("render 4 --out a.exr --resume")[0] == 0
    assert run("render 4 --width 20 --spp 4 --out a.exr")[0] == 0  # a short render is replaced like any image
    monkeypatch.setattr(saving, "LONG_RENDER_SECONDS", 0)
    assert "s of this very render" in run("render 4 --width 20 --spp 4 --out a.exr")[2]
    assert run("render 10 --width 20 --spp 4 --out a.exr")[0] == 0
    rewrite("a.exr", newer)
    assert "upgrade tirt" in run("render 4 --out a.exr")[2]


def test_checkpoints_go_beside_an_image_that_is_there(short_launches):
    tirt.render(10, width=4, spp=1, out="a.exr")
    before = Path("a.exr").read_bytes()
    interrupted_at(0.3, **SMALL)
    assert Path("a.exr").read_bytes() == before and not tirt.load_render("a.checkpoint.exr").finished
    with pytest.raises(tirt.InputError, match=r"a\.checkpoint\.exr holds an unfinished render"):
        tirt.render(**SMALL)
    assert_same(tirt.render(4, out="a.exr", resume=True), unbroken())
    assert os.listdir() == ["a.exr"] and tirt.load_render("a.exr").spp == 100


def test_a_full_disk_leaves_the_last_checkpoint_whole(short_launches, monkeypatch):
    def fill_the_disk(done):
        if done > 0.5:
            monkeypatch.setattr(os, "fsync", no_space)

    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    fsync = os.fsync
    monkeypatch.setattr(output.Checkpoints, "_is_due", lambda *_: True)
    with pytest.warns(tirt.RenderWarning, match="the render goes on"), pytest.raises(tirt.InputError, match="No space"):
        tirt.render(progress=fill_the_disk, **SMALL)
    assert os.listdir() == ["a.exr"] and 40 <= tirt.load_render("a.exr").spp <= 50
    monkeypatch.setattr(os, "fsync", fsync)
    assert_same(tirt.render(4, out="a.exr", resume=True), unbroken())


def test_ctrl_c_in_the_middle_of_a_launch_counts_no_sample_twice(short_launches, monkeypatch):
    def record(self, *arguments, record=schedule.Schedule.record):
        signal.raise_signal(signal.SIGINT)
        record(self, *arguments)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
    with monkeypatch.context() as patch, pytest.raises(tirt.Interrupted) as caught:
        patch.setattr(schedule.Schedule, "record", record)
        tirt.render(**SMALL)
    signal.signal(signal.SIGINT, handler)
    assert caught.value.path == Path("a.exr")
    assert_same(tirt.render(4, out="a.exr", resume=True), unbroken())


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 130), ("SIGKILL", -9)])
def test_a_killed_command_resumes(backend, name, status):
    line = f"render 4 --width 16 --spp 1e9 --nostrat --out a.exr --backend {backend}"
    quick = "from tirt.rendering import output; output.SHORTEST_INTERVAL = 0; import tirt.__main__"
    with subprocess.Popen(
        [sys.executable, "-c", quick, *line.split()], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as child:
        while not Path("a.exr").exists() and child.poll() is None:
            pass  # without a pause, the signal lands while the checkpoint is being put in place
        child.send_signal(getattr(signal, name))
        assert (b"--resume goes on" in child.stderr.read()) == (name == "SIGTERM")
    assert child.returncode == status
    spp = tirt.load_render("a.exr").spp + 100
    resumed = tirt.render(4, spp=spp, out="a.exr", resume=True)
    assert_same(resumed, tirt.render(4, width=16, spp=spp, nostrat=True), errors_too=False)
    assert os.listdir() == ["a.exr"]
