"""The demos' interface to the integration engine. Each experiment gets its own seed, drawn from the user's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np

import tirt
from tirt.base import limits
from tirt.base.arrays import Array
from tirt.base.values import choice, whole_number
from tirt.demos.listing import DEMOS, FEWEST_SAMPLES
from tirt.demos.report import Chart, Findings, Report, Row
from tirt.lab.estimate import Estimate
from tirt.lab.sampling_plan import plan_sampling
from tirt.runtime.devices import LAB_NEEDS, checked_backend

TIMED_RUNS = 5


class Lab:
    def __init__(self, demo: str, samples: int | None, seed: int, backend: str | None) -> None:
        from tirt.lab import engine
        from tirt.runtime import backend as runtime  # these import Taichi, which bad input should not wait for

        runtime.start(backend, beyond_shaders=LAB_NEEDS)
        self.demo, self.seed, self.backend, self.note = demo, seed, str(runtime.name()), ""
        self._engine, self._seeds = engine, np.random.default_rng(seed)
        full = DEMOS[demo].samples
        self.samples = samples or (DEMOS[demo].samples_on_cpu if self.backend == "cpu" else full)
        if samples is None and self.samples < full:
            self.note = f"Sizes are smaller on the CPU; --samples {full} runs the full size."

    def integrate(self, f: Callable[..., Any], domain: Any, samples: int | None = None, **options: Any) -> Estimate:
        return tirt.integrate(f, domain, samples or self.samples, **self._options(options))

    def average(self, trial: Callable[..., Any], samples: int | None = None, **options: Any) -> Estimate:
        return self._engine.average(trial, plan_sampling(samples or self.samples, **self._options(options)))

    def values_of(self, trial: Callable[..., Any], samples: int, **options: Any) -> Array:
        return self._engine.values_of(trial, plan_sampling(samples, replicates=1, **self._options(options)), samples)

    def report(self, tables: Sequence[Findings], charts: Sequence[Chart], points: Sequence[Row] = ()) -> Report:
        named = {table.name: table for table in tables}
        return Report(self.demo, self.samples, self.seed, self.backend, named, list(charts), list(points), self.note)

    def _options(self, options: dict[str, Any]) -> dict[str, Any]:
        return {"sampler": "independent", "seed": int(self._seeds.integers(limits.MAX_SEED)), **options}


def open_lab(demo: str, samples: int | None, seed: int, backend: str | None) -> Lab:
    demo = choice("demo", demo, list(DEMOS))
    if samples is not None:
        samples = whole_number("samples", samples, FEWEST_SAMPLES, DEMOS[demo].most_samples)
    return Lab(demo, samples, whole_number("seed", seed, 0, limits.MAX_SEED), checked_backend(backend, LAB_NEEDS))


def timed(experiment: Callable[..., Estimate], *arguments: Any, **options: Any) -> Estimate:
    """One run's estimate, with the median time of several more. The engine waits for the device before it times."""
    warm_up, *runs = (experiment(*arguments, **options) for _ in range(1 + TIMED_RUNS))
    return replace(warm_up, seconds=median(run.seconds for run in runs))
