"""The tables of materials and textures."""

import functools
import math
import random
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from tirt.base.arrays import Array, triples, unit
from tirt.description.conversion import PAINT_KEYS
from tirt.description.scene import Checker, Image, Light, Material, Noise, Paint, Table, Texture, paint_of, textures_in
from tirt.description.texture_files import CHANNEL_BITS, WHITE, read_texels
from tirt.images.writing import from_srgb
from tirt.packing.tables import Columns, Tables

MATERIAL_KINDS, TEXTURE_KINDS = get_args(Material), get_args(Texture)
PLAIN = -1  # a material's texture, or a texture's kind, when it is only a colour
NOISE_PERIOD = 256
LEAST_FUZZ = 0.01  # that a shadow ray has a fair chance to fall within


def rgb(colours: Sequence[Any]) -> Array:
    return triples([colour if type(colour) is tuple else (colour,) * 3 for colour in colours])


class Materials:
    """Their tables, and for each material what packing needs to know of it."""

    def __init__(self, names: list[str], materials: Sequence[Material]) -> None:
        self.names, paints = names, list(map(paint_of, materials))
        row_of_kind = {kind: row for row, kind in enumerate(MATERIAL_KINDS)}
        self.kind = np.array([row_of_kind[type(material)] for material in materials], int)
        self.textured = {row: paint for row, paint in enumerate(paints) if type(paint) in TEXTURE_KINDS}
        for row in self.textured:
            paints[row] = 0
        self.colour = rgb(paints)
        self.uses = {kind: self.kind == row for kind, row in row_of_kind.items()}
        self.uses |= {kind: np.zeros(len(materials), bool) for kind in TEXTURE_KINDS}
        self.images: dict[str, Array] = {}
        for row, paint in self.textured.items():
            for texture in textures_in(paint):
                self.uses[type(texture)][row] = True
                if isinstance(texture, Image) and texture.path not in self.images:
                    self.images[texture.path] = read_texels(texture.path)
        self.keys: dict[str, Array] = {}
        for kind in MATERIAL_KINDS:
            rows = np.flatnonzero(self.uses[kind])
            for key in set(kind.__struct_fields__).difference(PAINT_KEYS):
                column = self.keys.setdefault(key, np.zeros(len(materials)))
                column[rows] = [getattr(materials[row], key) for row in rows.tolist()]

    def power_per_area(self) -> Array:
        glows, brightness = self.uses[Light], self.colour @ np.full(3, 1 / 3)
        mean_of_image = functools.cache(lambda path: _mean_of_texels(self.images[path]))

        def mean(paint: Paint) -> float:
            if isinstance(paint, Checker):
                return (mean(paint.even) + mean(paint.odd)) / 2
            if isinstance(paint, Image):
                return mean_of_image(paint.path)
            return 0.5 if isinstance(paint, Noise) else float(np.mean(paint))

        for row, paint in self.textured.items():
            brightness[row] = mean(paint) if glows[row] else 0
        return np.asarray(glows * brightness * (1 + self.keys["two_sided"]))

    def highest_radiance(self) -> Array:
        highest_in = functools.cache(lambda path: self.images[path].max() if self.images[path].ndim == 3 else 1)

        def highest(paint: Paint) -> float:
            if isinstance(paint, Checker):
                return max(highest(paint.even), highest(paint.odd))
            if isinstance(paint, Image):
                return float(highest_in(paint.path))
            return 1 if isinstance(paint, Noise) else float(np.max(paint))

        radiance = self.colour.max(axis=1)
        for row, paint in self.textured.items():
            radiance[row] = highest(paint) if self.uses[Light][row] else 0
        return np.asarray(radiance)

    def tables(self, origin: Array) -> Tables:
        texture = np.full(len(self.kind), PLAIN)
        texture[list(self.textured)] = range(len(self.textured))
        tables = {"materials": {"kind": self.kind, "colour": self.colour, "texture": texture, **self.keys}}
        if self.textured:
            tables["textures"] = self._texture_table(origin)
        if self.uses[Noise].any():
            tables["gradients"] = {"value": _gradients()}
        if words := [texels.ravel() for texels in self.images.values() if texels.ndim == 2]:
            tables["texels"], tables["linear_levels"] = {"value": np.concatenate(words)}, {"value": _linear_levels()}
        if floats := [texels.reshape(-1, 3) for texels in self.images.values() if texels.ndim == 3]:
            tables["float_texels"] = {"value": np.concatenate(floats)}
        return tables

    def _first_texels(self) -> dict[str, int]:
        """Each image's place in the table of words or that of floats."""
        first, ends = {}, {2: 0, 3: 0}
        for path, texels in self.images.items():
            first[path] = ends[texels.ndim]
            ends[texels.ndim] += math.prod(texels.shape[:2])
        return first

    def _texture_table(self, origin: Array) -> Columns:
        """Textures are defined in the user's space. `offset` and `phase` lead back there, less any whole periods."""
        first_texel = self._first_texels()
        paints: list[Paint] = list(self.textured.values())
        rows: list[dict[str, Any]] = []
        for paint in paints:  # a checker adds its two to the list
            row: dict[str, Any] = {"kind": TEXTURE_KINDS.index(type(paint)) if isinstance(paint, Table) else PLAIN}
            if isinstance(paint, Checker):
                row |= {"scale": paint.scale, "offset": tuple(origin % (2 * paint.scale)), "even": len(paints)}
                paints += [paint.even, paint.odd]
            elif isinstance(paint, Noise):
                phase = paint.scale * origin[2] % math.tau
                row |= {"scale": paint.scale, "offset": tuple(origin % NOISE_PERIOD), "phase": phase}
            elif isinstance(paint, Image):
                height, width, *channels = self.images[paint.path].shape
                row |= {"first_texel": first_texel[paint.path], "width": width, "height": height}
                row["has_floats"] = bool(channels)
            else:
                row["colour"] = paint
            rows.append(row)
        numbers = ("kind", "scale", "phase", "even", "first_texel", "width", "height", "has_floats")
        return {key: np.array([row.get(key, 0) for row in rows]) for key in numbers} | {
            key: rgb([row.get(key, 0) for row in rows]) for key in ("colour", "offset")
        }


def _linear_levels() -> Array:
    """What each value of a texel's channel stands for, by the sRGB curve."""
    return from_srgb(np.arange(WHITE + 1) / WHITE)


def _mean_of_texels(texels: Array) -> float:
    if texels.ndim == 3:
        return float(texels.mean(dtype=float))
    levels = _linear_levels().astype(np.float32)
    channels = ((texels >> CHANNEL_BITS * place) % 2**CHANNEL_BITS for place in range(3))
    return float(np.mean([levels[channel].mean(dtype=float) for channel in channels]))


def _gradients() -> Array:
    """As in the book, points of a cube made unit vectors. Python's `random` gives the same ones in every version."""
    numbers = random.Random(0)
    return unit(triples([2 * numbers.random() - 1 for _ in range(3)] for _ in range(NOISE_PERIOD)))
