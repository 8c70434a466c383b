"""What a ray finds in the world: by a linear scan of a few shapes, and a walk through grids of any others."""

from tirt.grid.traversal import walk
from tirt.kinds.kind import provides
from tirt.runtime.internals import record
from tirt.runtime.prelude import Record, Ref, Several, ti
from tirt.runtime.tables import Members
from tirt.shapes import Quad
from tirt.shapes.rays import FAR, ROUNDING, Hit, Ray, Surface, rounding_error
from tirt.shapes.shape import Shape
from tirt.world.device_scene import World
from tirt.world.features import Features
from tirt.world.rooms import hit_room

NO_FACE = 2**30  # the target of a shadow ray that anything in front of it hides
GENEROUS = 2.0**-16  # a relative error that the book's way to solve a quadratic keeps to


@record
class ShadowSearch(Record):
    """A search for the nearest hit that may give up, with a negative t, once its target is surely hidden."""

    t: ti.f32
    face: ti.i32
    target_from: ti.f32  # the least t at which the target may lie
    target: ti.i32


@ti.func
def intersect(world: Ref[World], ray: Ref[Ray]) -> Hit:
    """The nearest hit. Of faces that coincide, the one with the highest number wins."""
    nearest = Hit(FAR, -1)
    if ti.static(bool(world.room)):
        if world.room.count > 0:
            nearest = hit_room(world.room[0], world.walls, ray)
    for kind in ti.static(world.kinds):
        scanned = world.table("scanned", kind)
        for row in range(scanned.count):
            shape = world.view(scanned[row], kind)
            found, t, face = world.placed(shape, shape.face, world.program.scene, ray.time).intersect(ray, nearest.t)
            if found:
                nearest.t, nearest.face = t, shape.face + face
    if ti.static(bool(world.surface_grids)):
        walk(world, world.surface_grids, ray, _keep_if_nearer, nearest)
    return nearest


@ti.func
def is_visible(world: Ref[World], ray: Ref[Ray], target: Ref[Hit], error: ti.f32, is_lamp: Ref[bool]) -> ti.u1:
    """Whether nothing hides a face that lies at `target.t` ± `error`. Fewer quads can hide a lamp than anything."""
    search = ShadowSearch(target.t + error, -1, target.t - error, target.face)
    for kind in ti.static(world.kinds):
        scanned = world.shadow_casters if ti.static(kind == Quad) else world.table("scanned", kind)
        for row in range(world.constants[0].lamp_casters if ti.static(is_lamp and kind == Quad) else scanned.count):
            shape = world.view(scanned[row], kind)
            found, t = world.placed(shape, shape.face, world.program.scene, ray.time).blocks(ray, search.t)
            if found:
                search.t, search.face = t, shape.face
    if ti.static(bool(world.surface_grids)):
        _note(search, search.t, search.face)
        walk(world, world.surface_grids, ray, _note_if_nearer, search)
    return (search.face == target.face) | ((search.t > search.target_from) & (search.face <= target.face))


@ti.func
def _keep_if_nearer(world: Ref[World], first: ti.i32, ray: Ref[Ray], _: ti.f32, __: ti.f32, nearest: Ref[Hit]) -> None:
    features = world.program.gridded
    found, t, face = False, 0.0, 0
    for kind in ti.static(features.shapes):
        if world.owns(kind, first, features.shapes):
            found, t, face = world.shape(kind, first, features, ray.time).intersect(ray, nearest.t)
    if found and ((t < nearest.t) | (first + face > nearest.face)):
        nearest.t, nearest.face = t, first + face


@ti.func
def _note_if_nearer(
    world: Ref[World], face: ti.i32, ray: Ref[Ray], _: ti.f32, __: ti.f32, search: Ref[ShadowSearch]
) -> None:
    found, t = blocked_by(world, world.program.gridded, face, ray, search.t)
    if found and ((t < search.t) | (face > search.face)):
        _note(search, t, face)


@ti.func
def _note(search: Ref[ShadowSearch], t: ti.f32, face: ti.i32) -> None:
    search.t, search.face = ti.select((t <= search.target_from) & (face != search.target), -1, t), face


@ti.func
def blocked_by(world: Ref[World], features: Ref[Features], face: ti.i32, ray: Ref[Ray], t_max: ti.f32) -> Several:
    """`Shape.blocks`, for the shape that a face belongs to."""
    found, t = False, 0.0
    for kind in ti.static(features.shapes):
        if world.owns(kind, face, features.shapes):
            found, t = world.shape(kind, face, features, ray.time).blocks(ray, t_max)
    return found, t


def is_curved(kind: type[Shape]) -> bool:
    return not provides(kind, "planes")


@ti.func
def surface_at(world: Ref[World], features: Ref[Features], face: Ref[Members], ray: Ref[Ray], hit: Ref[Hit]) -> Surface:
    """The geometry at a hit. `face` is its row of the faces, where all that are flat have their planes."""
    above = ray.origin + hit.t * ray.direction  # on a flat shape's skin
    height, error = face.normal.dot(above) - face.distance, rounding_error(above)
    is_front = face.normal.dot(ray.direction) < 0
    normal = ti.select(is_front, face.normal, -face.normal)
    surface = Surface(above - height * face.normal, normal, is_front, error, above, ti.abs(height) + error)
    for kind in ti.static(features.shapes):
        if ti.static(is_curved(kind)):
            if world.owns(kind, hit.face, features.shapes):
                shape = world.shape(kind, hit.face, features, ray.time)
                error_bound = ROUNDING * face.distance + GENEROUS * (ti.abs(ray.origin).max() + hit.t)
                surface = shape.surface_at(ray, hit.t, error_bound)
    return surface
