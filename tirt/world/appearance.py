"""A scene's materials and textures on the host."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tirt.base.arrays import Array
from tirt.kinds.keys import keys_of
from tirt.kinds.kind import Kind, provides
from tirt.kinds.views import Stack, by_kind, stack, values_of
from tirt.materials import Lambertian, Light
from tirt.materials.material import Material
from tirt.media.volume import Volume
from tirt.runtime.tables import Columns
from tirt.textures.solid import Solid
from tirt.textures.texture import Texture, paints_of
from tirt.world.features import Features, in_order

type Groups = dict[Any, tuple[Array, Stack]]  # for each kind, its objects' rows and their stack


def grouped_by_kind(objects: Sequence[Kind], *always: type[Kind]) -> Groups:
    groups = dict.fromkeys(always, (np.empty(0, int), objects[:0])) | by_kind(objects)
    return {kind: (groups[kind][0], stack(kind, groups[kind][1])) for kind in in_order(groups)}


class Appearance:
    """Each array has a row for each material."""

    def __init__(self, names: list[str], materials: Sequence[Material]) -> None:
        self.names, self.count = names, len(materials)
        self.groups = grouped_by_kind(materials, Lambertian, Light)  # which cost so little that every kernel has them
        self.kind = self.each(lambda objects: list(self.groups).index(objects.__class__)).astype(int)
        self.textures: dict[tuple[int, int], Texture] = {}  # by the material's row and the number of its paint
        self.mean_emission, self.highest_emission = np.zeros((2, self.count))
        for kind, (rows, objects) in self.groups.items():
            for number, key in enumerate(keys_of(kind, "paint")):
                textured = rows[np.isnan(objects.keys[key.name][:, 0])].tolist()
                paints = values_of(map(materials.__getitem__, textured), key.name)
                self.textures |= {(row, number): paint for row, paint in zip(textured, paints, strict=True)}
            if "emit" in objects.keys:
                self.mean_emission[rows], self.highest_emission[rows] = objects.emit.mean(1), objects.emit.max(1)
                for row in rows[np.isnan(objects.emit[:, 0])]:
                    self.mean_emission[row], self.highest_emission[row] = materials[row].emit.mean_and_highest()
                self.mean_emission[rows] *= objects.column(objects.emitting_sides(), "emitting_sides", 1)[:, 0]
        self.is_textured = np.bincount([row for row, _ in self.textures], minlength=self.count) > 0
        self.is_medium = self.each(lambda objects: isinstance(objects, Volume)) > 0
        self.is_clear = self.each(lambda objects: objects.scatters and not objects.is_opaque) > self.is_medium

    def each(self, figure: Callable[[Stack], Any]) -> Array:
        """A number for each material, from a function of each kind's stack."""
        figures = np.zeros(self.count)
        for rows, objects in self.groups.values():
            figures[rows] = np.ravel(figure(objects))
        return figures

    def features(self, rows: Array, *always: type[Material]) -> Features:
        is_used = np.bincount(rows, minlength=self.count) > 0
        kinds = (kind for kind, (own, _) in self.groups.items() if kind in always or is_used[own].any())
        textures = {place: texture for place, texture in self.textures.items() if is_used[place[0]]}
        return Features(
            materials=tuple(kinds),
            textures=in_order(map(type, _with_their_paints(list(textures.values()))[0])),
            textured=tuple(sorted({number for _, number in textures})),
            blends=max(map(_blends, textures.values()), default=0),
        )

    def paints(self) -> Columns:
        """For each paint of a material, in the order of its keys: its colour, or else its row among the textures."""
        most = max(len(keys_of(kind, "paint")) for kind in self.groups)
        colours, rows = np.zeros((most, self.count, 3)), np.full((most, self.count), -1)
        for kind, (own, objects) in self.groups.items():
            for number, key in enumerate(keys_of(kind, "paint")):
                colours[number, own] = objects.keys[key.name]
        for texture, (row, number) in enumerate(self.textures):
            colours[number, row], rows[number, row] = 0, texture
        named = (((f"colour{number}", colours[number]), (f"texture{number}", rows[number])) for number in range(most))
        return dict(itertools.chain.from_iterable(named))

    @functools.cached_property
    def all_textures(self) -> tuple[list[Texture], list[int]]:
        return _with_their_paints(list(self.textures.values()))


def _with_their_paints(textures: list[Texture]) -> tuple[list[Texture], list[int]]:
    """The textures followed by all those within them; and for each, the row of its first paint."""
    first_paints = []
    for texture in textures:
        first_paints.append(len(textures))
        textures += [paint if isinstance(paint, Texture) else Solid(paint) for _, paint in paints_of(texture)]
    return textures, first_paints


def _blends(texture: Any) -> int:
    paints = paints_of(texture) if isinstance(texture, Texture) else []
    return max(_blends(paint) for _, paint in paints) + (not provides(type(texture), "choose")) if paints else 0
