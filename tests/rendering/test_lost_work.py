"""No command replaces what it reads, or a render that would be missed; and none drops a finished image."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import interrupted_at

import tirt
from tirt.rendering import output, render_files

pytestmark = pytest.mark.usefixtures("folder")
SMALL = {"scene": 4, "width": 20}


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def long_render(path, seconds=3600, **options):
    """As if it had taken that long."""
    result = tirt.render(**SMALL | options)
    object.__setattr__(result, "seconds", seconds)
    result.save(path)


def test_the_default_name_steps_aside_for_a_texture(run):
    run("scenes earth --out planet.toml")
    before = contents()
    for _ in range(2):
        status, out, err = run("render planet.toml --width 16")
        assert (status, err) == (0, "") and out.startswith("planet.render.png: 16 x 9")
    assert before.items() < contents().items()


@pytest.mark.parametrize(
    "line",
    [
        "render planet.toml --out planet.png",
        "render planet.toml --out link.png",
        "render planet.toml --out twin.png",
        "compare a.exr --scene planet.toml --out planet.png",
        "compare a.exr planet.png --out ./planet.png",
        "converge planet.toml --out planet.png",
        "converge planet.toml --plot planet.png",
        "merge a.exr b.exr --out b.exr",
    ],
)
def test_a_file_that_is_read_is_never_replaced(run, line):
    run("scenes earth --out planet.toml")
    os.symlink("planet.png", "link.png"), os.link("planet.png", "twin.png")
    tirt.render(out="a.exr", **SMALL), tirt.render(out="b.exr", seed=1, **SMALL)
    before = contents()
    status, out, err = run(line)
    assert (status, out, contents()) == (2, "", before) and "is one of the files that are read" in err


def test_nor_is_the_texture_of_a_scene_made_in_python(run):
    run("scenes earth --out planet.toml")
    with pytest.raises(tirt.InputError, match="is one of the files that are read"):
        tirt.render(tirt.load_scene("planet.toml"), width=4, out="planet.png")


def test_a_long_render_gives_way_only_to_more_samples(run):
    long_render("long.exr", spp=64)
    parts = [tirt.render(seed=seed, spp=spp, out=f"{seed}.exr", **SMALL) for seed, spp in ((1, 4), (2, 4), (3, 60))]
    before = contents()
    status, _, err = run("merge 1.exr 2.exr --out long.exr")
    assert status == 2 and "holds 3,600 s of this very render, which would be lost" in err
    with pytest.raises(tirt.InputError, match="would be lost"):
        parts[0].save("long.exr")
    assert contents() == before and tirt.merge(parts, out="long.exr").spp == tirt.load_render("long.exr").spp == 68


def test_save_keeps_an_unfinished_render(short_launches):
    interrupted_at(0.3, spp=100, out="a.exr", **SMALL)
    with pytest.raises(tirt.InputError, match="holds an unfinished render"):
        tirt.render(seed=1, spp=100, **SMALL).save("a.exr")


@pytest.mark.parametrize("seconds", [1, 3600])
def test_a_stray_checkpoint_does_not_undo_a_finished_render(short_launches, seconds):
    interrupted_at(0.3, spp=32, out="a.checkpoint.exr", **SMALL)
    long_render("a.exr", seconds, spp=100)
    with pytest.warns(tirt.RenderWarning, match="has 100 spp already"):
        tirt.render(4, out="a.exr", resume=True)
    assert tirt.load_render("a.exr").spp == 100
    assert tirt.render(4, spp=110, out="a.exr", resume=True).seconds > seconds and os.listdir() == ["a.exr"]


def test_nor_does_one_of_another_seed(short_launches, run):
    interrupted_at(0.3, spp=32, seed=5, out="a.checkpoint.exr", **SMALL)
    long_render("a.exr", spp=100)
    before = contents()
    assert "which would be lost" in run("render 4 --out a.exr --resume")[2] and contents() == before


def test_a_second_process_is_refused_until_the_first_is_killed(run, backend):
    for seed in (1, 2):
        tirt.render(seed=seed, out=f"{seed}.exr", **SMALL)
    script = (
        f"import tirt; tirt.render(4, width=8, out='a.exr', backend={backend!r}, progress=lambda _: input('begun\\n'))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline().strip() == b"begun"
        for line in ("render 4 --width 8", "render 4 --width 8 --resume", "merge 1.exr 2.exr"):
            status, _, err = run(f"{line} --out a.exr")
            assert status == 2 and "another render is writing it" in err
        first.kill()
    assert run("render 4 --width 8 --out a.exr")[0] == 0 and sorted(os.listdir()) == ["1.exr", "2.exr", "a.exr"]


@pytest.fixture
def held_open(monkeypatch):
    """Stands in for Windows, where a file that a viewer has open cannot be replaced."""

    def replace(source, target, replace=os.replace):
        if Path(target).stem == "a":
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    return lambda: monkeypatch.setattr(os, "replace", replace)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("render 4 --width 20 --json --out", "a.png"),
        ("render 4 --width 20 --json --out", "a.exr"),
        ("merge 1.exr 2.exr --json --out", "a.exr"),
        ("compare 1.exr 2.exr --out", "a.png"),
        ("demo buffon --samples 100 --csv", "a.csv"),
    ],
)
def test_a_file_that_cannot_be_replaced_gets_a_neighbour(run, held_open, line, name):
    for seed in (1, 2):
        tirt.render(seed=seed, out=f"{seed}.exr", **SMALL)
    Path(name).write_text("old")
    held_open()
    for new in (name.replace(".", ".new."), name.replace(".", ".new-1.")):
        status, out, err = run(f"{line} {name}")
        assert (status, err) == (0, f"tirt: {name}: cannot replace it (Access is denied), so the new file is {new}\n")
        assert Path(new).stat().st_size > 100 and ("--json" not in line or json.loads(out)["file"] == new)
    assert Path(name).read_text() == "old" and len(os.listdir()) == 5


def test_a_folder_that_takes_the_name_meanwhile_costs_no_image():
    with pytest.warns(tirt.RenderWarning, match="so the new file is a.new.npy"):
        result = tirt.render(out="a.npy", progress=lambda _: os.makedirs("a.npy", exist_ok=True), **SMALL)
    np.testing.assert_array_equal(np.load(result.path), result.mean)


def test_checkpoints_that_cannot_replace_their_file_go_beside_it(short_launches, held_open, monkeypatch):
    interrupted_at(0.2, spp=100, out="a.exr", **SMALL)
    with monkeypatch.context() as patch:
        patch.setattr(output.Checkpoints, "_is_due", lambda *_: True)
        held_open()
        further = interrupted_at(0.6, scene=4, out="a.exr", resume=True)
    assert sorted(os.listdir()) == ["a.checkpoint.exr", "a.exr"]
    assert render_files.read_record(Path("a.checkpoint.exr")).position == further.position


@pytest.mark.skipif(os.name != "posix", reason="modes and groups")
@pytest.mark.parametrize("name", ["a.png", "a.exr"])
def test_permissions_stay_and_a_new_file_follows_the_umask(name):
    before = os.umask(0o027)
    try:
        tirt.render(out=name, **SMALL)
        assert os.stat(name).st_mode & 0o777 == 0o640
    finally:
        os.umask(before)
    group = 1234 if os.geteuid() == 0 else os.getgroups()[-1]
    shutil.chown(name, group=group), os.chmod(name, 0o664), os.utime(name, (0, 0))
    tirt.render(out=name, **SMALL)
    status = os.stat(name)
    assert (status.st_mode & 0o777, status.st_gid) == (0o664, group) and status.st_mtime > 0
