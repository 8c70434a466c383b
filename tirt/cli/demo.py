"""`tirt demo`."""

import functools
import sys
from collections.abc import Mapping
from typing import Any

from tirt import demos
from tirt.base import interruptions, machine
from tirt.base.errors import OptionError
from tirt.cli import terminal
from tirt.demos.listing import FEWEST_SAMPLES

SHOWN, MOST_SHOWN = 32**2, 256**2  # points in a round of --show


def demo(
    demo: str | None = None,
    *,
    samples: int | None = None,
    seed: int = 0,
    backend: str = "auto",
    forever: bool = False,
    show: bool = False,
    csv: str | None = None,
    plot: str | None = None,
    json: bool = False,
) -> None:
    """Runs a Monte Carlo experiment, or lists them.

    Usage: tirt demo [DEMO] [OPTIONS]

      DEMO, --demo D    pi, buffon, rejection, dirs, integrate, distributions, variance, efficiency or dimensions
      --samples N       the experiment's size, such as 1e6 (default: see the list)
      --seed N          another seed gives independent numbers (default: 0)
      --backend NAME    auto (default), cuda or cpu
      --forever         for pi: print the running estimate until Ctrl-C
      --show            for pi and dirs: watch the points arrive in a window, plain beside stratified
      --csv F.csv       write the tables; for dirs, the directions
      --plot FILE       draw the charts to a .png, .svg or .pdf; needs matplotlib
      --json            print the results as JSON
    """
    if demo is None:
        if samples is not None or forever or show or csv or plot:
            raise OptionError("demo", "needs a name, as in: tirt demo pi")
        rows = [{"demo": name, "samples": each.samples, "shows": each.shows} for name, each in demos.DEMOS.items()]
        (terminal.print_json if json else terminal.print_table)(rows)
        return
    machine.wake_cuda(backend)
    from tirt.base.values import choice
    from tirt.cli import plots, reports

    if show:
        if choice("demo", demo, list(demos.DEMOS)) not in ("pi", "dirs") or forever or csv or plot or json:
            raise OptionError(
                "show", "goes with the demos pi and dirs, and without --forever, --csv, --plot and --json"
            )
        _show_points(demo, samples, seed, backend)
        return
    if forever and (choice("demo", demo, list(demos.DEMOS)) != "pi" or samples is not None):
        raise OptionError("forever", "goes with the demo pi, and without --samples")
    csv_path, plot_path = csv and reports.checked_csv(csv, ()), plot and plots.checked_plot(plot, ())
    report = (
        _pi_forever(seed, backend, json) if forever else demos.run(demo, samples=samples, seed=seed, backend=backend)
    )

    with interruptions.held():
        # Files first: under `| head`, printing ends the process.
        if csv_path:
            reports.write_csv(reports.all_rows(report), csv_path)
        if plot_path:
            plots.write_plot(report.charts, plot_path)
        if json:
            terminal.print_json(reports.as_json(report))
        elif not forever:
            reports.show(report)
    if forever:
        raise KeyboardInterrupt


def _show_points(demo: str, samples: int | None, seed: int, backend: str) -> None:
    from tirt.base.values import whole_number
    from tirt.demos.workbench import open_lab

    samples = whole_number("samples", SHOWN if samples is None else samples, FEWEST_SAMPLES, MOST_SHOWN)
    machine.check_display("leave out --show, and draw the points with --plot")
    lab = open_lab(demo, samples, seed, backend)
    from tirt.demos.arrivals import EXPERIMENTS
    from tirt.window.points import PointsViewer, Show

    shows = [Show(each.title, each.exact, functools.partial(each.round, lab)) for each in EXPERIMENTS[lab.demo]]
    PointsViewer(f"demo {lab.demo}", shows).run()


def _pi_forever(seed: int, backend: str, json: bool) -> Any:
    from tirt.cli.reports import cells
    from tirt.demos.workbench import open_lab

    def show(row: Mapping[str, Any]) -> None:
        line = "{points:>23} points  estimate {estimate:<14}  exact {exact}  error {error}  stderr {stderr}"
        print(line.format(**cells(row, digits=11)), file=sys.stderr if json else sys.stdout, flush=True)

    lab = open_lab("pi", None, seed, backend)
    from tirt.demos import pi

    return pi.forever(lab, show)
