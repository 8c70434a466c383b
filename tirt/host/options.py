"""The options of a render, checked and filled in from the scene."""

import math
import operator
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tirt.host import limits, machine
from tirt.host.errors import OptionError, quoted, unknown
from tirt.host.scene import RenderDefaults

SAMPLERS = ("sobol", "stratified", "independent")
INTEGRATORS = ("mis", "naive", "mixture", "random-walk")
BACKENDS = ("auto", "cuda", "cpu")


class RenderWarning(UserWarning):
    """The render went ahead, with something that the user should know."""


@dataclass(frozen=True)
class Options:
    width: int
    height: int
    spp: int
    max_depth: int
    sampler: str
    integrator: str
    seed: int

    @property
    def pixels(self) -> int:
        return self.width * self.height


def resolve_options(
    defaults: RenderDefaults,
    *,
    width: int | None,
    height: int | None,
    spp: int | None,
    max_depth: int | None,
    sampler: str | None,
    nostrat: bool,
    integrator: str,
    seed: int,
) -> Options:
    width, height = _image_size(defaults, width, height)
    spp = defaults.spp if spp is None else whole_number("spp", spp, 1, limits.MAX_SPP)
    max_depth = defaults.max_depth if max_depth is None else whole_number("max_depth", max_depth, 1, limits.MAX_DEPTH)
    if sampler is None:
        sampler = "independent" if nostrat else "sobol"
    sampler = choice("sampler", sampler, SAMPLERS)
    if checked_switch("nostrat", nostrat) and sampler != "independent":
        raise OptionError("nostrat", f"selects the independent sampler, so it cannot go with {sampler}")
    integrator = choice("integrator", integrator, INTEGRATORS)
    seed = whole_number("seed", seed, 0, limits.MAX_SEED)
    if sampler == "stratified" and (square := math.isqrt(spp) ** 2) != spp:
        warnings.warn(f"the stratified sampler needs a square: {square} spp, not {spp}", RenderWarning, stacklevel=3)
        spp = square
    return Options(width, height, spp, max_depth, sampler, integrator, seed)


def checked_backend(backend: str | None) -> str | None:
    backend = None if backend is None else choice("backend", backend, BACKENDS)
    if backend == "cuda" and not machine.cuda_device():
        raise OptionError("backend", "cuda needs an NVIDIA GPU and its driver, and none answers here; use cpu or auto")
    return backend


def checked_switch(option: str, value: object) -> bool:
    if value not in (True, False):
        raise OptionError(option, f"must be true or false, not {quoted(value)}")
    return bool(value)


def _image_size(defaults: RenderDefaults, width: int | None, height: int | None) -> tuple[int, int]:
    option = "height" if width is None else "width"
    if width is not None:
        width = whole_number("width", width, 1, limits.MAX_SIDE)
    if height is not None:
        height = whole_number("height", height, 1, limits.MAX_SIDE)
    if width is None:
        width = max(1, round((height or defaults.height) * defaults.width / defaults.height))
    if height is None:
        height = max(1, round(width * defaults.height / defaults.width))
    if cause := limits.image_too_large(width, height):
        raise OptionError(option, cause)
    return width, height


def whole_number(option: str, value: Any, lowest: int, highest: int) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__") or not lowest <= value <= highest:
        raise OptionError(option, f"must be a whole number from {lowest} to {highest:,}, not {quoted(value)}")
    return operator.index(value)


def choice(option: str, value: object, names: Sequence[str]) -> str:
    name = str(value).lower().replace("_", "-")
    if name not in names:
        raise OptionError(option, unknown(option, value, names))
    return name
