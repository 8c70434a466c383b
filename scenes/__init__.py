"""The built-in scenes, under the numbers that the CUDA port of the books gave them."""

from pathlib import Path

FOLDER = Path(__file__).parent
BUILT_IN = {4: "quads", 6: "cornell-empty", 7: "cornell-boxes", 10: "cornell"}
