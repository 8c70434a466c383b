"""Damaged files give one clear error or a sound result. For a longer run: `python tests/formats/test_fuzz.py SEEDS`."""

import random
import re
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pytest
from support import DATA

import tirt
from tirt.comparison.pictures import load_picture
from tirt.formats.scene_writing import scene_text
from tirt.images import writing
from tirt.world.packing import pack

WORDS = b"""
0 -0.0 -1 1e-12 1e12 -1e12 1e-320 1e400 nan inf 4294967296 99999999999999999999999 0x10 1_0 true "" "sky" [] {}
[0,0,0] [1e12,1e-12,0] [[1]] 2020-01-01 # \x00 \xff {type="noise",scale=1e12} {type="image",path="."} null
""".split()
KINDS = ("toml", "ppm", "png", "npy", "exr")


def original(kind, folder):
    if kind == "toml":
        return [scene_text(name).encode() for name in ("1", "2", "5", "8", "12", "13")]
    if kind == "exr":
        return [(DATA / "format-1.exr").read_bytes()]
    writing.save(np.random.default_rng(0).random((5, 6, 3), np.float32), folder / f"a.{kind}")
    binary = [b"P6\n6 5\n255\n" + bytes(range(90)), b"P6 6 5 65535\n" + bytes(range(180))] * (kind == "ppm")
    return [(folder / f"a.{kind}").read_bytes(), *binary]


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        place, values = chance.randrange(len(content) + 1), list(re.finditer(rb"-?\d[\d.]*|\[[-\d., ]+\]", content))
        match chance.randrange(8):
            case 0:
                content[place : place + 1] = chance.randbytes(1)
            case 1:
                del content[place : place + chance.choice([1, 9, 10**6])]
            case 2:
                content[place:place] = content[chance.randrange(place + 1) :][:40]
            case _ if values:
                start, end = chance.choice(values[: chance.choice([8, 999])]).span()
                word = chance.choice(WORDS)
                content[start:end] = word if chance.random() < 0.7 else word.ljust(end - start)[: end - start]
    return bytes(content)


def read(path):
    if path.suffix == ".toml":
        tables = pack(tirt.load_scene(path), 4, 4).tables
        for name, column in (pair for table in tables.values() for pair in table.items()):
            assert np.isfinite(column.view(np.float32) if name == "words" else column.astype(np.float32)).all()
    else:
        assert min(load_picture(path, "image").size) > 0
        if path.suffix == ".exr":
            tirt.load_render(path).options_to_resume()


def outcomes(kind, seeds, folder):
    """How many were read, and how many refused."""
    counts, contents, path = [0, 0], original(kind, folder), folder / f"damaged.{kind}"
    for seed in seeds:
        chance = random.Random(seed)
        path.write_bytes(damaged(chance.choice(contents), chance))
        try:
            read(path)
            counts[0] += 1
        except tirt.InputError as error:
            assert str(error).isprintable() and len(str(error)) < 500, (kind, seed)
            counts[1] += 1
        except Exception as error:
            error.add_note(f"{kind}, seed {seed}")
            raise
    return counts


@pytest.mark.parametrize("kind", KINDS)
def test_damaged_files(kind, folder):
    assert outcomes(kind, range(300), folder)[1] > 50


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as scratch:
        print({kind: outcomes(kind, range(int(sys.argv[1])), Path(scratch)) for kind in KINDS})
