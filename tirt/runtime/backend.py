"""Starts Taichi. The only `ti.init` in tirt."""

import atexit
import contextlib
import functools
import io
import os
import shutil
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator

from tirt.base import interruptions, machine, vulkan
from tirt.base.errors import OptionError, RenderWarning
from tirt.runtime import devices, forks, internals
from tirt.runtime.internals import runtime_state
from tirt.runtime.prelude import ti

STALE_LOCK_SECONDS = 10
CPU_LOOP_CHUNK = 512  # Taichi gives a CPU thread at least this many turns of a parallel loop
COARSE_CAPACITIES = 2**21  # up to here, fields grow fourfold
_CHOSEN = "backend"  # in the state of a runtime that tirt started
_stand_ins: dict[tuple[str, bool], str] = {}  # for a backend that did not start, with and without shaders allowed
_device_in_use = threading.RLock()


def start(backend: str | None = None, debug: bool = False, beyond_shaders: str | None = None) -> None:
    """Makes Taichi run on `backend`. None keeps whichever was last chosen, and otherwise means "auto".

    `beyond_shaders` names what the work needs that Vulkan and Metal lack. Unless one of those was asked for, or the
    caller started it, CUDA or the CPU stands in for that work alone.
    """
    forks.refuse_inherited_runtime()
    is_ours = _CHOSEN in runtime_state()
    chosen = backend or runtime_state().get(_CHOSEN) or name() or "auto"
    if backend or not is_ours:
        devices.refuse_shaders(chosen, beyond_shaders)
    wanted = chosen = devices.automatic() if chosen == "auto" else chosen
    if beyond_shaders and chosen in devices.SHADER_BACKENDS:
        wanted = devices.automatic(allows_shaders=False)
    # A runtime of the caller's may stay in debug mode; one of ours may not, or later renders would crawl.
    mode_suits = debug == is_debug() if is_ours else is_debug() or not debug
    if backend != wanted:
        wanted = _stand_ins.get((wanted, not beyond_shaders), wanted)
    if wanted != name() or not mode_suits:
        _init_or_next_best(wanted, debug, is_named=backend == wanted, allows_shaders=not beyond_shaders)
    elif not is_ours:
        return
    runtime_state()[_CHOSEN] = chosen


def _init_or_next_best(backend: str, debug: bool, is_named: bool, allows_shaders: bool) -> None:
    try:
        _init(backend, debug)
    except RuntimeError as error:
        if backend == "cpu":
            raise
        ti.reset()
        cause = (backend == "cuda" and machine.missing_cuda_link()) or str(error).strip().splitlines()[0]
        if is_named:
            raise OptionError("backend", f"{backend} did not start ({cause}); use cpu or auto") from error
        instead = "vulkan" if backend == "cuda" and allows_shaders and devices.is_gpu("vulkan") else "cpu"
        warnings.warn(f"{backend} did not start ({cause}), so this runs on {instead}", RenderWarning, stacklevel=2)
        _init_or_next_best(instead, debug, False, allows_shaders)
        _stand_ins[backend, allows_shaders] = str(name())


def abandon() -> None:
    """Ends a runtime of tirt's that ran out of memory with its fields half made. The next work starts another."""
    if _CHOSEN in runtime_state():
        ti.reset()


@contextlib.contextmanager
def running(
    backend: str | None = None, debug: bool = False, beyond_shaders: str | None = None, double: bool = False
) -> Iterator[None]:
    """Starts Taichi and holds it, because all renders and integrations share the same fields."""
    forks.refuse_inherited_runtime()  # the lock may be inherited too
    with _device_in_use:
        interruptions.repeat()
        start(backend, debug, beyond_shaders)
        with internals.compiling(double):
            yield


def name() -> str | None:
    """The backend that Taichi runs on, if it has been started."""
    if not internals.is_started():
        return None
    return "cpu" if ti.cfg.arch == ti.cpu else str(ti.cfg.arch.name)


def is_debug() -> bool:
    return bool(name() and ti.cfg.debug)


def runs_shaders() -> bool:
    return name() in devices.SHADER_BACKENDS


def wait() -> None:
    """Waits for the kernels that have been launched."""
    if name() == "cuda":
        machine.wait_for_cuda()  # `ti.sync` would stop Python's other threads meanwhile
    ti.sync()
    interruptions.repeat()


def cpu_threads() -> int:
    return int(ti.cfg.cpu_max_num_threads)


def once_per_runtime[**Arguments, Made](make: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """Caches fields, which Taichi never frees, and whose every new instance recompiles its kernels."""

    @functools.wraps(make)
    def made(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Made:
        state, key = runtime_state(), (make, args, *kwargs.items())
        if key not in state:
            state[key] = make(*args, **kwargs)
        result: Made = state[key]
        return result

    return made


def capacity_for(use: object, size: int, smallest: int) -> int:
    """One of a few sizes of field for that use, so that there are few fields however many renders there are.

    Small ones grow fourfold. A large one is at most a quarter too large, or else one that exists already.
    """
    capacity = smallest
    while capacity < size:
        capacity *= 4
    if capacity > max(COARSE_CAPACITIES, smallest):
        step = 2 ** (size.bit_length() - 3)
        capacity = min((each for each in capacities_of(use) if each >= size), default=-(-size // step) * step)
    capacities_of(use).add(capacity)
    return capacity


@once_per_runtime
def capacities_of(use: object) -> set[int]:
    return set()


def _init(backend: str, debug: bool) -> None:
    if backend == "vulkan" and (device := vulkan.best_device()):
        internals.choose_vulkan_device(device.number)
    hidden = {"TI_ARCH": None, **vulkan.NO_DISPLAY}  # TI_ARCH would win over the argument
    with machine.environment(**hidden), contextlib.redirect_stdout(io.StringIO()):
        ti.init(
            arch=getattr(ti, backend),
            enable_fallback=False,
            debug=debug,
            check_out_of_bound=debug,
            log_level=ti.ERROR,
            offline_cache_file_path=os.fsencode(_usable_cache_folder()),
            cpu_max_num_threads=machine.cpu_cores(),
        )
    atexit.register(ti.reset)  # which writes the cache out, before its folder may go


def _usable_cache_folder() -> str:
    """Taichi gives up on a stale lock, and crashes at exit on a folder it cannot write, even with its cache off."""
    folder = machine.cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        for lock in folder.glob("*.lock"):
            if time.time() - lock.stat().st_mtime > STALE_LOCK_SECONDS:
                lock.unlink(missing_ok=True)
        return machine.path_for_taichi(str(folder))
    except OSError:
        stand_in = tempfile.mkdtemp(prefix="tirt-", dir=machine.plain_temporary_folder())
        atexit.register(shutil.rmtree, stand_in, ignore_errors=True)
        return stand_in
