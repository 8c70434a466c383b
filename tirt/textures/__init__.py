"""Textures."""

from tirt.textures.checker import Checker
from tirt.textures.image import Image
from tirt.textures.noise import Noise
from tirt.textures.solid import Solid

__all__ = ["Checker", "Image", "Noise", "Solid"]
