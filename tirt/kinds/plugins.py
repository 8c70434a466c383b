"""Runs the files that `--plugin` names. Nothing else makes tirt run a user's file."""

import importlib.util
import linecache
import os
import sys
from pathlib import Path
from types import ModuleType

from tirt.base import files
from tirt.base.errors import InputError
from tirt.kinds.contracts import explained, mistake
from tirt.kinds.kind import family_of, is_built_in, kinds_of, users_kinds

loaded: dict[str, str] = {}  # each file's real path, and the way it was typed


def run_plugin(typed: str) -> None:
    """Runs a file as a module, which may import the modules beside it. Its kinds are then known by name."""
    path = Path(os.path.realpath(os.path.expanduser(typed)))
    if path.suffix.lower() != ".py":
        raise InputError(typed, "a plugin is a Python file, whose name ends in .py")
    if str(path) in loaded:
        return
    with files.reading(Path(os.path.expanduser(typed))) as file:
        source = file.read()
    module, before = ModuleType(f"tirt_plugin_{len(loaded)}"), len(users_kinds())
    module.__file__, sys.modules[module.__name__] = str(path), module
    sys.path.append(str(path.parent))
    with explained(str(path)):
        code = compile(source, path, "exec", dont_inherit=True)
        # Taichi reads a function's text only when it compiles it, and by then the file may have been edited.
        lines = importlib.util.decode_source(source).split("\n")
        linecache.cache[str(path)] = len(source), None, [f"{line}\n" for line in lines], str(path)
        exec(code, vars(module))
    for kind in users_kinds()[before:]:
        if is_built_in(kinds_of(family_of(kind)).get(kind.kind_name, kind)):
            raise mistake(kind, f"tirt has its own {kind.kind_name}, so this class needs another name")
    loaded[str(path)] = typed
