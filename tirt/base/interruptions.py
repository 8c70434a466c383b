"""Ctrl-C and SIGTERM: neither lost, nor let into work that must not be left half done."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

from tirt.base.errors import InputError

SIGNALS = (signal.SIGINT, signal.SIGTERM)
_heard: list[int] = []
_outermost = threading.Lock()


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
    """For a command or a public function: a KeyboardInterrupt from one ends it, whoever swallows that."""
    before: dict[int, Any] = {number: signal.getsignal(number) for number in SIGNALS}

    def interrupt(number: int, frame: object) -> None:
        try:
            before[number](number, frame)
        except KeyboardInterrupt:
            _heard.append(number)
            raise

    if threading.current_thread() is not threading.main_thread() or not _outermost.acquire(blocking=False):
        yield
        return
    try:
        with _handled_by(interrupt):
            yield
        if _heard:
            raise KeyboardInterrupt
    except Exception as error:
        # A module that one cuts short fails to load in many ways. A failure to save must still be told.
        if _heard and not isinstance(error, InputError | OSError):
            raise KeyboardInterrupt from error
        raise
    finally:
        _heard.clear()
        _outermost.release()


@contextlib.contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """Batch systems end a job with it."""
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, handler)


def repeat() -> None:
    """Sends again one that has not stopped the work: Taichi's decorators and compiler have bare `except` clauses."""
    if _heard and threading.current_thread() is threading.main_thread():
        signal.raise_signal(_heard[0])


@contextlib.contextmanager
def _handled_by(handler: Callable[[int, object], None]) -> Iterator[None]:
    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():  # no other thread gets signals
            for number in SIGNALS:
                if callable(signal.getsignal(number)):
                    restore.callback(signal.signal, number, signal.signal(number, handler))
        yield
