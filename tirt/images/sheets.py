"""Writes contact sheets: labelled pictures side by side in one image file."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from tirt.base import files
from tirt.base.arrays import Array
from tirt.images import writing

EXTENSIONS = tuple(writing.PILLOW_FORMATS)
SMALLEST_PANEL, MARGIN, LABEL_HEIGHT = 300, 8, 26


def write_sheet(rows: Sequence[Mapping[str, Array]], path: Path) -> None:
    """Each row maps labels to 8-bit pictures, all of one size. Small ones are enlarged, pixel for pixel."""
    from PIL import Image, ImageDraw

    height, width, _ = next(iter(rows[0].values())).shape
    zoom = math.ceil(SMALLEST_PANEL / max(width, height))
    step_x, step_y = max(zoom * width, SMALLEST_PANEL) + MARGIN, zoom * height + LABEL_HEIGHT + MARGIN
    sheet = Image.new("RGB", (MARGIN + step_x * max(map(len, rows)), step_y * len(rows)), "white")
    for y, row in enumerate(rows):
        for x, (label, pixels) in enumerate(row.items()):
            panel = Image.fromarray(pixels).resize((zoom * width, zoom * height), Image.Resampling.NEAREST)
            sheet.paste(panel, (MARGIN + x * step_x, LABEL_HEIGHT + y * step_y))
            ImageDraw.Draw(sheet).text((MARGIN + x * step_x, 5 + y * step_y), label, "black", font_size=15)
    files.write(path, lambda file: sheet.save(file, **writing.PILLOW_FORMATS[path.suffix.lower()]))
