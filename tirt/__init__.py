"""tirt: a GPU path tracer and Monte Carlo lab on Taichi."""

import importlib
import os
import warnings
from typing import TYPE_CHECKING

from tirt.base import interruptions as _interruptions
from tirt.runtime import forks as _forks  # noqa: F401 (it must see every fork)

__version__ = "0.6.0"

# Python reports this slip of Taichi's whenever the installer has compiled no bytecode.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r".*taichi.tools.image")

# In a clone these two lie beside the package and are linked into it, unless Git made no links, as on Windows.
if not all(os.path.isdir(os.path.join(__path__[0], name)) for name in ("demos", "scenes")):
    __path__.append(os.path.dirname(__path__[0]))

# Imported on first use, so that `import tirt` and `tirt --help` load neither NumPy nor Taichi.
_MODULES = {
    "tirt.api": ["render", "trace"],
    "tirt.comparison.comparing": ["Comparison", "compare"],
    "tirt.base.errors": ["InputError", "RenderWarning"],
    "tirt.lab.estimate": ["Estimate"],
    "tirt.rendering.merging": ["merge"],
    "tirt.rendering.render_files": ["load_render"],
    "tirt.rendering.result": ["Interrupted", "Result"],
    "tirt.formats.scene_files": ["load_scene"],
    "tirt.rendering.traces": ["Bounce", "Trace"],
    "tirt.lab.checks": ["Check", "check_directions", "check_material", "check_sampler"],
    "tirt.lab.convergence": ["Convergence", "converge"],
    "tirt.lab.integrals": ["integrate"],
    "tirt.window.previewing": ["preview"],
}

if TYPE_CHECKING:
    from tirt import demos as demos
    from tirt.api import render as render
    from tirt.api import trace as trace
    from tirt.base.errors import InputError as InputError
    from tirt.base.errors import RenderWarning as RenderWarning
    from tirt.comparison.comparing import Comparison as Comparison
    from tirt.comparison.comparing import compare as compare
    from tirt.description.scene import *  # noqa: F403
    from tirt.formats.scene_files import load_scene as load_scene
    from tirt.lab.checks import Check as Check
    from tirt.lab.checks import check_directions as check_directions
    from tirt.lab.checks import check_material as check_material
    from tirt.lab.checks import check_sampler as check_sampler
    from tirt.lab.convergence import Convergence as Convergence
    from tirt.lab.convergence import converge as converge
    from tirt.lab.estimate import Estimate as Estimate
    from tirt.lab.integrals import integrate as integrate
    from tirt.rendering.merging import merge as merge
    from tirt.rendering.render_files import load_render as load_render
    from tirt.rendering.result import Interrupted as Interrupted
    from tirt.rendering.result import Result as Result
    from tirt.rendering.traces import Bounce as Bounce
    from tirt.rendering.traces import Trace as Trace
    from tirt.window.previewing import preview as preview
else:

    def _homes() -> dict[str, str]:
        modules = _MODULES | {"tirt.description.scene": importlib.import_module("tirt.description.scene").__all__}
        return {name: module for module, names in modules.items() for name in names}

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return __dir__()
        if name == "demos":
            return importlib.import_module("tirt.demos")
        if name not in (homes := _homes()):
            raise AttributeError(f"module 'tirt' has no attribute {name!r}")
        with _interruptions.held():  # Taichi's decorators would swallow Ctrl-C
            globals()[name] = getattr(importlib.import_module(homes[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted(_homes())
