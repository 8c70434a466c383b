"""What `tirt.trace` returns: one sample's path, in the scene's own names and coordinates."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from tirt.base import text
from tirt.description.scene import Scene
from tirt.formats.scene_files import SceneSource
from tirt.kinds import plugins
from tirt.rendering.options import Options

type Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Bounce:
    """A ray, what it found, and what the path made of that. What does not apply is None."""

    origin: Triple
    direction: Triple
    shape: str | None
    """Such as "quads[2]", counted from 0. None if the ray left the scene."""
    material: str | None
    kind: str | None
    """The material's type."""
    point: Triple | None
    normal: Triple | None
    """On the side that the ray came from."""
    pdf: float | None
    """Of the next ray's direction, per solid angle. Glass and mirrors have none."""
    throughput: Triple | None
    """What the next ray's light will be multiplied by."""
    light: Triple
    """Added to the sample here: from a lamp, the background or a shadow ray, with throughput and weight applied."""


@dataclass(frozen=True)
class Trace:
    x: int
    y: int
    sample: int
    radiance: Triple
    """The sum of the bounces' light. A pixel is the mean of this over its samples."""
    end: str
    """Why the path ended, in words."""
    bounces: list[Bounce]
    options: Options
    backend: str

    def __str__(self) -> str:
        options, first = self.options, self.bounces[0]
        method = f"{options.sampler}, {options.integrator}, seed {options.seed}, on {self.backend}"
        lines = [
            f"pixel ({self.x}, {self.y}) of {options.size}, sample {self.sample}: {method}",
            f"the first ray starts at {_numbers(first.origin, 6)} towards {_numbers(first.direction)}",
            text.table([{"ray": number, **_cells(step)} for number, step in enumerate(self.bounces, 1)]),
            f"the path {self.end}; the sample's radiance is {_numbers(self.radiance, 6)}",
        ]
        return "\n".join(lines)

    def replay(self, scene: SceneSource) -> str:
        """The command that gives this trace, or for a scene made in Python the call."""
        options = self.options
        names = ("width", "height", "max_depth", "sampler", "integrator", "seed")
        arguments = {"sample": self.sample, **{name: getattr(options, name) for name in names}, "backend": self.backend}
        if options.strata > 1:
            arguments["spp"] = options.strata**2
        if isinstance(scene, Scene):
            return f"tirt.trace(scene, {self.x}, {self.y}, {', '.join(f'{k}={v!r}' for k, v in arguments.items())})"
        flags = [word for name, value in arguments.items() for word in (f"--{name.replace('_', '-')}", str(value))]
        flags += [word for typed in plugins.loaded.values() for word in ("--plugin", typed)]
        name = os.fspath(scene) if isinstance(scene, os.PathLike) else str(scene)
        return shlex.join(["tirt", "trace", f"./{name}" if name[0] == "-" else name, str(self.x), str(self.y), *flags])


def _cells(step: Bounce) -> dict[str, str]:
    return {
        "shape": step.shape or "background",
        "material": "-" if step.material is None else f"{step.material} ({step.kind})",
        "point": _numbers(step.point, 5),
        "normal": _numbers(step.normal and [round(part, 3) + 0 for part in step.normal]),
        "pdf": "-" if step.pdf is None else f"{step.pdf:.3g}",
        "throughput": _numbers(step.throughput),
        "light_added": _numbers(step.light),
    }


def _numbers(numbers: Sequence[float] | None, digits: int = 3) -> str:
    return "-" if numbers is None else f"({', '.join(f'{number:.{digits}g}' for number in numbers)})"
