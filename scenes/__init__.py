"""The built-in scenes. 0 to 10 have the numbers that the CUDA port of the books gave them."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tirt.description.scene import Scene

FOLDER = Path(__file__).parent
BUILT_IN = dict(
    enumerate(
        [
            *("bouncing-spheres", "checkered-spheres", "earth", "perlin-spheres", "quads", "simple-light"),
            *("cornell-empty", "cornell-boxes", "cornell-smoke", "final", "cornell", "cornell-aluminium"),
            *("cornell-glass", "three-spheres", "cover"),
        ]
    )
)
IN_PYTHON = ("bouncing-spheres", "final", "cover")  # the others are TOML files


def build(name: str) -> "Scene":
    scene: Scene = importlib.import_module(f"tirt.scenes.{name.replace('-', '_')}").scene()
    return scene
