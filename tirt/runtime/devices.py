"""Which backends this computer has, and which one `auto` means."""

import sys

from tirt.base import limits, machine, vulkan
from tirt.base.errors import OptionError
from tirt.base.values import choice

BACKENDS = ("auto", "cuda", "cpu", "vulkan", "metal")
SHADER_BACKENDS = ("vulkan", "metal")  # no 64-bit numbers, no assertions, and smaller buffers
LAB_NEEDS = "the 64-bit sums of the lab"
NEEDS = {"cuda": "an NVIDIA GPU and its driver", "vulkan": "a Vulkan driver and its loader", "metal": "macOS"}


def device_of(backend: str) -> str | None:
    """The name of the device that a backend would run on, if there is one."""
    if backend == "cuda":
        return machine.cuda_device()
    if backend == "vulkan":
        return device.name if (device := vulkan.best_device()) else None
    if backend == "metal":
        return "the Mac's GPU" if sys.platform == "darwin" else None
    return machine.cpu_device()


def is_gpu(backend: str) -> bool:
    return bool((device := vulkan.best_device()) and device.is_gpu) if backend == "vulkan" else backend != "cpu"


def automatic(allows_shaders: bool = True) -> str:
    """The backend that `auto` picks. Never software Vulkan, which is slower than the CPU, nor the untested Metal."""
    if machine.cuda_device():
        return "cuda"
    return "vulkan" if allows_shaders and is_gpu("vulkan") else "cpu"


def checked_backend(backend: str | None, beyond_shaders: str | None = None) -> str | None:
    """Checks that a backend is usable here. `beyond_shaders` names what the work needs that Vulkan and Metal lack."""
    backend = None if backend is None else choice("backend", backend, BACKENDS)
    refuse_shaders(backend, beyond_shaders)
    if backend in NEEDS and not device_of(backend):
        raise OptionError("backend", f"{backend} needs {NEEDS[backend]}, and none answers here; use cpu or auto")
    return backend


def render_needs(pixels: int, debug: bool) -> str | None:
    """Names what a render needs that Vulkan and Metal lack, or None if they can run it."""
    if pixels > limits.MAX_SHADER_PIXELS:
        return f"room for more than {limits.MAX_SHADER_PIXELS:,} pixels"
    return "the checks of debug mode" if debug else None


def refuse_shaders(backend: str | None, beyond_shaders: str | None) -> None:
    if beyond_shaders and backend in SHADER_BACKENDS:
        raise OptionError("backend", f"{backend} lacks {beyond_shaders}; use cuda, cpu or auto")
