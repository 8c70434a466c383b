"""What a ray finds in the world: by a linear scan of a few shapes, and a walk through grids of any others."""

from tirt.components.faces import hit_shape, surface_at
from tirt.components.flats import hit_box, hit_quad, hit_room
from tirt.components.materials import MEDIUM, scatters
from tirt.components.rays import FAR, Hit, Surface
from tirt.components.spheres import at_time, hit_sphere
from tirt.components.textures import colour_at
from tirt.description.scene import Medium
from tirt.grid.traversal import walk
from tirt.packing.materials import TEXTURE_KINDS
from tirt.runtime.prelude import Record, Several, Template, ti
from tirt.runtime.tables import exists


@ti.dataclass
class Shadow(Record):
    """A search for the nearest hit that may give up, with a negative t, once a lamp is surely hidden."""

    t: ti.f32
    face: ti.i32
    lamp_from: ti.f32  # the least t at which the lamp may lie
    lamp: ti.i32


@ti.func
def intersect(world: Template, ray: Template) -> Hit:
    """The nearest hit. Of faces that coincide, the one with the highest number wins."""
    nearest = Hit(FAR, -1)
    if ti.static(exists(world.room)):
        if world.room.count > 0:
            nearest = hit_room(world.room[0], world.walls, ray)
    nearest = _scan(world, world.scanned_quads, ray, nearest, skin=True)
    if ti.static(exists(world.surface_grids)):
        walk(world, world.surface_grids, ray, _keep_if_nearer, nearest)
    return nearest


@ti.func
def sees(world: Template, ray: Template, lamp: Template, error: ti.f32) -> ti.u1:
    """Whether `intersect` would find the lamp's face, which lies at `lamp.t` ± `error` along the ray."""
    hit = _scan(world, world.shadow_casters, ray, Hit(lamp.t + error, -1), skin=False)
    shadow = Shadow(hit.t, hit.face, lamp.t - error, lamp.face)
    if ti.static(exists(world.surface_grids)):
        _note(shadow, hit.t, hit.face)
        walk(world, world.surface_grids, ray, _note_if_nearer, shadow)
    return (shadow.face == lamp.face) | ((shadow.t > shadow.lamp_from) & (shadow.face <= lamp.face))


@ti.func
def _scan(world: Template, quads: Template, ray: Template, nearest: Hit, skin: Template) -> Hit:
    """Without `skin`, a box is known by its first face."""
    if ti.static(world.has.spheres):
        for row in range(world.scanned_spheres.count):
            sphere = world.scanned_spheres[row]
            found, t = hit_sphere(at_time(world, world.has, sphere, ray.time), ray, nearest.t)
            if found:
                nearest = Hit(t, sphere.face)
    if ti.static(world.has.boxes):
        for row in range(world.scanned_boxes.count):
            box = world.scanned_boxes[row]
            found, t, face = hit_box(box, ray, nearest.t, skin)
            if found:
                nearest = Hit(t, face)
    if ti.static(world.has.quads):
        for row in range(quads.count):
            quad = quads[row]
            found, t = hit_quad(quad, ray, nearest.t, skin)
            if found:
                nearest = Hit(t, quad.face)
    return nearest


@ti.func
def _keep_if_nearer(world: Template, shape: ti.i32, ray: Template, _: ti.f32, __: ti.f32, nearest: Template) -> None:
    found, t, face = hit_shape(world, world.grids_have, shape, ray, nearest.t, skin=True)
    if found and ((t < nearest.t) | (face > nearest.face)):
        nearest.t, nearest.face = t, face


@ti.func
def _note_if_nearer(world: Template, shape: ti.i32, ray: Template, _: ti.f32, __: ti.f32, shadow: Template) -> None:
    found, t, _face = hit_shape(world, world.grids_have, shape, ray, shadow.t, skin=False)
    if found and ((t < shadow.t) | (shape > shadow.face)):
        _note(shadow, t, shape)


@ti.func
def _note(shadow: Template, t: ti.f32, face: ti.i32) -> None:
    shadow.t, shadow.face = ti.select((t <= shadow.lamp_from) & (face != shadow.lamp), -1, t), face


@ti.func
def shade(world: Template, has: Template, ray: Template, hit: Template) -> Several:
    """The surface at a hit, and its material with the colour that it has there."""
    face = world.faces[hit.face]
    surface, material = surface_at(world, has, face, ray, hit), world.materials[face.material]
    if ti.static(has.uses(Medium)):
        if material.kind == MEDIUM:
            particle = ray.origin + hit.t * ray.direction
            surface = Surface(point=particle, above=particle)
    if ti.static(has.uses(*TEXTURE_KINDS)):
        if material.texture >= 0:
            material.colour = colour_at(world, has, material.texture, surface)
            if ti.static(exists(world.float_texels)):
                if scatters(material):  # no surface gives back more light than it gets
                    material.colour = ti.min(material.colour, 1)
    return surface, material
