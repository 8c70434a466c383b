"""The rules of docs/design.md that keep the source readable."""

import ast
import collections
import graphlib
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
FILES = [*ROOT.glob("tirt/*.py"), *ROOT.glob("tirt/*/*.py")]
TREES = {".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_text()) for path in FILES}


def imports(module):
    """Even those within functions, or only for type checkers."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tirt."):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield next(
                    each for each in (name, node.module, f"{node.module}.__init__", "") if each in TREES or not each
                )


def test_each_folder_imports_only_those_above_it_in_the_design():
    layers = re.findall(r"^\| `(?:tirt/)?(\w+)(?:/|\.py)` \|", (ROOT / "docs/design.md").read_text(), re.MULTILINE)
    assert {path.parent.name for path in ROOT.glob("tirt/*/__init__.py")} == set(layers) - {"api"}
    for module in TREES:
        if (layer := module.split(".")[1]) in layers:
            assert {each.split(".")[1] for each in imports(module) if each} <= {*layers[: layers.index(layer) + 1]}, (
                module
            )


def test_no_imports_form_a_cycle():
    order = list(graphlib.TopologicalSorter({module: set(imports(module)) for module in TREES}).static_order())
    assert order.index("tirt.rendering.saving") < order.index("tirt.rendering.result")


def test_no_two_modules_or_classes_share_a_name():
    modules = [path.parent.name if path.stem == "__init__" else path.stem for path in FILES]
    classes = [node.name for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    assert [
        name for names in (modules, classes) for name, count in collections.Counter(names).items() if count > 1
    ] == []


def test_one_file_touches_taichis_internals():
    assert [path.name for path in FILES if re.search(r"\bti\.(lang|_\w+\.)|\._primal", path.read_text())] == [
        "internals.py"
    ]


def test_the_tests_mirror_the_package():
    folders = {path.parent.name for path in ROOT.glob("tests/*/test_*.py")}
    assert folders <= {path.parent.name for path in FILES}
