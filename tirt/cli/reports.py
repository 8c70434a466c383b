"""Formats a demo's report as text, JSON or CSV."""

import csv
import io
import math
import shutil
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tirt.base import files
from tirt.cli import terminal
from tirt.demos.report import Report, Row

WIDEST_TEXT = 100


def show(report: Report) -> None:
    width = min(shutil.get_terminal_size().columns, WIDEST_TEXT)
    size = f"{report.samples:,} samples, seed {report.seed}"
    terminal.say(f"{report.demo}: {size}, on {terminal.device_name(report.backend)}")
    if report.note:
        terminal.say(report.note)
    for table in report.tables.values():
        print(f"\n{table.title}")
        digits = _digits(table.rows)
        terminal.print_table([cells(row, digits) for row in table.rows])
        print(textwrap.fill(table.lesson, width))


def cells(row: Mapping[str, Any], digits: int) -> dict[str, str]:
    formats = {"estimate": f".{digits}f", "exact": f".{digits}f", "error": "+.1e", "stderr": ".1e"}

    def cell(key: str, value: Any) -> str:
        if isinstance(value, str):
            return value
        return "-" if math.isnan(value) else format(value, formats.get(key, "," if isinstance(value, int) else ".5g"))

    return {key: cell(key, value) for key, value in row.items()}


def _digits(rows: list[Row]) -> int:
    """The number of decimal places, from 3 to 10, that shows the smallest standard error."""
    smallest = min((row["stderr"] for row in rows if row.get("stderr", 0) > 1e-12), default=1e-3)
    return min(max(1 - math.floor(math.log10(smallest)), 3), 10)


def as_json(report: Report) -> dict[str, object]:
    tables = {
        name: {"title": table.title, "rows": table.rows, "lesson": table.lesson}
        for name, table in report.tables.items()
    }
    facts = {name: getattr(report, name) for name in ("demo", "samples", "seed", "backend", "note")}
    return facts | {"tables": tables} | ({"points": report.points} if report.points else {})


def _finite_or_none(row: Row) -> Row:
    """Replaces NaN and infinity with None, which CSV writes as an empty cell."""
    return {key: None if isinstance(value, float) and not math.isfinite(value) else value for key, value in row.items()}


def checked_csv(path: str, inputs: Iterable[Path]) -> Path:
    return files.checked_target(path, [".csv"], inputs)


def all_rows(report: Report) -> list[Row]:
    return report.points or [{"table": name, **row} for name, table in report.tables.items() for row in table.rows]


def write_csv(rows: list[Row], path: Path) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in rows for key in row}))
    writer.writeheader()
    writer.writerows(map(_finite_or_none, rows))
    # Excel garbles ² and π without a byte order mark, but np.loadtxt trips on one, so an ASCII file gets none.
    content = text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")
    files.write(path, lambda file: file.write(content))
