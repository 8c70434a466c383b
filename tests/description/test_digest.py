"""A scene's digest follows what the scene holds, and nothing else."""

import hashlib

import msgspec
import numpy as np
import pytest
from support import DATA, empty_scene

import tirt
from tirt.description import conversion
from tirt.description.digest import digest_of

RELEASED = dict(line.split() for line in (DATA / "0.5.0" / "digests.txt").read_text().splitlines())


def digest(scene):
    return digest_of(tirt.load_scene(scene))


@pytest.mark.parametrize("name", RELEASED)
def test_it_is_what_0_5_0_gave(name):
    assert digest(name) == RELEASED[name]


def later_version(kind, **new):
    """The built-in type with its keys in reverse order, and new ones that have defaults."""
    fields = [(each.name, each.type) for each in reversed(msgspec.structs.fields(kind))]
    fields += [(name, float, default) for name, default in new.items()]
    return msgspec.defstruct(kind.__name__, fields, bases=(tirt.kinds.kind.Kind,), module=kind.__module__)


@pytest.mark.parametrize("name", ["cornell-aluminium", "earth"])
def test_the_layout_of_a_type_does_not_count_but_a_new_keys_value_does(name, monkeypatch):
    monkeypatch.setattr(tirt.kinds.kind, "_defined", list(tirt.kinds.kind._defined))
    scene = tirt.load_scene(name)

    def changed(old):
        keys = {key: changed(v) if isinstance(v, tirt.Texture) else v for key, v in msgspec.structs.asdict(old).items()}
        return later_version(type(old), sheen=0.25)(**keys, sheen=1 / 4)

    scene.materials = {key: changed(material) for key, material in scene.materials.items()}
    scene.spheres, scene.boxes = (list(map(changed, shapes)) for shapes in (scene.spheres, scene.boxes))
    assert digest_of(scene) == RELEASED[name]
    (scene.materials["planet"].albedo if name == "earth" else scene.boxes[0]).sheen = 0.5
    assert digest_of(scene) != RELEASED[name]


def test_every_key_counts():
    """Seeded: one number anywhere is changed."""
    random, seen = np.random.default_rng(0), set()
    for _ in range(60):
        scene = tirt.load_scene("cornell-glass")
        scene.shapes, scene.lights = [tirt.Sphere((1.0, 2.0, 3.0), 4.0, "red")], [tirt.Sky()]
        parts = [scene.camera, *scene.quads, *scene.boxes, *scene.materials.values(), *scene.shapes, *scene.lights]
        part = parts[random.integers(len(parts))]
        key = random.choice([key for key in part.__struct_fields__ if type(getattr(part, key)) in (float, tuple)])
        setattr(part, key, np.abs(np.multiply(getattr(part, key), 0.99) + random.uniform(0, 1e-3)))
        seen.add(digest(scene))
    assert len(seen) == 60


def test_a_large_array_is_hashed_where_it_lies(monkeypatch):
    class Measured(tirt.Lambertian):
        data: np.ndarray

    scene, data = empty_scene(), np.random.default_rng(0).random((1000, 300))
    scene.materials["it"] = Measured(0.5, data)
    monkeypatch.setattr(conversion, "_from_python", pytest.fail)  # which would make a list of it
    assert hashlib.sha256(data).digest() in conversion.as_bytes(scene)
    before, copy = digest(scene), tirt.load_scene(scene)
    data[500, 7] += 1e-9
    assert digest(scene) != before == digest(copy)
