"""tirt: a GPU path tracer and Monte Carlo lab.

Usage: tirt COMMAND [OPTIONS]

Commands:
{commands}

`tirt COMMAND --help` lists a command's options. Options without a command go to `render`, or with --demo to `demo`.
"""

import atexit
import gc
import inspect
import io
import os
import sys
import traceback
from collections.abc import Callable, Sequence

import tirt
from tirt.base import interruptions
from tirt.base.errors import InputError, OptionError, unknown
from tirt.cli import terminal
from tirt.cli.arguments import flag, parse
from tirt.cli.catalogue import scenes
from tirt.cli.compare import compare
from tirt.cli.converge import converge
from tirt.cli.demo import demo
from tirt.cli.info import info
from tirt.cli.merge import merge
from tirt.cli.preview import preview
from tirt.cli.render import render
from tirt.cli.trace import trace

COMMANDS: dict[str, Callable[..., int | None]] = {
    command.__name__: command for command in (render, preview, compare, converge, merge, trace, demo, scenes, info)
}
HELP_FLAGS = {"-h", "--help"}
BAD_INPUT, CRASHED, INTERRUPTED, CLOSED_PIPE = 2, 70, 130, 141  # Python's own status, 1, would read as `differs`


def main(words: Sequence[str] | None = None) -> int:
    """Runs a command line and returns its exit status."""
    if words is None:  # the process is ours. Imports and compilation make many objects, and hardly any garbage
        gc.set_threshold(200_000)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start one for each core, to no use
        atexit.register(gc.freeze)  # or Python would search them all once more on its way out
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected, Windows would use a code page that has no π
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        with interruptions.sigterm_as_ctrl_c(), interruptions.remembered(), terminal.warnings_as_notes():
            status = _run(list(sys.argv[1:] if words is None else words))
        print(end="", flush=True)  # so that a closed pipe shows here, and not at exit
        return status or 0
    except InputError as error:
        shown = InputError(flag(error.place), error.cause) if isinstance(error, OptionError) else error
        print(f"tirt: {shown}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("tirt: there is not enough memory; use a smaller scene or image", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("tirt: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # as under `| head`
        if words is None:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except Exception:
        if words is not None:
            raise
        traceback.print_exc()
        return CRASHED


def _run(words: list[str]) -> int | None:
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    if not words or words[0] in HELP_FLAGS:
        lines = (f"  {name:9} {str(command.__doc__).splitlines()[0]}" for name, command in COMMANDS.items())
        print(__doc__.format(commands="\n".join(lines)), end="")
    elif words == ["--version"]:
        print(f"tirt {tirt.__version__}")
    else:
        implied = "demo" if any(word.lower().partition("=")[0] == "--demo" for word in words) else "render"
        name = implied if words[0].startswith("-") else words.pop(0)
        if name not in COMMANDS:
            raise InputError("command", unknown("command", name, COMMANDS))
        if not HELP_FLAGS.intersection(words):
            return parse(COMMANDS[name], words)()
        print(inspect.getdoc(COMMANDS[name]))
        if "scene" in inspect.signature(COMMANDS[name]).parameters:
            print("\n--plugin FILE.py runs that file first, so that its kinds are known by name. It may be repeated.")
    return None
