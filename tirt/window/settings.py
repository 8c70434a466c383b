"""What a preview was asked for, and what follows from that for each version of its scene."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from tirt.base import limits
from tirt.base.errors import OptionError
from tirt.description.scene import Scene
from tirt.kinds.kind import is_built_in, kinds_of
from tirt.rendering.methods import FAMILIES, checked_method, several
from tirt.rendering.options import Options
from tirt.rendering.recent import needs_sums, unreachable_light
from tirt.rendering.resolving import resolve_options

CONVERGED_ERROR, CONVERGED_SPP = 0.004, 2**16  # that error is about one step of an 8-bit value
USUAL_SCREEN = (1800, 880)  # the room for a picture on one of 1920 x 1080
NARROWEST_WINDOW = 600  # that holds the list of keys


class Method(NamedTuple):
    sampler: Any  # each a name or an object
    integrator: Any


@dataclass(frozen=True)
class Settings:
    methods: tuple[Method, ...]  # two for a split view
    given: dict[str, Any]  # further arguments of `resolve_options`
    out: Path
    met: tuple[Method, ...] = ()  # those shown before, so that the keys can lead back to a user's own

    @property
    def most_spp(self) -> int:
        return limits.MAX_SPP if self._has_goal else CONVERGED_SPP

    @property
    def _has_goal(self) -> bool:
        return self.given.get("spp") is not None or self.given.get("target_error") is not None

    def options_for(self, scene: Scene) -> list[Options]:
        given = dict.fromkeys(("width", "height")) | self.given
        if not self._has_goal:
            given["target_error"] = CONVERGED_ERROR
        if given["width"] is None and given["height"] is None:
            size = scene.render.width, scene.render.height
            scale = min(1, *(room / side for room, side in zip(USUAL_SCREEN, size, strict=True)))
            given["width"], given["height"] = (max(round(side * scale), 1) for side in size)
        methods = [resolve_options(scene.render, **given, **method._asdict()) for method in self.methods]
        if (
            max(methods[0].width, methods[0].height) > limits.MAX_WINDOW_SIDE
            or methods[0].pixels > limits.MAX_SHADER_PIXELS
        ):
            most = f"{limits.MAX_WINDOW_SIDE:,} pixels a side and {limits.MAX_SHADER_PIXELS:,} in all"
            option = "height" if given["width"] is None else "width"
            raise OptionError(option, f"{methods[0].size} is past a window's limit of {most}")
        for options in methods:
            needs_sums(scene, options)
        return methods

    def with_next(self, part: str, side: int, scene: Scene) -> "Settings":
        """The next sampler or integrator on that side: tirt's own, then the user's; only those that suit the scene."""
        methods, met = list(self.methods), self.met or self.methods
        choices = [name for name, kind in kinds_of(FAMILIES[part]).items() if is_built_in(kind)]
        choices = several(part, [*choices, *(getattr(method, part) for method in met)])
        choices = [each for each in choices if part == "sampler" or unreachable_light(scene, each) is None]
        place = choices.index(checked_method(part, getattr(methods[side], part))) + 1
        methods[side] = methods[side]._replace(**{part: choices[place % len(choices)]})
        return replace(self, methods=tuple(methods), met=met)

    def with_split_toggled(self) -> "Settings":
        left = self.methods[0]
        right = left._replace(
            sampler="sobol" if checked_method("sampler", left.sampler).is_independent else "independent"
        )
        return replace(self, methods=(left,) if len(self.methods) > 1 else (left, right), met=self.met or self.methods)


def magnification(options: Options) -> int:
    """Small images are shown in larger pixels."""
    return max(min(math.ceil(NARROWEST_WINDOW / options.width), USUAL_SCREEN[1] // options.height), 1)
