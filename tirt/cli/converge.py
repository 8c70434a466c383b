"""`tirt converge`."""

import dataclasses
import os
from typing import TYPE_CHECKING, Any

import tirt
from tirt.base import interruptions, machine
from tirt.base.errors import OptionError
from tirt.cli import terminal
from tirt.rendering.options import ViewOptions, takes

if TYPE_CHECKING:
    from tirt.demos.report import Chart


@takes(ViewOptions, "sampler", "integrator", "out")
def converge(
    scene: str = "10",
    *,
    runs: int = 4,
    crop: str | None = None,
    csv: str | None = None,
    plot: str | None = None,
    json: bool = False,
    **given: Any,
) -> None:
    """Measures error against samples and time, for several samplers and integrators.

    Usage: tirt converge [SCENE] [OPTIONS]

      SCENE, --scene S    a number or name from `tirt scenes`, or a .toml file (default: 10)
      --sampler A,B       any of sobol, stratified and independent, or all (default)
      --integrator A,B    any of mis (default), naive, mixture and random-walk, or all
      --spp N             the most samples per pixel (default: 1024, and 64 on the CPU)
      --width N           in pixels (default: the scene's, and at most 128 x 128 on the CPU)
      --height N
      --max-depth N       below the scene's, which the reference keeps, this shows as bias
      --runs N            renders for each row (default: 4)
      --seed N            the first of their seeds (default: 0)
      {options}
      --out F.png         write a sheet of enlarged crops at 64 spp
      --crop X,Y,W,H      the part that it shows (default: the sharpest edges)
      --csv F.csv         write the rows
      --plot FILE         draw error against samples and time to a .png, .svg or .pdf; needs matplotlib
      --json              print the results as JSON
    """
    machine.wake_cuda(given.setdefault("backend", "auto"))
    out, given["sampler"] = given.get("out"), given.get("sampler", "all")
    from tirt.cli import plots, reports
    from tirt.formats.scene_files import files_of

    csv_path = csv and reports.checked_csv(csv, files_of(scene))
    plot_path = plot and plots.checked_plot(plot, files_of(scene))
    if out and plot and os.path.realpath(out) == os.path.realpath(plot):
        raise OptionError("plot", "needs a file of its own, not the one that --out names")
    with terminal.progress_bar() as progress:
        found = tirt.converge(scene, runs=runs, crop=crop, **given, progress=progress)
    with interruptions.held():
        if csv_path:
            reports.write_csv(found.rows, csv_path)
        if plot_path:
            plots.write_plot(_charts(found), plot_path)
    if json:
        terminal.print_json(dataclasses.asdict(found))
        return
    reference = f"{found.runs} runs a row against a reference of {found.reference_spp:,} spp"
    terminal.say(
        f"scene {scene}: {found.width} x {found.height}, {reference}, on {terminal.device_name(found.backend)}"
    )
    for rows in (found.rows, found.fits):
        print()
        terminal.print_table([_cells(row) for row in rows])
    print("\nIndependent samples have a slope of -1. Efficiency is 1 / (relMSE x seconds).")
    if found.crop:
        terminal.say(f"{out} shows --crop {','.join(map(str, found.crop))}")


def _cells(row: dict[str, Any]) -> dict[str, object]:
    names = {"mse": "MSE", "rel_mse": "relMSE", "bias_squared": "bias^2", "bias_squared_stderr": "+-"}
    names |= {"mse_slope": "slope of MSE", "rel_mse_slope": "of relMSE"}
    formats = {"bias_squared": "+.1e", "bias_squared_stderr": ".0e", "efficiency": ",.0f", "seconds": ".2g"}
    formats |= {"mse_slope": ".2f", "rel_mse_slope": ".2f"}
    return {
        names.get(key, key): format(value, formats.get(key, ".2e")) if isinstance(value, float) else value
        for key, value in row.items()
    }


def _charts(found: "tirt.Convergence") -> list["Chart"]:
    from tirt.demos.report import Chart, Series

    def chart(title: str, x: str, y: str, y_label: str) -> Chart:
        lines: dict[str, list[tuple[float, float]]] = {}
        for row in found.rows:
            lines.setdefault(f"{row['sampler']}, {row['integrator']}", []).append((row[x], row[y]))
        series = [Series(label, [x for x, _ in points], [y for _, y in points]) for label, points in lines.items()]
        return Chart(title, x, y_label, series, "log" if all(row[y] > 0 for row in found.rows) else "linear")

    return [
        chart("MSE, in which the brightest pixels count most", "spp", "mse", "MSE"),
        chart("Relative MSE", "spp", "rel_mse", "relMSE"),
        chart("At equal time", "seconds", "rel_mse", "relMSE"),
    ]
