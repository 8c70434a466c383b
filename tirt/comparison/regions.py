"""Shows where two pictures differ, in words and as a map."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tirt.comparison.pictures import Picture
from tirt.comparison.significance import enlarged
from tirt.comparison.verdicts import Judgement
from tirt.images import sheets, writing

TINTS = np.array([(0, 0, 0), (0.8, 0.03, 0.02), (0.02, 0.12, 0.8)])  # by sign: none, brighter, darker
FULL_TINT = 0.5  # the relative difference that gets the strongest tint
MOST_PIXELS_SHOWN = 2**21


@dataclass(frozen=True)
class Region:
    """The patch that holds the largest difference. `right` and `bottom` are its last column and row."""

    left: int
    top: int
    right: int
    bottom: int
    brightness: float  # the image's brightness in the patch, divided by the reference's

    def __str__(self) -> str:
        change = f"{'brighter' if self.brightness > 1 else 'darker'} by {abs(self.brightness - 1):.1%}"
        change = change if self.brightness < 10 else "far brighter"
        return f"x {self.left} to {self.right}, y {self.top} to {self.bottom}: {change}"


def worst_region(judgement: Judgement, size: tuple[int, int]) -> Region | None:
    cells, marks = judgement.cells, judgement.tiles.cores
    if not marks.any():
        return None
    from scipy import ndimage

    (brighter, count), (darker, _) = ndimage.label(marks > 0), ndimage.label(marks < 0)
    patches = np.where(darker, darker + count, brighter)
    gaps = np.bincount(patches.ravel(), np.abs(cells.image - cells.reference).sum(axis=-1).ravel())
    patch = patches == 1 + gaps[1:].argmax()
    rows, columns = np.nonzero(patch)
    left, top = (int(each.min()) * cells.side for each in (columns, rows))
    right, bottom = (
        min((int(each.max()) + 1) * cells.side, side) - 1 for each, side in zip((columns, rows), size, strict=True)
    )
    return Region(left, top, right, bottom, float(cells.image[patch].sum() / max(cells.reference[patch].sum(), 1e-30)))


def write_map(image: Picture, reference: Picture, judgement: Judgement, path: Path) -> None:
    """Writes the two pictures side by side, and then the reference in grey with the differences tinted."""
    shown = image.thinning(MOST_PIXELS_SHOWN)
    ours, theirs = (each.viewed(*shown).linear().astype(np.float32) for each in (image, reference))
    marks = enlarged(judgement.tiles.marks, judgement.cells.side, image.values.shape)[shown]
    depth = np.clip(np.abs(marks) / FULL_TINT, 0.2, 1)[..., None] ** 2
    tinted = 0.25 * theirs.mean(axis=-1, keepdims=True).clip(0, 1) + depth * TINTS[np.sign(marks).astype(int)]
    panels = {"image": ours, "reference": theirs, "red: brighter   blue: darker": tinted}
    sheets.write_sheet([{label: writing.to_bytes(panel) for label, panel in panels.items()}], path)
