"""Ctrl-C and SIGTERM: neither lost, nor let into work that must not be left half done."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator

from tirt.host.errors import InputError

_heard: list[int] = []


@contextlib.contextmanager
def held(drop: bool = False) -> Iterator[None]:
    """They wait for the end of the block. `drop` ignores them."""
    arrived: list[int] = []
    with _handled_by(lambda number, _: arrived.append(number)):
        yield
    if arrived and not drop:
        signal.raise_signal(arrived[0])


@contextlib.contextmanager
def remembered() -> Iterator[None]:
    """For a command. Both raise KeyboardInterrupt, as batch systems end a job with SIGTERM, and `repeat` knows."""

    def interrupt(number: int, _: object) -> None:
        _heard.append(number)
        raise KeyboardInterrupt

    handler = signal.signal(signal.SIGTERM, interrupt)
    try:
        with _handled_by(interrupt):
            yield
    except Exception as error:
        # A module that one cuts short fails to load in many ways. A failure to save must still be told.
        if _heard and not isinstance(error, InputError | OSError):
            raise KeyboardInterrupt from error
        raise
    finally:
        signal.signal(signal.SIGTERM, handler)
        _heard.clear()


def repeat() -> None:
    """Sends again one that has not stopped the work: Taichi's decorators and compiler have bare `except` clauses."""
    if _heard:
        signal.raise_signal(_heard[0])


@contextlib.contextmanager
def _handled_by(handler: Callable[[int, object], None]) -> Iterator[None]:
    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():  # no other thread gets signals
            for number in (signal.SIGINT, signal.SIGTERM):
                if callable(signal.getsignal(number)):
                    restore.callback(signal.signal, number, signal.signal(number, handler))
        yield
