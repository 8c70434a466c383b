"""Draws charts to a file, with matplotlib."""

import importlib.util
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tirt.base import files
from tirt.base.errors import OptionError
from tirt.demos.report import Chart

EXTENSIONS = (".png", ".svg", ".pdf")
INCHES = (4.8, 3.9)  # of one chart
STYLES: dict[str, dict[str, Any]] = {
    "line": {"marker": "o", "markersize": 4},
    "curve": {"linewidth": 1.4},
    "guide": {"color": "0.35", "linestyle": "--", "linewidth": 1},
    "points": {"marker": ".", "markersize": 4, "linestyle": ""},
    "marks": {"marker": "_", "markersize": 18, "markeredgewidth": 2, "linestyle": "", "color": "black"},
}


def checked_plot(path: str, inputs: Iterable[Path]) -> Path:
    if importlib.util.find_spec("matplotlib") is None:
        raise OptionError("plot", "needs matplotlib: pip install matplotlib, or install tirt with its extra [plot]")
    return files.checked_target(path, EXTENSIONS, inputs)


def write_plot(charts: Sequence[Chart], path: Path) -> None:
    from matplotlib.figure import Figure

    rows = math.ceil(len(charts) / 3)
    columns = math.ceil(len(charts) / rows)
    figure = Figure((INCHES[0] * max(columns, 1.4), INCHES[1] * rows), layout="constrained")
    for number, chart in enumerate(charts, 1):
        _draw(chart, figure.add_subplot(rows, columns, number, projection="3d" if chart.axes == "3d" else None))
    files.write(path, lambda file: figure.savefig(file, format=path.suffix[1:].lower(), dpi=100))


def _draw(chart: Chart, axes: Any) -> None:
    for number, series in enumerate(chart.series):
        coordinates = [series.x, series.y] + ([] if series.z is None else [series.z])
        options = {"label": series.label, "color": f"C{number}"}
        if series.style == "bars":
            axes.bar(*coordinates, width=0.7, **options)
        else:
            axes.plot(*coordinates, **options | STYLES[series.style])
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    axes.set_title(chart.title, fontsize="medium")
    if chart.axes == "3d":
        ticks = [-1, 0, 1]
        axes.set(xticks=ticks, yticks=ticks, zticks=ticks, xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1), zlabel="z")
        axes.set_box_aspect((1, 1, 1))
        axes.view_init(elev=12)
    elif chart.axes == "square":
        axes.set_aspect("equal")
    elif chart.axes != "linear":
        axes.set(xscale="log" if chart.axes == "log" else "linear", yscale="log")
    if any(series.label for series in chart.series):
        axes.legend(fontsize="small")
