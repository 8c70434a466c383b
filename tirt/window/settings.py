"""What a preview was asked for, and what follows from that for each version of its scene."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from tirt.base import limits
from tirt.base.errors import OptionError
from tirt.description.scene import Scene
from tirt.rendering.options import INTEGRATORS, SAMPLERS, Options, resolve_options

CONVERGED_ERROR, CONVERGED_SPP = 0.004, 2**16  # that error is about one step of an 8-bit value
USUAL_SCREEN = (1800, 880)  # the room for a picture on one of 1920 x 1080
NARROWEST_WINDOW = 600  # that holds the list of keys


class Method(NamedTuple):
    sampler: str
    integrator: str

    def with_next(self, part: str) -> "Method":
        names = {"sampler": SAMPLERS, "integrator": INTEGRATORS}[part]
        return self._replace(**{part: names[(names.index(getattr(self, part)) + 1) % len(names)]})


@dataclass(frozen=True)
class Settings:
    methods: tuple[Method, ...]  # two for a split view
    given: dict[str, Any]  # further arguments of `resolve_options`
    out: Path

    @property
    def most_spp(self) -> int:
        return limits.MAX_SPP if self._has_goal else CONVERGED_SPP

    @property
    def _has_goal(self) -> bool:
        return self.given["spp"] is not None or self.given["target_error"] is not None

    def options_for(self, scene: Scene) -> list[Options]:
        given = dict(self.given)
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
        return methods

    def with_next(self, part: str, side: int) -> "Settings":
        methods = list(self.methods)
        methods[side] = methods[side].with_next(part)
        return replace(self, methods=tuple(methods))

    def with_split_toggled(self) -> "Settings":
        left = self.methods[0]
        right = left._replace(sampler="sobol" if left.sampler == "independent" else "independent")
        return replace(self, methods=(left,) if len(self.methods) > 1 else (left, right))


def magnification(options: Options) -> int:
    """Small images are shown in larger pixels."""
    return max(min(math.ceil(NARROWEST_WINDOW / options.width), USUAL_SCREEN[1] // options.height), 1)
