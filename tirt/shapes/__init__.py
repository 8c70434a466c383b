"""Shapes. Where faces of two kinds coincide, the kind that is later in this list shows."""

from tirt.shapes.box import Box
from tirt.shapes.quad import Quad
from tirt.shapes.sphere import Sphere

__all__ = ["Sphere", "Box", "Quad"]  # noqa: RUF022
