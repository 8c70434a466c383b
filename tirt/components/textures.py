"""The book's checker, marble and image textures."""

from tirt.components.faces import front_of, is_sphere, uv_of
from tirt.components.rays import ROUNDING
from tirt.description.scene import Checker, Image, Noise
from tirt.description.texture_files import CHANNEL_BITS
from tirt.packing.materials import NOISE_PERIOD, TEXTURE_KINDS
from tirt.runtime.bits import mix
from tirt.runtime.prelude import Record, Template, ti, vec2, vec3
from tirt.runtime.tables import exists

CHECKER, NOISE, IMAGE = map(TEXTURE_KINDS.index, (Checker, Noise, Image))
OCTAVES = 7


@ti.dataclass
class Texture(Record):
    kind: ti.i32
    colour: vec3  # of a checker's plain squares
    offset: vec3  # from the device's space to the user's
    scale: ti.f32
    even: ti.i32  # a row of the textures; the odd one follows it
    phase: ti.f32
    width: ti.i32
    height: ti.i32
    first_texel: ti.i32
    has_floats: ti.i32


@ti.func
def colour_at(world: Template, has: Template, row: ti.i32, surface: Template) -> vec3:
    texture = world.textures[row]
    if ti.static(has.uses(Checker)):
        while texture.kind == CHECKER:
            texture = world.textures[texture.even + _parity(world, has, texture, surface)]
    colour = texture.colour
    if ti.static(has.uses(Noise)):
        if texture.kind == NOISE:
            stir = 10 * _turbulence(world.gradients, surface.point + texture.offset)
            colour = vec3(0.5 + 0.5 * ti.sin(texture.scale * surface.point.z + texture.phase + stir))
    if ti.static(has.uses(Image)):
        if texture.kind == IMAGE:
            colour = _texel(world, texture, uv_of(world, has, surface))
    return colour


@ti.func
def _parity(world: Template, has: Template, texture: Template, surface: Template) -> ti.i32:
    """On the boundary between two cubes, rounding would pick one at random. So the point leans to where it belongs:
    a flat face up, as floor(n) is n, and a sphere that touches the boundary towards its centre.
    """
    lean = ROUNDING * (ti.abs(surface.point) + 2 * texture.scale)
    if is_sphere(world, has, surface.face):
        lean = -(lean + surface.error) * front_of(surface)
    pairs = (surface.point + texture.offset + lean) / (2 * texture.scale)
    return ti.cast(pairs - ti.floor(pairs) >= 0.5, ti.i32).sum() & 1


@ti.func
def _turbulence(gradients: Template, point: vec3) -> ti.f32:
    total, weight, p = 0.0, 1.0, point
    while weight > 0.5**OCTAVES:
        total += weight * perlin(gradients, p)
        weight, p = weight / 2, p * 2
    return ti.abs(total)


@ti.func
def perlin(gradients: Template, point: vec3) -> ti.f32:
    """Each corner of a unit cube has a random slope, and a Hermite curve blends the eight."""
    corner = ti.floor(point)
    within, cell = point - corner, ti.cast(corner - NOISE_PERIOD * ti.floor(corner / NOISE_PERIOD), ti.i32)
    blend, total = within * within * (3 - 2 * within), 0.0
    salt = ti.Vector([1, 2, 3]) * NOISE_PERIOD
    near, far = mix(cell % NOISE_PERIOD + salt), mix((cell + 1) % NOISE_PERIOD + salt)
    for number in range(8):
        is_far = ti.Vector([number & 1, number >> 1 & 1, number >> 2])
        keys, weights = ti.select(is_far, far, near), ti.select(is_far, blend, 1 - blend)
        gradient = gradients[ti.i32((keys.x ^ keys.y ^ keys.z) & (NOISE_PERIOD - 1))]
        total += weights.x * weights.y * weights.z * gradient.dot(within - is_far)
    return total


@ti.func
def _texel(world: Template, texture: Template, uv: vec2) -> vec3:
    size = ti.Vector([texture.width, texture.height])
    x, y = ti.min(ti.max(ti.cast(vec2(uv.x, 1 - uv.y) * size, ti.i32), 0), size - 1)
    place, colour = texture.first_texel + y * texture.width + x, vec3(0)
    if ti.static(exists(world.float_texels)):
        if texture.has_floats:
            colour = world.float_texels[place]
    if ti.static(exists(world.texels)):
        if not texture.has_floats:
            word, mask = world.texels[place], 2**CHANNEL_BITS - 1
            colour = vec3([world.linear_levels[word >> CHANNEL_BITS * rgb & mask] for rgb in ti.static(range(3))])
    return colour
