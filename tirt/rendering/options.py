"""The options of a render, checked and filled in from the scene."""

import math
import numbers
import operator
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict

from tirt.base import limits
from tirt.base.errors import OptionError, RenderWarning, quoted, unknown
from tirt.description.scene import RenderDefaults

SAMPLERS = ("sobol", "stratified", "independent")
INTEGRATORS = ("mis", "naive", "mixture", "random-walk")


@dataclass(frozen=True)
class Options:
    width: int
    height: int
    spp: int
    max_depth: int
    sampler: str = "sobol"
    integrator: str = "mis"
    seed: int = 0
    strata: int = 1  # the side of the stratified sampler's grid
    time: float | None = None
    target_error: float | None = None

    @property
    def pixels(self) -> int:
        return self.width * self.height

    @property
    def sums_over_lamps(self) -> bool:
        """Whether the integrator needs every lamp along a ray, which packing must prepare for."""
        return self.integrator == "mixture"

    @property
    def size(self) -> str:
        return f"{self.width} x {self.height}"


def resolve_options(
    defaults: RenderDefaults,
    resumed: Options | None = None,
    *,
    width: int | None = None,
    height: int | None = None,
    spp: int | None = None,
    max_depth: int | None = None,
    sampler: str | None = None,
    nostrat: bool = False,
    integrator: str | None = None,
    seed: int | None = None,
    time: float | None = None,
    target_error: float | None = None,
) -> Options:
    """What is not given comes from the render that is resumed, or else from the scene."""
    usual = resumed or Options(**asdict(defaults))
    width, height = _image_size(usual, width, height)
    max_depth = usual.max_depth if max_depth is None else whole_number("max_depth", max_depth, 1, limits.MAX_DEPTH)
    if sampler is None:
        sampler = "independent" if nostrat else usual.sampler
    sampler = choice("sampler", sampler, SAMPLERS)
    if checked_switch("nostrat", nostrat) and sampler != "independent":
        raise OptionError("nostrat", f"selects the independent sampler, so it cannot go with {sampler}")
    integrator = usual.integrator if integrator is None else choice("integrator", integrator, INTEGRATORS)
    seed = usual.seed if seed is None else whole_number("seed", seed, 0, limits.MAX_SEED)

    if spp is None and time is None and target_error is None:
        spp, time, target_error = usual.spp, usual.time, usual.target_error
    else:
        spp = None if spp is None else whole_number("spp", spp, 1, limits.MAX_SPP)
        time = None if time is None else number_between("time", time, *limits.TIME_RANGE)
        if target_error is not None:
            target_error = number_between("target_error", target_error, *limits.ERROR_RANGE)
    strata = 1 if sampler != "stratified" else resumed.strata if resumed else math.isqrt(spp or usual.spp)
    whole_grids = max((spp or limits.MAX_SPP) // strata**2, 1) * strata**2
    if spp and whole_grids != spp:
        need = f"repeats its grid of {strata**2}" if resumed else "needs a square"
        warnings.warn(f"the stratified sampler {need}: {whole_grids} spp, not {spp}", RenderWarning, stacklevel=3)
    return Options(width, height, whole_grids, max_depth, sampler, integrator, seed, strata, time, target_error)


def checked_switch(option: str, value: object) -> bool:
    if value not in (True, False):
        raise OptionError(option, f"must be true or false, not {quoted(value)}")
    return bool(value)


def _image_size(defaults: Options, width: int | None, height: int | None) -> tuple[int, int]:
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


def number_between(option: str, value: Any, lowest: float, highest: float) -> float:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or not lowest <= value <= highest:
        raise OptionError(option, f"must be a number from {lowest:g} to {highest:g}, not {quoted(value)}")
    return float(value)


def choice(option: str, value: object, names: Sequence[str]) -> str:
    name = str(value).lower().replace("_", "-")
    if name not in names:
        raise OptionError(option, unknown(option, value, names))
    return name


def choices(option: str, given: str | Sequence[str], names: Sequence[str]) -> list[str]:
    """From a list, from words between commas, or "all"."""
    words = [word.strip() for word in given.split(",")] if isinstance(given, str) else list(given) or [""]
    return list(names if words == ["all"] else dict.fromkeys(choice(option, word, names) for word in words))
