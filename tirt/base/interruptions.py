"""Handles Ctrl-C and SIGTERM so that they are never lost, and never interrupt work that must finish."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

from tirt.base.errors import InputError

SIGNALS = (signal.SIGINT, signal.SIGTERM)
_received: list[int] = []
_outermost = threading.Lock()


@contextlib.contextmanager
def held(drop: bool = False) -> Iterator[None]:
    """Delays Ctrl-C and SIGTERM until the block ends, or with `drop` ignores them."""
    arrived: list[int] = []
    with _handled_by(lambda number, _: arrived.append(number)):
        yield
    if arrived and not drop:
        signal.raise_signal(arrived[0])


@contextlib.contextmanager
def remembered() -> Iterator[None]:
    """Makes Ctrl-C end a command or public function even if code inside it swallows the KeyboardInterrupt."""
    before: dict[int, Any] = {number: signal.getsignal(number) for number in SIGNALS}

    def interrupt(number: int, frame: object) -> None:
        try:
            before[number](number, frame)
        except KeyboardInterrupt:
            _received.append(number)
            raise

    if threading.current_thread() is not threading.main_thread() or not _outermost.acquire(blocking=False):
        yield
        return
    try:
        with _handled_by(interrupt):
            yield
        if _received:
            raise KeyboardInterrupt
    except Exception as error:
        # An interrupted import can raise almost any exception. A failure to save must still be reported.
        if _received and not isinstance(error, InputError | OSError):
            raise KeyboardInterrupt from error
        raise
    finally:
        _received.clear()
        _outermost.release()


@contextlib.contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """Makes SIGTERM, with which batch systems end a job, raise KeyboardInterrupt."""
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, handler)


def repeat() -> None:
    """Raises a swallowed Ctrl-C or SIGTERM again. Taichi's decorators and compiler have bare `except` clauses."""
    if _received and threading.current_thread() is threading.main_thread():
        signal.raise_signal(_received[0])


@contextlib.contextmanager
def _handled_by(handler: Callable[[int, object], None]) -> Iterator[None]:
    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():  # no other thread gets signals
            for number in SIGNALS:
                if callable(signal.getsignal(number)):
                    restore.callback(signal.signal, number, signal.signal(number, handler))
        yield
