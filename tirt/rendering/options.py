"""The options of a render. Each is declared once, with its help and its check, for the command and for Python."""

import functools
import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, get_args

from tirt.base import limits
from tirt.base.errors import did_you_mean
from tirt.base.values import checked_switch, number_between, whole_number

if TYPE_CHECKING:  # which would load Taichi, and help would wait for that
    from tirt.integrators.integrator import Integrator
    from tirt.sampling.sampler import Sampler


@dataclass(frozen=True)
class Option:
    word: str  # for its value, in the help
    help: str
    check: Callable[..., Any] = lambda _, value: value  # takes the option's name, its value and `bounds`
    bounds: tuple[float, ...] = ()


def _whole(help: str, lowest: int, highest: int) -> Option:
    return Option("N", help, whole_number, (lowest, highest))


class ViewOptions(TypedDict, total=False):
    """Those of every command that renders. None is the default."""

    spp: Annotated[int | None, _whole("samples per pixel (default: the scene's)", 1, limits.MAX_SPP)]
    width: Annotated[int | None, _whole("in pixels; width or height alone keeps the aspect", 1, limits.MAX_SIDE)]
    height: Annotated[int | None, _whole("", 1, limits.MAX_SIDE)]
    max_depth: Annotated[int | None, _whole("most rays in a path; 1 shows only what emits", 1, limits.MAX_DEPTH)]
    seed: Annotated[int | None, _whole("another seed gives independent noise (default: 0)", 0, limits.MAX_SEED)]
    backend: Annotated[str | None, Option("NAME", "auto (default), cuda, cpu, vulkan or metal")]


class TraceOptions(ViewOptions, total=False):
    sampler: Annotated["str | Sampler | None", Option("NAME", "sobol (default), stratified or independent")]
    nostrat: Annotated[bool, Option("", "the same as --sampler independent", checked_switch)]
    integrator: Annotated["str | Integrator | None", Option("NAME", "mis (default), naive, mixture or random-walk")]
    debug: Annotated[bool, Option("", "check bounds and assertions in the kernels; slow", checked_switch)]


class RenderOptions(TraceOptions, total=False):
    time: Annotated[
        float | None, Option("SECONDS", "stop after this long, without start-up", number_between, limits.TIME_RANGE)
    ]
    target_error: Annotated[
        float | None, Option("E", "stop at this relative error, such as 0.01", number_between, limits.ERROR_RANGE)
    ]
    out: Annotated[str | os.PathLike[str] | None, Option("FILE", ".png, .jpg, .ppm, .exr or .npy")]
    resume: Annotated[bool, Option("", "continue the .exr file named by --out, or add samples to it", checked_switch)]
    gamma: Annotated[str | float | None, Option("G", "8-bit encoding: srgb or a number (default: srgb; .ppm: 2)")]


OPTIONS: dict[str, tuple[Any, Option]] = {name: get_args(hint) for name, hint in RenderOptions.__annotations__.items()}


def checked_options(given: Any) -> dict[str, Any]:
    """Those that are not None, each through its check."""
    options = {name: OPTIONS[name][1] for name, value in given.items() if value is not None}
    return {name: option.check(name, given[name], *option.bounds) for name, option in options.items()}


def takes[**Arguments, Returned](
    record: type, *more: str
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """For a function with `**options`: spells the record and `more` out in its signature, and at `{options}`."""

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        signature, names = inspect.signature(function), [*record.__annotations__, *more]
        *own, rest = signature.parameters.values()
        for name, (kind, _) in ((name, OPTIONS[name]) for name in names):
            own.append(
                inspect.Parameter(name, rest.KEYWORD_ONLY, default=False if kind is bool else None, annotation=kind)
            )
        signature = signature.replace(parameters=own)

        @functools.wraps(function)
        def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
            for name in kwargs.keys() - signature.parameters.keys():
                hint = did_you_mean(name, signature.parameters)
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}{hint}")
            return function(*args, **kwargs)

        text = inspect.getdoc(function) or ""
        flags = {f"  --{name.replace('_', '-')} ": OPTIONS[name][1] for name in names}
        lines = (f"{flag + o.word:22}{o.help}".rstrip() for flag, o in flags.items() if f"\n{flag}" not in text)
        call.__doc__, vars(call)["__signature__"] = text.replace("  {options}", "\n".join(lines)), signature
        return call

    return decorate


@dataclass(frozen=True)
class Options:
    """What a render was asked for, with nothing left out. A stored render keeps it."""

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
    sampler_code: str = ""  # for a user's own, the digest of its code
    integrator_code: str = ""

    @property
    def pixels(self) -> int:
        return self.width * self.height

    @property
    def size(self) -> str:
        return f"{self.width} x {self.height}"
