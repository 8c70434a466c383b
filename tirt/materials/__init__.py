"""Materials of surfaces."""

from tirt.materials.dielectric import Dielectric
from tirt.materials.lambertian import Lambertian
from tirt.materials.light import Light
from tirt.materials.metal import Metal

__all__ = ["Dielectric", "Lambertian", "Light", "Metal"]
