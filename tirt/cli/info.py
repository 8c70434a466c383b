"""`tirt info`."""

import platform

import tirt
from tirt.cli import terminal
from tirt.host import machine


def info(*, json: bool = False) -> None:
    """Shows the version, the usable backends, the device and the cache folder.

    Usage: tirt info [--json]

    The first backend is the one that `auto` picks, and the device is that backend's.
    """
    from tirt.device import backend
    from tirt.device.prelude import ti
    from tirt.renders import backends

    backend.start("auto")
    chosen = str(backend.name())
    failed = {backends.automatic()} - {chosen}
    others = [name for name in backends.BACKENDS[1:] if name not in {chosen, *failed} and backends.device_of(name)]
    facts = {
        "version": tirt.__version__,
        "taichi": ".".join(map(str, ti.__version__)),
        "python": platform.python_version(),
        "backends": [chosen, *others],
        "device": backends.device_of(chosen),
        "cache": str(machine.cache_folder()),
    }
    if json:
        terminal.print_json(facts)
    else:
        for name, fact in facts.items():
            terminal.say(f"{name:9} {', '.join(fact) if isinstance(fact, list) else fact}")
