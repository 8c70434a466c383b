"""The contract of a medium."""

from collections.abc import Iterator

import numpy as np

from tirt.base.arrays import Array
from tirt.kinds.kind import Stacked, on_host
from tirt.materials.material import Material


class Volume(Material):
    """A material that fills its shape with particles, evenly, and has no surface. Where two overlap, both count.

    `sample` and `eval_pdf` are those of a material, with albedo × phase function in place of f · |cos θi|.
    There is no normal, so they should go by the angle between `wi` and -`wo`, which is straight on.
    """

    @classmethod
    def required(cls) -> list[str]:
        return ["extinction", "sample", "eval_pdf"]

    def faults(self: Stacked) -> Iterator[tuple[Array, str]]:
        yield np.full(len(self), "emit" in self.keys), "is a medium, which cannot emit; put a lamp inside it"

    @on_host
    def extinction(self: Stacked) -> Array:
        """How many particles a ray meets per unit of length."""
