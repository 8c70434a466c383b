"""`tirt.render` and `tirt.trace`: they check everything on the host, and only then start the device."""

import os
import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tirt.base import interruptions, limits
from tirt.base.errors import InputError, OptionError, RenderWarning
from tirt.description.scene import Scene
from tirt.formats.scene_files import SceneSource, files_of
from tirt.packing.tables import Packed
from tirt.rendering import output
from tirt.rendering.options import Options, checked_switch, resolve_options, whole_number
from tirt.rendering.recent import checked_scene, packed_scene
from tirt.rendering.result import Interrupted, Result
from tirt.rendering.traces import Trace
from tirt.runtime.devices import checked_backend, render_needs


@interruptions.remembered()
def render(
    scene: SceneSource = 10,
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
    backend: str | None = None,
    debug: bool = False,
    out: str | os.PathLike[str] | None = None,
    gamma: str | float | None = None,
    resume: bool = False,
    progress: Callable[[float], object] | None = None,
) -> Result:
    """Renders a scene, given as a number, a name, a .toml path or a `Scene`.

    The options are those of `tirt render`, except that nothing is written without `out`. `progress` is called
    many times a second with the fraction done. Without `backend`, a running Taichi is used as it is.

    Raises `InputError` before any work starts, and on Ctrl-C `Interrupted`, which holds the samples so far. With `out`
    those are saved too, never over another image.
    """
    loaded, identity = checked_scene(scene)
    with output.opened(out, gamma, checked_switch("resume", resume), files_of(scene, loaded)) as target:
        checkpoints = target if isinstance(target, output.Checkpoints) else None
        earlier = checkpoints.earlier if checkpoints else None
        options = resolve_options(
            loaded.render,
            earlier.options_to_resume() if earlier else None,
            width=width,
            height=height,
            spp=spp,
            max_depth=max_depth,
            sampler=sampler,
            nostrat=nostrat,
            integrator=integrator,
            seed=seed,
            time=time,
            target_error=target_error,
        )
        debug = checked_switch("debug", debug)
        backend = checked_backend(backend, render_needs(options.pixels, debug))
        if checkpoints:
            checkpoints.guard(identity, options)
        packed = packed_scene(loaded, identity, options)
        earlier = earlier and replace(earlier, rare_light=packed.rare_light(options, earlier.spp))
        if earlier and earlier.satisfies(options):
            message = f"{out} has {earlier.spp} spp already; ask for more to add to it"
            warnings.warn(message, RenderWarning, stacklevel=3)
            return earlier

        with interruptions.held():  # Taichi's decorators would swallow Ctrl-C
            from tirt.rendering import driver  # imports Taichi, which bad input should not wait for

        request = driver.Request(packed, identity, options, earlier, progress, checkpoints)
        result = driver.run(request, backend, debug)
        with interruptions.held(drop=not result.finished):
            result = replace(result, path=target.save(result)) if target else result
    if not result.finished:
        raise Interrupted(result, result.path)
    if options.target_error and result.relative_error <= options.target_error < result.error_bound:
        message = f"the target is not assured, as the relative error may be up to {result.error_bound:.2g}"
        warnings.warn(f"{message}: {result.rare_light}", RenderWarning, stacklevel=3)
    if result.non_finite:
        y, x = divmod(int(np.argmax(result.samples < result.spp)), options.width)
        replay = _trace(loaded, packed, replace(options, spp=result.spp), x, y, None, backend, debug).replay(scene)
        message = f"{result.non_finite:,} samples were not finite and are left out of the image; to see one: {replay}"
        warnings.warn(message, RenderWarning, stacklevel=3)
    return result


@interruptions.remembered()
def trace(
    scene: SceneSource,
    x: int,
    y: int,
    *,
    sample: int | str = 0,
    width: int | None = None,
    height: int | None = None,
    spp: int | None = None,
    max_depth: int | None = None,
    sampler: str | None = None,
    nostrat: bool = False,
    integrator: str | None = None,
    seed: int | None = None,
    backend: str | None = None,
    debug: bool = False,
) -> Trace:
    """Every bounce of a sample that `render` takes with the same options, in the pixel (x, y) from the top left.

    `sample` counts from 0, or is "brightest" for the brightest of the pixel's `spp`.
    """
    loaded, identity = checked_scene(scene)
    size = {"width": width, "height": height, "spp": spp, "max_depth": max_depth}
    options = resolve_options(
        loaded.render, None, **size, sampler=sampler, nostrat=nostrat, integrator=integrator, seed=seed
    )
    try:
        x, y = whole_number("x", x, 0, options.width - 1), whole_number("y", y, 0, options.height - 1)
    except OptionError as error:
        raise InputError(error.place.upper(), f"{error.cause}; the image is {options.size}") from None
    try:
        index = None if str(sample).lower() == "brightest" else whole_number("sample", sample, 0, limits.MAX_SPP - 1)
    except OptionError as error:
        raise OptionError("sample", error.cause.replace("must be", "must be brightest or")) from None
    debug = checked_switch("debug", debug)
    backend = checked_backend(backend, render_needs(options.pixels, debug))
    packed = packed_scene(loaded, identity, options)
    return _trace(loaded, packed, options, x, y, index, backend, debug)


def _trace(
    scene: Scene, packed: Packed, options: Options, x: int, y: int, sample: int | None, backend: str | None, debug: bool
) -> Trace:
    from tirt.rendering.tracing import Tracer
    from tirt.runtime.backend import running
    from tirt.transport.world import upload_world

    with running(backend, debug, render_needs(options.pixels, debug)):
        tracer = Tracer(scene, packed, upload_world(packed), options)
        return tracer.trace(x, y, tracer.brightest(x, y, options.spp) if sample is None else sample)
