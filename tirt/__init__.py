"""tirt: a GPU path tracer and Monte Carlo lab on Taichi."""

import importlib
import os
import warnings
from typing import TYPE_CHECKING

from tirt.base import interruptions as _interruptions
from tirt.runtime import forks as _forks  # noqa: F401 (it must see every fork)

__version__ = "0.7.0"

# Python reports this slip of Taichi's whenever the installer has compiled no bytecode.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r".*taichi.tools.image")

# In a clone these two lie beside the package and are linked into it, unless Git made no links, as on Windows.
if not all(os.path.isdir(os.path.join(__path__[0], name)) for name in ("demos", "scenes")):
    __path__.append(os.path.dirname(__path__[0]))

if TYPE_CHECKING:
    from tirt._public import *  # noqa: F403
else:
    # The names in `_public.pyi` are imported on first use, so that `import tirt` loads neither NumPy nor Taichi.
    def _imports() -> list[tuple[str, str]]:
        import ast

        with open(os.path.join(os.path.dirname(__file__), "_public.pyi"), encoding="utf-8") as file:
            lines = [line for line in ast.parse(file.read()).body if isinstance(line, ast.ImportFrom)]
        return [(line.module, alias.name) for line in lines for alias in line.names]

    def _names(module: str, name: str) -> list[str]:
        return importlib.import_module(module).__all__ if name == "*" else [name]

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return __dir__()
        with _interruptions.held():  # Taichi's decorators would swallow Ctrl-C
            for module, listed in _imports():
                if name == listed or (name[:1].isupper() and name in _names(module, listed)):
                    home = importlib.import_module(module)
                    globals()[name] = vars(home).get(name) or importlib.import_module(f"{module}.{name}")
                    return globals()[name]
        raise AttributeError(f"module 'tirt' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(name for line in _imports() for name in _names(*line))
