"""A sheet of one small part of a scene, enlarged, as each sampler and integrator renders it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tirt.base.arrays import Array
from tirt.base.errors import OptionError, quoted
from tirt.description.scene import Scene
from tirt.images import sheets, writing
from tirt.rendering import driver
from tirt.rendering.methods import named
from tirt.rendering.options import Options
from tirt.rendering.recent import needs_sums
from tirt.rendering.records import Identity
from tirt.world.packing import cropped, pack

SPP, REFERENCE_SPP = 64, 2048
WIDTH, HEIGHT = 48, 36


class Crop(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def checked_crop(crop: str | Sequence[int] | None, image: Options, has_sheet: bool) -> Crop | None:
    if crop is None:
        return None
    if not has_sheet:
        raise OptionError("crop", "is for the sheet of crops, so it needs --out")
    words = crop.split(",") if isinstance(crop, str) else list(crop)
    if len(words) != 4 or not all(str(word).strip().isdecimal() and len(str(word)) < 10 for word in words):
        raise OptionError("crop", f"must be X,Y,WIDTH,HEIGHT in pixels, not {quoted(crop)}")
    x, y, width, height = map(int, words)
    if not (0 < width <= image.width - x and 0 < height <= image.height - y):
        raise OptionError("crop", f"must lie within the image, which is {image.size}")
    return Crop(x, y, width, height)


def sharpest_edges(sketch: Array, image: Options) -> Crop:
    """Where a sketch of the image, of any size, has the most contrast; but not at a lamp, whose edge is clipped."""
    from scipy import ndimage

    shown = np.sqrt(sketch.clip(0, 1)).mean(axis=-1)
    contrast = ndimage.gaussian_gradient_magnitude(shown, 0.8) ** 2
    contrast *= ndimage.minimum_filter((sketch.max(axis=-1) > 0) & (sketch.max(axis=-1) <= 1.5), 7)
    width, height, scale = min(WIDTH, image.width), min(HEIGHT, image.height), len(sketch) / image.height
    within = ndimage.gaussian_filter(contrast, (height * scale / 4, width * scale / 4))
    y, x = (np.array(np.unravel_index(within.argmax(), within.shape)) + 0.5) / scale
    left, top = np.clip([x - width / 2, y - height / 2], 0, [image.width - width, image.height - height])
    return Crop(int(left), int(top), width, height)


def write_crops(
    scene: Scene, image: Options, reference_depth: int, methods: list[dict[str, Any]], crop: Crop, path: Path
) -> None:
    """A row for each integrator. Only the crop's own pixels are rendered."""

    def rendered(**changes: Any) -> Array:
        options = replace(image, width=crop.width, height=crop.height, **changes)
        packed = cropped(pack(scene, image.width, image.height, needs_sums(scene, options)), crop.x, crop.y)
        result = driver.run(driver.Request(packed, Identity("crop", ""), options), None)
        if not result.finished:
            raise KeyboardInterrupt
        return writing.to_bytes(result.mean)

    reference = rendered(spp=REFERENCE_SPP, max_depth=reference_depth, seed=image.seed ^ 1)
    rows: dict[str, dict[str, Array]] = {}
    for method in methods:
        names = named("sampler", method["sampler"]) | named("integrator", method["integrator"])
        label = f"{names['sampler']}, {names['integrator']}, {image.spp} spp"
        rows.setdefault(names["integrator"], {})[label] = rendered(**names, strata=method["sampler"].strata(image.spp))
    sheets.write_sheet([row | {f"reference, {REFERENCE_SPP:,} spp": reference} for row in rows.values()], path)
