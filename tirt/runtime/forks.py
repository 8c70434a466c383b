"""A forked child inherits Taichi's runtime but not its threads or its GPU, and would wait on them for ever."""

import os
import sys

_inherits_runtime = False


def refuse_inherited_runtime() -> None:
    if _inherits_runtime:
        raise RuntimeError(
            "Taichi cannot run in a process that was forked after it had started; "
            'start the process with multiprocessing.get_context("spawn")'
        )


def _after_fork() -> None:
    global _inherits_runtime
    if "taichi.lang.impl" in sys.modules:
        from tirt.runtime import internals

        if internals.is_started():
            _inherits_runtime = True
            internals.disown_runtime()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
