"""Samplers, the default first, which give uniform numbers; and warps, which turn those into directions."""

from tirt.sampling.sobol import Sobol  # isort: skip
from tirt.sampling.stratified import Stratified  # isort: skip
from tirt.sampling.independent import Independent  # isort: skip

__all__ = ["Independent", "Sobol", "Stratified"]
