"""Monte Carlo experiments. Each module's `run` takes a `Lab` and returns a `Report`; none prints or plots."""

import importlib
from typing import TYPE_CHECKING

from tirt.base import interruptions
from tirt.demos.listing import DEMOS as DEMOS

if TYPE_CHECKING:
    from tirt.demos.report import Report


@interruptions.remembered()
def run(demo: str, *, samples: int | None = None, seed: int = 0, backend: str | None = None) -> "Report":
    """Runs an experiment. Without `backend`, a running Taichi is used as it is."""
    from tirt.demos.workbench import open_lab

    lab = open_lab(demo, samples, seed, backend)
    report: Report = importlib.import_module(f"tirt.demos.{lab.demo}").run(lab)
    return report
