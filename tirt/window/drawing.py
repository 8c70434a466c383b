"""Draws the preview's pictures: the tone-mapped film, the error map and a traced path."""

import numpy as np

from tirt.base import arrays
from tirt.images import writing
from tirt.images.relmse import DARK
from tirt.images.sizes import bands
from tirt.rendering.film import Film
from tirt.rendering.traces import Trace
from tirt.runtime import backend, read_back
from tirt.runtime.prelude import DeviceArray, Field, Ref, ti
from tirt.runtime.tables import Columns
from tirt.window.gui import to_words

LEVELS = 4096  # entries in the sRGB table; indexed by √value, it is accurate to a tenth of an 8-bit step
NO_SAMPLE = int(to_words(np.array(writing.NO_SAMPLE_COLOUR)))
ERROR_COLOURS = {0.001: (0, 0, 0), 0.01: (40, 50, 200), 0.1: (240, 110, 30), 1: (255, 255, 255)}
ERROR_LEGEND = "black 0.1%, blue 1%, orange 10%, white 100%"
POINTS_A_RAY = 1500


def tone_mapped(film: Film, width: int, height: int, stops: float) -> arrays.Array:
    """The film's means as 0xRRGGBB pixels in sRGB, with the exposure raised by `stops`."""
    words = np.empty((height, width), np.float32)  # a float32 holds 24 bits exactly
    with read_back.filling(words) as floats:
        _tone_map(film, _levels(), 2.0**stops, words.size, floats)
    return words.astype(np.uint32)


@backend.once_per_runtime
def _levels() -> object:
    levels = ti.field(ti.i32, LEVELS)
    levels.from_numpy(
        writing.to_bytes(np.linspace(0, 1, LEVELS).repeat(3).reshape(1, -1, 3) ** 2)[0, :, 0].astype("i4")
    )
    return levels


@ti.kernel
def _tone_map(film: Ref[Film], levels: Field, gain: ti.f32, pixels: ti.i32, words: DeviceArray):  # type: ignore[no-untyped-def]
    for pixel in range(pixels):
        level = ti.cast(ti.sqrt(ti.math.clamp(gain * film.mean_at(pixel), 0, 1)) * (LEVELS - 1) + 0.5, ti.i32)
        word = levels[level.x] << 16 | levels[level.y] << 8 | levels[level.z]
        words[pixel] = ti.select(film.kept[pixel] > 0, word, NO_SAMPLE)


def error_map(mean: arrays.Array, stderr: arrays.Array) -> arrays.Array:
    """A false-colour image of each pixel's relative error, on a logarithmic scale."""
    decades = np.log10(list(ERROR_COLOURS))
    steps = np.linspace(decades[0], decades[-1], 256)
    ramp = to_words(
        np.stack([np.interp(steps, decades, column) for column in zip(*ERROR_COLOURS.values(), strict=True)], -1)
    )
    words = np.empty(mean.shape[:2], np.uint32)
    for rows in bands(*mean.shape[:2]):
        with np.errstate(all="ignore"):
            squares = (stderr[rows] ** 2 / (mean[rows] ** 2 + DARK)) @ np.full(3, 1 / 3, np.float32)
            place = (np.log10(squares) / 2 - float(steps[0])) / float(steps[1] - steps[0])
        words[rows] = ramp[np.fmax(np.fmin(place, 255), 0).astype(np.uint8)]
    return words


def points_along(trace: Trace, escape: float) -> arrays.Array:
    """Closely spaced points along a traced path, for drawing it. A ray that leaves the scene gets length `escape`."""
    starts = np.array([step.origin for step in trace.bounces])
    ends = np.array([step.point or np.add(step.origin, np.multiply(escape, step.direction)) for step in trace.bounces])
    count = max(POINTS_A_RAY * 20 // max(len(starts), 20), 2)
    return np.linspace(starts, ends, count).reshape(-1, 3)


def projected(points: arrays.Array, camera: Columns, width: int, height: int) -> tuple[arrays.Array, ...]:
    """Projects points from the device's coordinates to the image. Returns the rows and columns of those in view."""
    right, down, top_left, position = (camera[name][0] for name in ("right", "down", "top_left", "position"))
    x, y, depth = np.array([right, down, arrays.cross(right, down)]) @ (points - position).T
    with np.errstate(all="ignore"):
        x, y = ((along / depth - top_left @ axis) / camera["pixel_size"][0] for along, axis in ((x, right), (y, down)))
    shown = (depth > 0) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
    return y[shown].astype(int), x[shown].astype(int)
