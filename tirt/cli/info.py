"""`tirt info`."""

import platform

import tirt
from tirt.cli import terminal
from tirt.host import machine


def info(*, json: bool = False) -> None:
    """Shows the version, the usable backends, the device and the cache folder.

    Usage: tirt info [--json]
    """
    from tirt.device import backend
    from tirt.device.prelude import ti

    backend.start("auto")
    on_gpu = backend.name() == "cuda"
    facts = {
        "version": tirt.__version__,
        "taichi": ".".join(map(str, ti.__version__)),
        "python": platform.python_version(),
        "backends": ["cuda", "cpu"] if on_gpu else ["cpu"],
        "device": machine.cuda_device() if on_gpu else f"{platform.machine()}, {machine.cpu_cores()} cores",
        "cache": str(machine.cache_folder()),
    }
    if json:
        terminal.print_json(facts)
    else:
        for name, fact in facts.items():
            terminal.say(f"{name:9} {', '.join(fact) if isinstance(fact, list) else fact}")
