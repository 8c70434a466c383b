"""What commands print. Results go to stdout; notes and progress to stderr."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence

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

    table = Table(*rows[0], box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row.values()))
    Console(markup=False, emoji=False, highlight=False).print(table)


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
