import dataclasses
import os
import shlex
import subprocess
import sys

import pytest
from screens import virtual_screen

from tirt.cli.main import main
from tirt.kinds import kind as kinds
from tirt.kinds import plugins
from tirt.rendering import recent, schedule
from tirt.runtime import backend as runtime
from tirt.runtime import pacing


def pytest_addoption(parser):
    parser.addoption("--backend", default="auto", help="auto (default), cuda, cpu or vulkan")


@pytest.fixture(scope="session", autouse=True)
def backend(request, tmp_path_factory):
    """The backend under test. Renders that name none keep it."""
    from tirt.runtime.devices import checked_backend

    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of a hundred child processes would compile tirt again
    runtime.start(checked_backend(request.config.getoption("--backend")))
    return runtime.name()


@pytest.fixture(autouse=True)
def _forget_kinds():
    """So that no test finds another's classes by name."""
    before = [kind for kind in kinds._defined if not kinds.is_built_in(kind)], list(sys.path)
    yield
    kinds._defined[:] = [kind for kind in kinds._defined if kinds.is_built_in(kind) or kind in before[0]]
    sys.path[:] = before[1]
    plugins.loaded.clear()


@pytest.fixture
def monkeypatch(monkeypatch):
    """A patch may change how scenes are packed, so no packed scene may outlive one."""
    patch = monkeypatch.setattr
    monkeypatch.setattr = lambda *arguments: (patch(*arguments), recent._last.clear())
    yield monkeypatch
    recent._last.clear()


@pytest.fixture
def screen():
    with virtual_screen():
        yield


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def python(folder):
    """Runs a fresh interpreter with these arguments."""

    def run(*words, **environment):
        command, variables = [sys.executable, *map(str, words)], os.environ | environment
        return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def run(folder, capfd, backend):
    """Runs a command line in this process. Returns its status, stdout and stderr."""

    def run(line):
        words = shlex.split(line)
        if (
            words
            and words[0] in ("render", "compare", "converge", "trace", "preview", "demo", "--scene", "--samples")
            and "--backend" not in line
        ):
            words += ["--backend", backend]
        status = main(words)
        return status, *capfd.readouterr()

    return run


@pytest.fixture
def short_launches(monkeypatch):
    """Launches of a few hundred jobs, which end in the middle of the image."""
    for name in ("CPU", "GPU", "SHADERS"):
        tuning = dataclasses.replace(getattr(schedule, name), first_launch_cost=0, smallest_launch=301)
        monkeypatch.setattr(schedule, name, tuning)
    monkeypatch.setattr(pacing, "MOST_GROWTH", 1)
