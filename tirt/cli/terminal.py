"""What commands print. Results go to stdout; notes and progress to stderr."""

import contextlib
import json
import re
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence

from tirt.host import machine
from tirt.host.errors import printable


def say(line: object) -> None:
    print(printable(line))


def note(line: object) -> None:
    print(f"tirt: {printable(line)}", file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for key in rows[0]:
        numeric = all(re.fullmatch(r"[-+.,\de]+", str(row[key])) for row in rows)
        table.add_column(key.replace("_", " "), justify="right" if numeric else "left")
    for row in rows:
        table.add_row(*(printable(f"{cell:,}" if isinstance(cell, int) else cell) for cell in row.values()))
    # In a narrow terminal rich would cut numbers short.
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table)


def device_name(backend: str) -> str:
    return f"cuda ({machine.cuda_device()})" if backend == "cuda" else backend


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.1f} s"


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[float], None] | None]:
    """A function to tell the fraction done, or None when no terminal would show it."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda fraction: bar.update(task, description="rendering", total=1, completed=fraction)


@contextlib.contextmanager
def ctrl_c_ignored() -> Iterator[None]:
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
