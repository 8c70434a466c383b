"""The book's diffuse light."""

from tirt.base.arrays import Array
from tirt.kinds.kind import Stacked
from tirt.materials.material import Material
from tirt.runtime.prelude import OnDevice, ti, vec3
from tirt.textures.texture import Paint


class Light(Material):
    """Emits radiance and reflects nothing. With `two_sided=False` only the front emits."""

    emit: Paint
    two_sided: bool = True

    scatters = False

    def emitting_sides(self: Stacked) -> Array:
        return 1 + self.two_sided

    @ti.func
    def emitted(self: OnDevice, wo: vec3) -> vec3:
        return ti.select(self.surface.is_front | (self.two_sided != 0), self.emit, 0)
