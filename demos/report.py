"""What a demo returns: tables and charts, as plain data."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from tirt.base.arrays import Array
from tirt.lab.estimate import Estimate

type Row = dict[str, Any]
type Style = Literal["line", "curve", "guide", "points", "marks", "bars"]


@dataclass(frozen=True)
class Findings:
    name: str
    title: str
    rows: list[Row]
    lesson: str  # what the reader should learn from the table

    def column(self, key: str, **where: object) -> list[Any]:
        return [row[key] for row in self.rows if where.items() <= row.items()]


@dataclass(frozen=True)
class Series:
    label: str
    x: ArrayLike
    y: ArrayLike
    style: Style = "line"
    z: ArrayLike | None = None


def in_the_plane(points: Array, style: Style) -> Series:
    x, y = points.reshape(-1, 2).T
    return Series("", x, y, style)


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    axes: Literal["linear", "log", "log y", "square", "3d"] = "linear"


@dataclass(frozen=True)
class Report:
    demo: str
    samples: int
    seed: int
    backend: str
    tables: dict[str, Findings]
    charts: list[Chart] = field(repr=False)
    points: list[Row] = field(repr=False)  # what a CSV file holds instead of the tables, if there are any
    note: str


def against(exact: float, estimate: float, stderr: float) -> Row:
    return {"estimate": estimate, "exact": exact, "error": estimate - exact, "stderr": stderr}


def errors_against(table: Findings, count: str) -> list[Series]:
    """Two series to plot against the column `count`: a table's absolute errors and its standard errors."""
    counts = table.column(count)
    return [
        Series("|error|", counts, np.abs(table.column("error"))),
        Series("standard error", counts, table.column("stderr"), "guide"),
    ]


def judged(exact: float, result: Estimate) -> Row:
    return against(exact, result.estimate, result.stderr)
