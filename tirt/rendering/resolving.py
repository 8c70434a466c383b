"""Fills in the options that were not given, from the scene or from the render that is resumed."""

import warnings
from dataclasses import replace
from typing import Any

from msgspec.structs import asdict

from tirt.base import limits
from tirt.base.errors import OptionError, RenderWarning
from tirt.description.scene import RenderDefaults
from tirt.rendering import methods
from tirt.rendering.options import Options, checked_options

GOALS = ("spp", "time", "target_error")  # giving one replaces all


def resolve_options(defaults: RenderDefaults, resumed: Options | None = None, **given: Any) -> Options:
    usual, given = resumed or Options(**asdict(defaults)), checked_options(given)
    changes = {name: value for name, value in given.items() if name in Options.__dataclass_fields__}
    changes["width"], changes["height"] = _image_size(usual, given.get("width"), given.get("height"))
    sampler = given.get("sampler", "independent" if given.get("nostrat") else usual.sampler)
    changes |= methods.named("sampler", sampler) | methods.named(
        "integrator", given.get("integrator", usual.integrator)
    )
    if given.get("nostrat") and changes["sampler"] != "independent":
        raise OptionError("nostrat", f"selects the independent sampler, so it cannot go with {changes['sampler']}")
    if not given.keys().isdisjoint(GOALS):
        changes = dict.fromkeys(GOALS) | changes
    options = replace(usual, **changes)

    spp = options.spp
    strata = resumed.strata if resumed else methods.sampler_of(options).strata(spp or usual.spp)
    whole_grids = max((spp or limits.MAX_SPP) // strata**2, 1) * strata**2
    if spp and whole_grids != spp:
        need = f"repeats its grid of {strata**2}" if resumed else "needs a square"
        message = f"the {options.sampler} sampler {need}: {whole_grids} spp, not {spp}"
        warnings.warn(message, RenderWarning, stacklevel=4)
    return replace(options, spp=whole_grids, strata=strata)


def _image_size(defaults: Options, width: int | None, height: int | None) -> tuple[int, int]:
    option = "height" if width is None else "width"
    if width is None:
        width = max(1, round((height or defaults.height) * defaults.width / defaults.height))
    if height is None:
        height = max(1, round(width * defaults.height / defaults.width))
    if cause := limits.image_too_large(width, height):
        raise OptionError(option, cause)
    return width, height
