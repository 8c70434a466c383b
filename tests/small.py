"""Runs a command or a script of the manual at a small size: `small.py WORDS` or `small.py script.py`."""

import itertools
import os
import runpy
import sys

from tirt.cli.main import main

SMALLER = {
    "render": {"--width": "48"},
    "preview": {"--width": "48"},
    "converge": {"--width": "32", "--spp": "16"},
    "demo": {"--samples": "1000"},
}
FRAMES = 20


def shrunk(words):
    command = "demo" if "--demo" in words else "render" if words[0].startswith("-") else words[0]
    more = SMALLER.get(command, {}) if words != ["demo"] else {}
    for place, flag in enumerate(words[:-1]):
        if flag == "--spp":
            words[place + 1] = str(min(int(words[place + 1]), 64 + int(words[place + 1]) // 1000))
        elif flag in ("--time", "--target-error"):
            words[place + 1] = "0.2" if flag == "--time" else "0.04"
    return words + [word for flag, value in more.items() if flag not in words for word in (flag, value)]


def close_windows_soon():
    from tirt.window.gui import Window

    frames = itertools.count()
    Window.is_open = property(lambda _: next(frames) < FRAMES)


if __name__ == "__main__":
    if os.environ.get("DISPLAY"):
        close_windows_soon()
    if sys.argv[1].endswith(".py"):
        runpy.run_path(sys.argv[1], run_name="__main__")
    else:
        sys.exit(main(shrunk(sys.argv[1:])))
