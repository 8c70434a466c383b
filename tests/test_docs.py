"""Runs every command and snippet of the README and the manual, in order, page by page."""

import base64
import io
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import nbclient
import nbformat
import pytest
import small
from PIL import Image
from screens import HAS_SCREEN
from support import needs

import tirt
from tirt.cli.main import COMMANDS
from tirt.comparison.pictures import load_picture

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
PYTHON, SMALL = shlex.quote(sys.executable), shlex.quote(small.__file__)
STAND_INS = {
    "bin/tirt": f'exec {PYTHON} {SMALL} "$@"',
    "bin/seq": "echo 1; if (( $1 > 1 )); then echo 2; fi",  # two parts show as much as eight
    "bin/sbatch": """
        last=$(echo "$*" | sed -n 's/.*--array=1-\\([0-9]*\\).*/\\1/p')
        for task in $(seq "${last:-1}"); do SLURM_ARRAY_TASK_ID=$task sh -c "${@: -1}" >&2; done; echo 1""",
    ".venv/bin/pytest": f'cd "$ROOT"; {PYTHON} -m pytest --collect-only -q tests/images "$@"',
    ".venv/bin/python": f'cd "$ROOT"; {PYTHON} "$@" frame_rate --backend cpu',
    ".ci/run": 'bash -n "$ROOT/.ci/run"',  # which is what runs these tests
}
FILES_ASSUMED = {"compare.md": "tirt render --out mine.ppm --seed 1; tirt render --out theirs.exr"}


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def needs_of(page):
    code = "".join(text for _, text in blocks(page))
    wanted = {
        "Xvfb": (re.search("preview|--show", code), HAS_SCREEN),
        "parallel": ("parallel" in code, shutil.which("parallel")),
    }
    return [needs(what, is_there) for what, (is_needed, is_there) in wanted.items() if is_needed]


def shell(script, **variables):
    path = f"{Path('bin').absolute()}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "ROOT": str(ROOT), "DISPLAY": ""} | variables
    done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True, timeout=300)
    return done.returncode, done.stdout + done.stderr


def without_installs(script):
    """`.ci/run` runs the README's. Of any other, only the extra is checked."""
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(re.findall(r'pip install.*"\.\[(\w+)\]"', script)) <= set(extras)
    return "\n".join(line for line in script.splitlines() if "pip install" not in line)


def assert_sound(name):
    """A file that a snippet writes holds a picture with something in it, a scene, or rows."""
    if name.endswith(".toml"):
        assert tirt.load_scene(name).materials
    elif name.endswith((".csv", ".svg", ".pdf")):
        assert Path(name).read_bytes().count(b"\n") > 1
    else:
        picture = load_picture(name, name).linear()
        assert picture.std() > 0.01 and 0.01 < picture.mean() < 2, name


@pytest.mark.parametrize("page", [pytest.param(page, marks=needs_of(page)) for page in PAGES if blocks(page)])
def test_a_pages_snippets_run(page, folder, request):
    for name, script in STAND_INS.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"#!/bin/bash\nset -e\n{script}\n")
        Path(name).chmod(0o755)
    variables = {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}
    if any("Xvfb" in mark.kwargs["reason"] for mark in needs_of(page)):
        request.getfixturevalue("screen")
        variables["DISPLAY"] = os.environ["DISPLAY"]
    for language, text in [("sh", FILES_ASSUMED.get(page, "")), *blocks(page)]:
        Path(f"snippet.{language}".replace("python", "py")).write_text(text)
        if language == "powershell":  # the same commands as for sh, which do run
            for line in text.replace(".venv\\Scripts\\", ".venv/bin/").replace("py -3.13", "python3.13").splitlines():
                assert line.replace("; ", " && ") in PAGES[page]
        elif language != "text":  # which is output
            scripts = {"sh": without_installs(text), "python": "tirt snippet.py", "toml": "tirt render snippet.toml"}
            # Joined by &&, a failure would not stop bash.
            status, output = shell(scripts[language].replace(" && ", "; "), **variables)
            assert status == 0 and "Warning" not in output, f"{text}\n{output}"
            for name in re.findall(r'(?:--out |--plot |--csv |out="|save\(")([\w.-]+\.\w+)', text):
                assert_sound(name)
            if page == "extending.md" and language == "python":
                Path("glossy.py").write_text(text)
    if page == "extending.md":
        Path("spoilt.py").write_text(
            Path("glossy.py").read_text().replace("(self.exponent + 1) / m", "self.exponent / m")
        )
        check = tirt.check(runpy.run_path("spoilt.py")["Glossy"](0.8))
        assert not check and "sums to 0.952" in check.detail


INLINE = sorted({line for text in PAGES.values() for line in re.findall(r"`(tirt [^`]+)`", text)})
EXAMPLES = {
    "SCENE": "4",
    "N": "4",
    "X": "1",
    "Y": "2",
    "COMMAND": "info",
    "IMAGE": "A.exr",
    "REFERENCE": "B.exr",
    "NAME": "pi",
}

SAYS = {
    "render": r"\d+ x \d+, \d+ spp on \w+.*relative error 0\.\d+",
    "trace": r"the sample's radiance is \([\d.]+",
    "compare": "^match",
    "converge": r"sobol +mis +-[012]\.\d+",
    "merge": r"32 x 32, \d+ spp",
    "demo": r"estimate +exact +error +stderr\n.*\d\.\d{3}|^demo +samples",
    "scenes": r"cornell|lookfrom|^wrote",
    "info": f"version +{tirt.__version__}",
}


@pytest.mark.parametrize("line", INLINE)
def test_a_command_within_the_text_runs(line, run, request, monkeypatch):
    words = [EXAMPLES.get(word, word) for word in re.sub(r"[][]|\.\.\.", "", line).split()[1:]]
    if line in ("tirt compare", "tirt merge", "tirt trace") or words[0] == "preview":
        assert words[0] in COMMANDS  # only its name; or a window, which the blocks open
        return
    for seed, name in enumerate(("A.exr", "B.exr")):
        tirt.render(4, width=32, seed=seed, out=name)
    before = set(Path().iterdir())
    status, out, _ = run(shlex.join(small.shrunk(words)))
    command = "demo" if "--demo" in words else "render" if words[0].startswith("-") else words[0]
    assert status == 0 and re.search("Usage: tirt" if "--help" in words else SAYS[command], out), out
    for path in set(Path().iterdir()) - before:
        assert path.name in out
        assert_sound(path.name)


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', text):
            path = (ROOT if page == "README.md" else ROOT / "docs") / (target or page)
            assert path.exists(), f"{page}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor


def test_the_notebook_runs_headless(folder, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.delenv("DISPLAY", raising=False)
    notebook = nbformat.read(ROOT / "docs" / "notebook.ipynb", 4)
    nbclient.execute(notebook, timeout=120)
    picture, shape, trace, integrals = (cell.outputs for cell in notebook.cells if cell.cell_type == "code")
    assert [output.output_type for output in picture] == ["execute_result"]
    assert Image.open(io.BytesIO(base64.b64decode(picture[0].data["image/png"]))).size == (400, 225)
    assert shape[0].text.startswith("(225, 400, 3)") and "gold 0.2 (metal)" in trace[0].text
    found = re.findall(r"(\S+) ± (\S+)", "".join(output.text for output in integrals))
    assert len(found) == 2 and all(abs(float(value) - 2) < 5 * float(stderr) for value, stderr in found)
