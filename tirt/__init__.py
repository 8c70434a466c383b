"""tirt: a GPU path tracer and Monte Carlo lab on Taichi."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.3.0"

# Imported on first use, so that `import tirt` and `tirt --help` load neither NumPy nor Taichi.
_MODULES = {
    "tirt.api": ["render"],
    "tirt.comparison.comparing": ["Comparison", "compare"],
    "tirt.host.errors": ["InputError"],
    "tirt.host.estimate": ["Estimate"],
    "tirt.host.merging": ["merge"],
    "tirt.host.render_files": ["load_render"],
    "tirt.host.options": ["RenderWarning"],
    "tirt.host.result": ["Interrupted", "Result"],
    "tirt.host.scene": [
        *("Scene", "Camera", "RenderDefaults", "Quad", "Box", "Sphere"),
        *("Lambertian", "Metal", "Dielectric", "Medium", "Light", "Checker", "Noise", "Image"),
    ],
    "tirt.host.scene_files": ["load_scene"],
    "tirt.lab.convergence": ["Convergence", "converge"],
    "tirt.lab.integrals": ["integrate"],
}

if TYPE_CHECKING:
    from tirt.api import render as render
    from tirt.comparison.comparing import Comparison as Comparison
    from tirt.comparison.comparing import compare as compare
    from tirt.host.errors import InputError as InputError
    from tirt.host.estimate import Estimate as Estimate
    from tirt.host.merging import merge as merge
    from tirt.host.options import RenderWarning as RenderWarning
    from tirt.host.render_files import load_render as load_render
    from tirt.host.result import Interrupted as Interrupted
    from tirt.host.result import Result as Result
    from tirt.host.scene import Box as Box
    from tirt.host.scene import Camera as Camera
    from tirt.host.scene import Checker as Checker
    from tirt.host.scene import Dielectric as Dielectric
    from tirt.host.scene import Image as Image
    from tirt.host.scene import Lambertian as Lambertian
    from tirt.host.scene import Light as Light
    from tirt.host.scene import Medium as Medium
    from tirt.host.scene import Metal as Metal
    from tirt.host.scene import Noise as Noise
    from tirt.host.scene import Quad as Quad
    from tirt.host.scene import RenderDefaults as RenderDefaults
    from tirt.host.scene import Scene as Scene
    from tirt.host.scene import Sphere as Sphere
    from tirt.host.scene_files import load_scene as load_scene
    from tirt.lab.convergence import Convergence as Convergence
    from tirt.lab.convergence import converge as converge
    from tirt.lab.integrals import integrate as integrate
else:
    __all__ = sorted(name for names in _MODULES.values() for name in names)

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(module), name)
        raise AttributeError(f"module 'tirt' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
