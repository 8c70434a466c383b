"""Every scene at many sizes, through the API and the command, and where the time goes."""

import collections
import functools
import gc
import importlib
import os
import tempfile
import time
from pathlib import Path
from statistics import median

from timing import apart, command, timed

SIZES = {
    "cuda": [(64, 64, 1), (64, 64, 4096), (600, 600, 64), (1920, 1080, 64), (3840, 2160, 1), (3840, 2160, 16)],
    "cpu": [(64, 64, 1), (64, 64, 256), (600, 600, 4), (3840, 2160, 1)],
}
SPLIT = ("cornell", "final", "20,000 boxes")
PHASES = {
    "pack": ["tirt.api:checked_scene", "tirt.api:packed_scene", "tirt.rendering.driver:upload_world"],
    "read-back": ["tirt.rendering.accumulation:Accumulation.develop"],
}


def scene_names():
    from large_scenes import HARD_SCENES

    from tirt.scenes import BUILT_IN

    return [*BUILT_IN.values(), *HARD_SCENES]


def clocked_phases():
    """From now on, the seconds spent in each phase add up in the counter returned."""
    seconds = collections.Counter()

    def clocked(phase, function, *arguments, **options):
        value, took = timed(function, *arguments, **options)
        seconds[phase] += took
        return value

    for phase, places in PHASES.items():
        for module, path in (place.split(":") for place in places):
            *owners, name = path.split(".")
            owner = functools.reduce(getattr, owners, importlib.import_module(module))
            function = functools.partial(clocked, phase, getattr(owner, name))
            setattr(owner, name, lambda *arguments, function=function, **options: function(*arguments, **options))
    return seconds


def sizes(backend):
    from large_scenes import scene_named

    import tirt

    phases, repeats = clocked_phases(), 3 if backend == "cuda" else 2
    print("Warm calls of a scene that is packed already, in ms: the call = pack + render + read-back + the rest")
    print(f"  {'':18}" + "".join(f"{'{} x {}, {}'.format(*size):>32}" for size in SIZES[backend]))
    for name in scene_names():
        scene, cells = scene_named(name), []
        for width, height, spp in SIZES[backend]:
            runs = []
            for _ in range(repeats):
                phases.clear()
                result, call = timed(tirt.render, scene, width=width, height=height, spp=spp, backend=backend)
                runs.append([1000 * part for part in (call, phases["pack"], result.seconds, phases["read-back"])])
            cells.append("{:.1f} = {:.1f} + {:.1f} + {:.1f}".format(*map(median, zip(*runs[1:], strict=True))))
        print(f"  {name:18}" + "".join(f"{cell:>32}" for cell in cells), flush=True)


def _first_call(scene, options, out, cache):
    """In a new process, whose cache is warm. To compile is what the first call takes more than the second."""
    gc.set_threshold(200_000)  # as the command does
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "XDG_CACHE_HOME": cache, "CUDA_CACHE_PATH": f"{cache}/cuda"}
    started = time.perf_counter()
    phases, seconds = clocked_phases(), {}
    seconds["import"] = time.perf_counter() - started
    import tirt
    from tirt.rendering import recent
    from tirt.runtime import backend

    seconds["start"] = timed(backend.start, options["backend"])[1]
    first = timed(tirt.render, scene, **options)[1]
    phases.clear()
    recent._last.clear()
    result, second = timed(tirt.render, scene, **options)
    seconds |= {"compile": first - second, **phases, "render": result.seconds, "write": timed(result.save, out)[1]}
    return "  ".join(
        f"{phase} {seconds[phase]:.2f}"
        for phase in ("import", "start", "compile", "pack", "render", "read-back", "write")
    )


def commands(backend):
    from large_scenes import HARD_SCENES, scene_named

    from tirt.formats.scene_writing import toml_of

    print("Whole commands in s, with an empty cache and a warm one; then their parts, one after another")
    cases = [(name, {}) for name in scene_names()] + [("cornell", {"width": 3840, "height": 2160, "spp": 16})]
    for name, options in cases:
        options = options | {"backend": backend} | ({"spp": 1} if backend == "cpu" else {})
        with tempfile.TemporaryDirectory() as folder:
            scene, out = f"{folder}/a.toml" if name in HARD_SCENES else name, f"{folder}/a.png"
            if name in HARD_SCENES:
                Path(scene).write_text(toml_of(scene_named(name)))
            words = ["render", scene, "--out", out, *(f"--{option}={value}" for option, value in options.items())]
            (cold, _), *again = (command(words, folder) for _ in range(6 if name in SPLIT else 2))
            warm, megabytes = map(median, zip(*again, strict=True))
            parts = apart(_first_call, scene, options, out, folder) if name in SPLIT else ""
        print(
            f"  {name + ' 4K' * ('width' in options):18} {cold:5.2f} {warm:5.2f} {megabytes:4.0f} MB  {parts}",
            flush=True,
        )
