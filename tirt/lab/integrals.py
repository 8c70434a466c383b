"""`tirt.integrate`: turns the user's function and domain into a trial for the engine."""

import inspect
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from tirt.base import interruptions, limits
from tirt.base.arrays import Array
from tirt.base.errors import InputError, OptionError, quoted
from tirt.lab.domains import checked_domain
from tirt.lab.engine import NotFinite, Trial, average, values_of
from tirt.lab.estimate import Estimate
from tirt.lab.kernels import as_vector
from tirt.lab.numbers import Numbers
from tirt.lab.sampling_plan import REPLICATES, SamplingPlan, plan_sampling
from tirt.runtime import backend as runtime
from tirt.runtime.bits import not_a_number
from tirt.runtime.devices import LAB_NEEDS, checked_backend
from tirt.runtime.internals import is_taichi_function, traced
from tirt.runtime.prelude import Numeric, Ref, ti
from tirt.sampling import warps
from tirt.sampling.sampler import Sample

type Function = Callable[..., Any]
type Shape = tuple[str, int, bool]  # what of a domain a kernel is compiled for

UNIFORM_WARPS = {"sphere": warps.sample_sphere, "hemisphere": warps.sample_hemisphere}


@interruptions.remembered()
def integrate(
    f: Function,
    domain: str | Sequence[float] | Sequence[Sequence[float]] | Array,
    samples: int = 2**20,
    *,
    sampler: str = "sobol",
    pdf: Function | None = None,
    inverse_cdf: Function | None = None,
    precision: str = "double",
    replicates: int = REPLICATES,
    seed: int = 0,
    backend: str | None = None,
) -> Estimate:
    """Integrates the `@ti.func` f(x), which returns a number or a vector.

    The domain is `(low, high)`, and x a number; or a list of those, and x a vector; or "sphere" or "hemisphere", and x
    a direction. With `pdf(x)` and `inverse_cdf(u)`, the points follow that density, and bounds may be infinite.
    `sampler` is "sobol", "stratified" or "independent"; `precision` is "double" or "single". Without `backend`, a
    running Taichi is used as it is.

    Raises `InputError` for bad input, and for a value that is not finite.
    """
    if (pdf is None) != (inverse_cdf is None):
        given, missing = ("pdf", "inverse_cdf") if pdf else ("inverse_cdf", "pdf")
        raise OptionError(missing, f"is needed too, as {given} is given")
    for name, function in {"f": f, **({"pdf": pdf, "inverse_cdf": inverse_cdf} if pdf else {})}.items():
        _check_function(name, function)
    region = checked_domain(domain, may_be_infinite=pdf is not None)
    plan = plan_sampling(samples, region.dimensions, sampler, precision, seed, replicates)
    axes = region.axes(plan.dtype)

    with runtime.running(checked_backend(backend), beyond_shaders=LAB_NEEDS, double=plan.precision == "double"):
        shape = region.kind, region.dimensions, pdf is None and region.may_round_onto_bounds(plan.dtype)
        of_u, of_x = (2, 3) if region.kind in UNIFORM_WARPS else (region.dimensions * (region.kind == "box"),) * 2
        code = traced(f, of_x), pdf and traced(pdf, of_x), inverse_cdf and traced(inverse_cdf, of_u)
        integral = _integral(f, pdf, inverse_cdf, shape, _axes_field(plan.precision), code)
        integral.axes.from_numpy(np.resize(axes, (limits.MAX_DIMENSIONS, axes.shape[1])))
        try:
            return average(integral.trial, plan, *((1, 1) if pdf else (region.measure, region.coarseness)))
        except NotFinite as sample:
            raise integral.blame(plan, sample) from None


@runtime.once_per_runtime
def _axes_field(precision: str) -> Any:
    return ti.Vector.field(5, ti.f64 if precision == "double" else ti.f32, limits.MAX_DIMENSIONS)


@ti.data_oriented
class Integral:
    def __init__(
        self, f: Function, pdf: Function | None, inverse_cdf: Function | None, shape: Shape, axes: Any, _: Hashable
    ) -> None:
        self.f, (self.kind, self.dimensions, self.clamps) = f, shape
        self.pdf: Any = pdf
        self.inverse_cdf: Any = inverse_cdf or UNIFORM_WARPS.get(self.kind)
        self.weighted, self.over_directions = pdf is not None, self.kind in UNIFORM_WARPS
        self.axes = axes

    @ti.func
    def trial(self, numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
        """f(x) / pdf(x). A uniform pdf is left to the host."""
        x, inside = self._point(numbers, sample)
        value = ti.cast(self.f(x), float)
        if ti.static(self.weighted):
            density = ti.cast(self.pdf(x), float)
            weighted = ti.select(value == 0, 0.0, value / density)
            value = ti.select(inside, ti.select(density >= 0, weighted, not_a_number()), 0.0)
        return value

    @ti.func
    def _point(self, numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
        """The point, and whether it is in the domain."""
        u, inside = numbers.bent_point(sample, self.dimensions), True
        if ti.static(self.over_directions):
            direction = ti.cast(self.inverse_cdf(u), float)
            return direction, ti.static(self.kind == "sphere") or not direction.z < 0
        else:
            x = u
            if ti.static(self.weighted):
                x = as_vector(ti.cast(self.inverse_cdf(self._argument(u)), float))
            for axis in range(self.dimensions):
                start, size, lowest, highest, slack = self.axes[axis]
                if ti.static(self.weighted):  # by comparisons that let NaN through, to be reported
                    along = x[axis]
                    inside &= not ((along < lowest - slack) | (along > highest + slack))
                    x[axis] = ti.select(along < lowest, lowest, ti.select(along > highest, highest, along))
                else:
                    x[axis] = start + size * u[axis]
                    if ti.static(self.clamps):
                        x[axis] = ti.min(ti.max(x[axis], lowest), highest)
            return self._argument(x), inside

    @ti.func
    def _argument(self, vector: Numeric) -> Any:
        if ti.static(self.kind == "interval"):
            return vector[0]
        else:
            return vector

    @ti.func
    def _x(self, numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
        return self._point(numbers, sample)[0]

    @ti.func
    def _f(self, numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
        return self.f(self._x(numbers, sample))

    @ti.func
    def _density(self, numbers: Ref[Numbers], sample: Ref[Sample]) -> Any:
        return self.pdf(self._x(numbers, sample))

    def blame(self, plan: SamplingPlan, sample: NotFinite) -> InputError:
        """Finds which of the user's functions is behind a sample that is not finite."""

        def evaluate(trial: Trial) -> Any:
            return values_of(trial, plan, 1, sample.run, sample.index)[0]

        x, value = evaluate(self._x), evaluate(self._f)
        if not np.isfinite(x).all():
            return OptionError("inverse_cdf", f"gives x = {x.tolist()}; it must be finite for every u in (0, 1)")
        if self.weighted and np.isfinite(value).all():
            return OptionError("pdf", f"is {evaluate(self._density)} at x = {x.tolist()}; it must be positive there")
        return OptionError("f", f"is {value.tolist()} at x = {x.tolist()}; an integrand must be finite")


_integral = runtime.once_per_runtime(Integral)


def _check_function(name: str, function: Any) -> None:
    if not is_taichi_function(function):
        raise OptionError(name, f"must be a function decorated with @ti.func, not {quoted(function)}")
    try:
        inspect.signature(function).bind("x")
    except TypeError:
        raise OptionError(name, "must take one argument: a number, or a vector of all the coordinates") from None
