"""`tirt.render` and `tirt.trace`: they check everything on the host, and only then start the device."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Unpack

import numpy as np

from tirt.base import interruptions, limits
from tirt.base.errors import InputError, OptionError, RenderWarning
from tirt.base.values import whole_number
from tirt.description.scene import Scene
from tirt.formats.scene_files import SceneSource, files_of
from tirt.rendering import driver, output
from tirt.rendering.options import Options, RenderOptions, TraceOptions, checked_options, takes
from tirt.rendering.recent import checked_scene, packed_scene
from tirt.rendering.resolving import resolve_options
from tirt.rendering.result import Interrupted, Result
from tirt.rendering.traces import Trace
from tirt.rendering.unseen_light import rare_light_in
from tirt.runtime.backend import running
from tirt.runtime.devices import checked_backend, render_needs
from tirt.world.device_scene import upload_world
from tirt.world.packing import Packed


@interruptions.remembered()
@takes(RenderOptions)
def render(
    scene: SceneSource = 10, *, progress: Callable[[float], object] | None = None, **given: Unpack[RenderOptions]
) -> Result:
    """Renders a scene, given as a number, a name, a .toml path or a `Scene`.

    The options are those of `tirt render`, except that nothing is written without `out`. `progress` is called
    many times a second with the fraction done. Without `backend`, a running Taichi is used as it is.

    Raises `InputError` before any work starts, and on Ctrl-C `Interrupted`, which holds the samples so far. With `out`
    those are saved too, never over another image.
    """
    (loaded, identity), asked = checked_scene(scene), checked_options(given)
    out, debug = asked.get("out"), asked.get("debug", False)
    with output.opened(out, asked.get("gamma"), asked.get("resume", False), files_of(scene, loaded)) as target:
        checkpoints = target if isinstance(target, output.Checkpoints) else None
        earlier = checkpoints.earlier if checkpoints else None
        options = resolve_options(loaded.render, earlier.options_to_resume() if earlier else None, **asked)
        backend = checked_backend(asked.get("backend"), render_needs(options.pixels, debug))
        if checkpoints:
            checkpoints.guard(identity, options)
        packed = packed_scene(loaded, identity, options)
        earlier = earlier and replace(earlier, rare_light=rare_light_in(packed, options, earlier.spp))
        if earlier and earlier.satisfies(options):
            message = f"{out} has {earlier.spp} spp already; ask for more to add to it"
            warnings.warn(message, RenderWarning, stacklevel=4)
            return earlier

        request = driver.Request(packed, identity, options, earlier, progress, checkpoints)
        result = driver.run(request, backend, debug)
        with interruptions.held(drop=not result.finished):
            result = replace(result, path=target.save(result)) if target else result
    if not result.finished:
        raise Interrupted(result, result.path)
    if options.target_error and result.relative_error <= options.target_error < result.error_bound:
        message = f"the target is not assured, as the relative error may be up to {result.error_bound:.2g}"
        warnings.warn(f"{message}: {result.rare_light}", RenderWarning, stacklevel=4)
    if result.non_finite:
        y, x = divmod(int(np.argmax(result.samples < result.spp)), options.width)
        replay = _trace(loaded, packed, replace(options, spp=result.spp), x, y, None, backend, debug).replay(scene)
        message = f"{result.non_finite:,} samples were not finite and are left out of the image; to see one: {replay}"
        warnings.warn(message, RenderWarning, stacklevel=4)
    return result


@interruptions.remembered()
@takes(TraceOptions)
def trace(scene: SceneSource, x: int, y: int, *, sample: int | str = 0, **given: Unpack[TraceOptions]) -> Trace:
    """Every bounce of a sample that `render` takes with the same options, in the pixel (x, y) from the top left.

    `sample` counts from 0, or is "brightest" for the brightest of the pixel's `spp`.
    """
    loaded, identity = checked_scene(scene)
    options, debug = resolve_options(loaded.render, **given), bool(given.get("debug"))
    try:
        x, y = whole_number("x", x, 0, options.width - 1), whole_number("y", y, 0, options.height - 1)
    except OptionError as error:
        raise InputError(error.place.upper(), f"{error.cause}; the image is {options.size}") from None
    try:
        index = None if str(sample).lower() == "brightest" else whole_number("sample", sample, 0, limits.MAX_SPP - 1)
    except OptionError as error:
        raise OptionError("sample", error.cause.replace("must be", "must be brightest or")) from None
    backend = checked_backend(given.get("backend"), render_needs(options.pixels, debug))
    packed = packed_scene(loaded, identity, options)
    return _trace(loaded, packed, options, x, y, index, backend, debug)


def _trace(
    scene: Scene, packed: Packed, options: Options, x: int, y: int, sample: int | None, backend: str | None, debug: bool
) -> Trace:
    from tirt.rendering.tracing import Tracer

    with running(backend, debug, render_needs(options.pixels, debug)):
        tracer = Tracer(scene, packed, upload_world(packed), options)
        return tracer.trace(x, y, tracer.brightest(x, y, options.spp) if sample is None else sample)
