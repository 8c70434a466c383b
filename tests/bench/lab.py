"""The benchmark's parts for `tirt.integrate` and the demos."""

import math
import tempfile
from statistics import median

from timing import apart, command, resident_megabytes, timed

import tirt
from tirt.demos import DEMOS

REPEATS = 21


def curand_times(trial, samples):
    import curand

    mean, launch = curand.averager(trial)
    return mean(samples), median(timed(launch, samples)[1] for _ in range(REPEATS))


def show(name, call, exact, repeats):
    results, walls = zip(*(timed(call) for _ in range(1 + repeats)), strict=True)
    result, seconds = results[0], median(result.seconds for result in results[1:])
    times = f"{seconds * 1000:9.3f} ms  call {median(walls[1:]) * 1000:9.3f} ms"
    print(f"  {name:32} {times}  error {result.estimate - exact:+.1e}  stderr {result.stderr:.1e}")


def integrals(backend):
    from tirt.demos import dirs, pi
    from tirt.lab.engine import average
    from tirt.lab.sampling_plan import plan_sampling
    from tirt.runtime import backend as runtime

    runtime.start(backend)
    points, repeats = (2**31, REPEATS) if backend == "cuda" else (2**26, 3)

    def circle(samples, sampler="independent", precision="single"):
        return lambda: tirt.integrate(pi.in_circle, pi.SQUARE, samples, sampler=sampler, precision=precision)

    def directions(method, precision):
        return lambda: average(dirs.TIMED[method, "x, y, z"], plan_sampling(2**24, precision=precision))

    def beside_curand(trial, samples, exact):
        if backend == "cuda":
            mean, seconds = apart(curand_times, trial, samples)
            print(f"  {'cuRAND Philox, double':32} {seconds * 1000:9.3f} ms  {'':17}  error {mean - exact:+.1e}")

    print(f"pi from {points:,} points")
    for sampler in ("independent", "stratified", "sobol"):
        for precision in ("single", "double"):
            show(f"{sampler}, {precision}", circle(points, sampler, precision), math.pi, repeats)
    beside_curand("in_circle", points, math.pi)

    print(f"{2**24:,} directions on the sphere, x, y and z all used")
    for method, precision in (("inversion", "single"), ("inversion", "double"), ("rejection", "single")):
        show(f"{method}, {precision}", directions(method, precision), 1, repeats)
    beside_curand("direction", 2**24, 1)

    print("pi from more and more points, independent, single")
    for power in (10, 20, 30, 40) if backend == "cuda" else (10, 20, 30):
        show(f"2^{power}, after {resident_megabytes():.0f} MB", circle(2**power), math.pi, 1)
    print(f"  {resident_megabytes():.0f} MB at the end")


def demo_commands(backend):
    print("Whole demo commands, with an empty cache and then a warm one")
    for demo in DEMOS:
        with tempfile.TemporaryDirectory() as folder:
            (cold, _), (warm, megabytes) = (command(["demo", demo, "--backend", backend], folder) for _ in range(2))
            print(f"  {demo:14} {cold:5.1f} s  {warm:5.1f} s  {megabytes:4.0f} MB")
