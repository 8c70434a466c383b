"""Clocks and memory gauges for the benchmark."""

import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def timed(function, *arguments, **options):
    before = time.perf_counter()
    value = function(*arguments, **options)
    return value, time.perf_counter() - before


def started(words, folder):
    """A `tirt` process whose caches are in `folder`."""
    caches = {"XDG_CACHE_HOME": folder, "CUDA_CACHE_PATH": f"{folder}/cuda"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([sys.executable, "-m", "tirt", *words], env=os.environ | caches, **quiet)


def command(words, folder, expected=0):
    """Seconds and peak megabytes of a whole process."""
    (_, status, usage), seconds = timed(lambda: os.wait4(started(words, folder).pid, 0))
    assert os.waitstatus_to_exitcode(status) == expected
    return seconds, usage.ru_maxrss / 1024


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
