"""`tirt merge`."""

import glob
import os

import tirt
from tirt.base.errors import OptionError
from tirt.cli import terminal
from tirt.cli.render import error_in_words, summary


def merge(*files: str, out: str | None = None, gamma: str | float | None = None, json: bool = False) -> None:
    """Joins renders of one scene with different seeds.

    Usage: tirt merge FILES... --out FILE [OPTIONS]

      FILES         .exr files from `tirt render` or `tirt merge`; a single one is only converted
      --out FILE    .exr, which keeps the errors, or .png, .jpg, .ppm or .npy
      --gamma G     8-bit encoding: srgb or a number (default: srgb, and 2 for .ppm)
      --json        print the closing line as JSON
    """
    if out is None:
        raise OptionError("out", "is needed, as in: tirt merge a.exr b.exr --out all.exr")
    # Windows shells leave * to the program.
    paths = [path for name in files for path in ([] if os.path.exists(name) else sorted(glob.glob(name))) or [name]]
    result = tirt.merge(paths, out=out, gamma=gamma)
    if json:
        terminal.print_json(summary(str(result.path), result) | {"seeds": result.seeds})
    else:
        samples = f"{result.spp} spp" + (f" from {len(result.seeds)} seeds" if len(result.seeds) > 1 else "")
        terminal.say(f"{result.path}: {result.options.size}, {samples}, {error_in_words(result)}")
