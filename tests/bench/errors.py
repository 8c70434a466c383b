"""How honest the error bars and `tirt.compare` are, and what large files cost."""

import collections
import dataclasses
import itertools
import tempfile
from pathlib import Path

import numpy as np
from support import INTEGRATORS, SAMPLERS
from timing import apart, command, timed

import tirt

SEEDS = 16
SHARED_SCENES = (1, 4, 6, 8, 10, 11, 12, 13)  # those in which `compare` is free to say `differs`
UHD = {"width": 3840, "height": 2160}


def honesty(scene, **options):
    """By pixel and overall, the reported relative error over the real one; and the share within two errors."""
    results = [tirt.render(scene, seed=seed, **options) for seed in range(SEEDS)]
    means, stderrs = (np.array([getattr(each, name) for each in results], float) for name in ("mean", "stderr"))
    value, variance = means.mean(axis=0), means.var(axis=0, ddof=1)
    real = np.mean(variance / (value**2 + 0.01))
    reported = np.mean(stderrs**2 / (value**2 + 0.01)), np.mean([each.relative_error**2 for each in results])
    within = np.abs(means - value) * np.sqrt(SEEDS / (SEEDS - 1)) <= 2 * stderrs
    return *np.sqrt(np.divide(reported, real)), within[:, variance > 0].mean()


def error_bars(backend):
    print(f"Reported over real error, {SEEDS} seeds: least and most over the scenes and sample counts")
    scenes, width = (range(15), 128) if backend == "cuda" else ((1, 4, 10, 13), 32)
    for sampler, integrator in itertools.product(SAMPLERS, ("mis", "naive")):
        options = {"sampler": sampler, "integrator": integrator, "width": width, "backend": backend}
        cases = itertools.product(
            scenes if integrator == "mis" else (10, 13), (64, 100, 256, 1024, 4096) if backend == "cuda" else (64, 100)
        )
        figures = np.array([honesty(scene, spp=spp, **options) for scene, spp in cases])
        ranges = [f"{column.min():.2f} to {column.max():.2f}" for column in figures.T]
        print(f"  {sampler:12}{integrator:6} by pixel {ranges[0]}  overall {ranges[1]}  within 2 stderr {ranges[2]}")


def false_alarms(backend):
    """Each reference has the samples that it would on the CPU, which is the harder case."""
    random, verdicts = np.random.default_rng(2027), collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(200):
            scene, width = (
                int(random.choice(SHARED_SCENES)),
                int(random.integers(64, 401 if backend == "cuda" else 161)),
            )
            spp, integrator = round(16 * (1000 / 16) ** random.random()), str(random.choice(INTEGRATORS))
            image, gamma = f"{folder}/a.{random.choice(['png', 'ppm'])}", ["srgb", 2][random.integers(2)]
            options = {"integrator": integrator, "nostrat": bool(random.integers(2)), "seed": seed, "backend": backend}
            result = tirt.render(scene, width=width, spp=spp, out=image, gamma=gamma, **options)
            reference_spp = 2 ** int(np.log2(2**23 / result.options.pixels))
            verdict = tirt.compare(image, scene=scene, spp=reference_spp, backend=backend).verdict
            verdicts["from 64 spp" if spp >= 64 else "16 to 63 spp", verdict] += 1
            if verdict == "differs" or (verdict != "match" and spp >= 64):
                print(f"  {verdict}: scene {scene}, {width} wide, {spp} spp, {integrator}")
        print(
            "200 correct 8-bit renders:",
            *(f"\n  {key[0]}, {key[1]}: {count}" for key, count in sorted(verdicts.items())),
        )

        result = tirt.render(10, spp=64, integrator="naive", nostrat=True, backend=backend)
        for factor, name in itertools.product((0.97, 1, 1.03), ("a.png", "a.ppm")):
            dataclasses.replace(result, mean=result.mean * np.float32(factor)).save(image := f"{folder}/{name}")
            found = tirt.compare(image, scene=10, spp=16, backend=backend)
            print(f"  600 x 600, naive, 64 spp, x{factor}, {name}: {found.verdict}, could see {found.detectable:.1%}")


def write_4k(folder, backend):
    one, other = (tirt.render(10, spp=4, seed=seed, backend=backend, **UHD) for seed in (1, 2))
    for extension in ("png", "ppm", "exr"):
        seconds = timed(one.save, path := Path(folder, f"a.{extension}"))[1]
        other.save(f"{folder}/b.{extension}")
        dataclasses.replace(other, mean=other.mean[::-1] * np.float32(0.8)).save(f"{folder}/wrong.{extension}")
        print(f"  writing a 4K {extension}: {seconds:.2f} s, {path.stat().st_size / 2**20:.0f} MB")


def write_parts(folder, backend):
    for seed in range(100):
        tirt.render(10, spp=2, seed=seed, backend=backend, out=f"{folder}/{seed}.exr")


def large_files(backend):
    print("Large files; comparisons and merges are whole commands")
    with tempfile.TemporaryDirectory() as folder:
        apart(write_4k, folder, backend)
        for extension, (name, status) in itertools.product(("png", "ppm", "exr"), (("b", 0), ("wrong", 1))):
            words = ["compare", f"{folder}/{name}.{extension}", f"{folder}/a.{extension}"]
            seconds, megabytes = command(words, folder, status)
            print(f"  comparing two 4K {extension}, status {status}: {seconds:.1f} s, {megabytes:.0f} MB")
        apart(write_parts, folder, backend)
        for count in (3, 100):
            words = ["merge", *(f"{folder}/{seed}.exr" for seed in range(count)), "--out", f"{folder}/all.exr"]
            print("  merging {} of 600 x 600: {:.1f} s, {:.0f} MB".format(count, *command(words, folder)))
