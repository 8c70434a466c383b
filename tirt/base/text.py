"""Formats tables as plain text."""

import re
from collections.abc import Mapping, Sequence

from tirt.base.errors import printable


def table(rows: Sequence[Mapping[str, object]]) -> str:
    from rich.console import Console
    from rich.table import Table

    laid_out = Table(box=None, pad_edge=False)
    for key in rows[0]:
        numeric = all(re.fullmatch(r"[-+.,\de]+", str(row[key])) for row in rows)
        laid_out.add_column(key.replace("_", " "), justify="right" if numeric else "left")
    for row in rows:
        laid_out.add_row(*(printable(f"{cell:,}" if isinstance(cell, int) else cell) for cell in row.values()))
    # In a narrow terminal rich would cut numbers short.
    console = Console(markup=False, emoji=False, highlight=False, width=1000, color_system=None, force_jupyter=False)
    with console.capture() as text:
        console.print(laid_out)
    return "\n".join(line.rstrip() for line in text.get().splitlines())
