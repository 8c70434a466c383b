"""Image textures."""

import functools

import numpy as np

from tirt.base.arrays import Array
from tirt.images.texels import CHANNEL_BITS, WHITE, read_texels
from tirt.images.writing import from_srgb
from tirt.kinds.keys import ImagePath
from tirt.kinds.kind import Stacked
from tirt.runtime.prelude import OnDevice, Ref, ti, vec2, vec3
from tirt.runtime.tables import Columns
from tirt.shapes.rays import Surface
from tirt.textures.texture import Texture

LINEAR = from_srgb(np.arange(WHITE + 1) / WHITE).astype(np.float32)  # what each level stands for


class Image(Texture):
    """An image file: sRGB levels, or linear floats. In a scene file, `path` starts from that file's folder."""

    path: ImagePath

    needs_uv = True

    def mean_and_highest(self) -> tuple[float, float]:
        if (texels := read_texels(self.path)).ndim == 3:
            return float(texels.mean(dtype=float)), float(texels.max())
        channels = ((texels >> CHANNEL_BITS * place) % 2**CHANNEL_BITS for place in range(3))
        return float(np.mean([LINEAR[channel].mean(dtype=float) for channel in channels])), 1

    @functools.cached_property
    def _images(self: Stacked) -> dict[str, Array]:
        return {path: read_texels(path) for path in dict.fromkeys(self.path)}

    def pack(self: Stacked) -> Columns:
        """`first` is an image's place in the table of words or in that of floats."""
        rows, ends = {}, [0, 0]
        for path, texels in self._images.items():
            (height, width), has_floats = texels.shape[:2], texels.ndim == 3
            rows[path] = width, height, ends[has_floats], has_floats
            ends[has_floats] += width * height
        table = np.array([rows[path] for path in self.path])
        return {"size": table[:, :2], "first": table[:, 2], "has_floats": table[:, 3]}

    def tables(self: Stacked) -> Columns:
        words = [texels.ravel() for texels in self._images.values() if texels.ndim == 2]
        floats = [texels.reshape(-1, 3) for texels in self._images.values() if texels.ndim == 3]
        tables = {"levels": np.concatenate(words), "linear": LINEAR} if words else {}
        return tables | ({"floats": np.concatenate(floats)} if floats else {})

    @ti.func
    def evaluate(self: OnDevice, surface: Ref[Surface]) -> vec3:
        uv = surface.uv
        x, y = ti.min(ti.max(ti.cast(vec2(uv.x, 1 - uv.y) * self.size, ti.i32), 0), self.size - 1)
        place, colour = self.first + y * self.size.x + x, vec3(0)
        if ti.static(hasattr(self, "floats")):
            if self.has_floats:
                colour = self.floats[place]
        if ti.static(hasattr(self, "levels")):
            if not self.has_floats:
                word, mask = self.levels[place], 2**CHANNEL_BITS - 1
                colour = vec3([self.linear[word >> CHANNEL_BITS * rgb & mask] for rgb in ti.static(range(3))])
        return colour
