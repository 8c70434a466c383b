"""Integrators. The default is first."""

from tirt.integrators.mis import MIS  # isort: skip
from tirt.integrators.naive import Naive  # isort: skip
from tirt.integrators.mixture import Mixture  # isort: skip
from tirt.integrators.random_walk import RandomWalk  # isort: skip

__all__ = ["MIS", "Mixture", "Naive", "RandomWalk"]
