"""What commands print. Results go to stdout; notes and progress to stderr."""

import contextlib
import json
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence

from tirt.base import text
from tirt.base.errors import RenderWarning, printable


def say(line: object) -> None:
    print(printable(line))


def note(line: object) -> None:
    print(f"tirt: {printable(line)}", file=sys.stderr)


@contextlib.contextmanager
def warnings_as_notes() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("always", RenderWarning)
        warnings.showwarning = lambda message, *_, **__: note(message)
        yield


def print_json(value: object) -> None:
    """Prints a value as JSON, with null for NaN and infinity, which JSON lacks."""
    print(json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None), indent=2))


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    print(text.table(rows))


def device_name(backend: str) -> str:
    from tirt.runtime import devices

    return backend if backend == "cpu" else f"{backend} ({devices.device_of(backend)})"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.1f} s"


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[float], None] | None]:
    """Shows a progress bar. Yields a callback that takes the fraction done, or None if stderr is not a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda fraction: bar.update(task, description="rendering", total=1, completed=fraction)
