"""`tirt info`."""

import platform

import tirt
from tirt.base import machine
from tirt.cli import terminal


def info(*, json: bool = False) -> None:
    """Shows the version, the usable backends, the device and the cache folder.

    Usage: tirt info [--json]

    The first backend is the one that `auto` picks, and the device is that backend's.
    """
    from tirt.runtime import backend, devices
    from tirt.runtime.prelude import ti

    backend.start("auto")
    chosen = str(backend.name())
    failed = {devices.automatic()} - {chosen}
    others = [name for name in devices.BACKENDS[1:] if name not in {chosen, *failed} and devices.device_of(name)]
    facts = {
        "version": tirt.__version__,
        "taichi": ".".join(map(str, ti.__version__)),
        "python": platform.python_version(),
        "backends": [chosen, *others],
        "device": devices.device_of(chosen),
        "cache": str(machine.cache_folder()),
    }
    if json:
        terminal.print_json(facts)
    else:
        for name, fact in facts.items():
            terminal.say(f"{name:9} {', '.join(fact) if isinstance(fact, list) else fact}")
