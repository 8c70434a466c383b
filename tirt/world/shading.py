"""The material and the textures at a hit. Each call branches over just those kinds that can be met there."""

from typing import Any

from tirt.kinds.keys import keys_of
from tirt.kinds.kind import provides
from tirt.materials.material import BSDFSample, Material
from tirt.media.volume import Volume
from tirt.runtime.internals import ByReference, inlined, variable
from tirt.runtime.prelude import Ref, Several, ti, vec2, vec3
from tirt.shapes.rays import Hit, Ray
from tirt.textures.texture import Texture
from tirt.world.device_scene import World
from tirt.world.features import Features
from tirt.world.intersection import surface_at


@inlined
class Shading(ByReference):
    """A hit with its material. It has the members of a `Surface`, and is what textures and materials get as one."""

    def __init__(self, world: World, features: Features, ray: Ray, hit: Hit) -> None:
        self.world, self.features, self.ray, self.hit = world, features, ray, hit
        face = world.faces[hit.face]
        self.material, kinds = world.materials[face.material], features.materials
        self.scattering = tuple(kind for kind in kinds if kind.scatters)
        self.emitting = tuple(kind for kind in kinds if "emit" in kind.__struct_fields__)
        self.media = tuple(kind for kind in kinds if issubclass(kind, Volume))
        vars(self).update(surface_at(world, features, face, ray, hit).entries)
        if self.media:
            self._become_particle()
        self._shapes = features.textured_shapes  # those whose uv may be asked for
        for number in features.textured:
            self._paint(vars(self.material)[f"colour{number}"], vars(self.material)[f"texture{number}"])
        self._shapes = features.shapes

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a hit has no {name!r}")

    @property
    def position(self) -> Any:
        """The point in the scene's own coordinates."""
        return self.point + self.world.constants[0].origin

    @property
    def uv(self) -> Any:
        return self._uv()

    @ti.func
    def _uv(self) -> vec2:
        uv = vec2(0)
        for kind in ti.static(self._shapes):
            if self.world.owns(kind, self.hit.face, self._shapes):
                shape = self.world.shape(kind, self.hit.face, self.features, self.ray.time)
                uv = shape.uv_at(self, self.hit.face - shape.face)
        return uv

    @ti.func
    def _become_particle(self) -> None:
        """A medium has no surface, so any frame will do, and rays start from the point itself."""
        if self.is_one_of(self.media):
            self.point = self.above = self.ray.origin + self.hit.t * self.ray.direction
            self.normal, self.is_front, self.is_curved, self.error, self.thickness = vec3(0, 0, 1), True, False, 0, 0

    @ti.func
    def _paint(self, colour: Ref[vec3], texture: ti.i32) -> None:
        if texture >= 0:
            colour = self._evaluate(texture, self.features.blends)  # noqa: F841 (a reference)

    @ti.func
    def _evaluate(self, row: ti.i32, blends: Ref[int]) -> vec3:
        """A texture's colour. Device code cannot recurse, so one that blends others holds a copy of this."""
        textures = self.world.textures
        kinds = ti.static(self.features.textures)
        more = True
        while more:
            chooser, more = textures[row], False
            for kind in ti.static(kinds):
                if ti.static(provides(kind, "choose")):
                    if textures.is_a(chooser, kind, kinds):
                        row, more = chooser.first_paint + textures.view(chooser, kind).choose(self), True
        texture, colour = textures[row], vec3(0)
        for kind in ti.static(kinds):
            if ti.static(not provides(kind, "choose") and (blends > 0 or len(keys_of(kind, "paint")) == 0)):
                if textures.is_a(texture, kind, kinds):
                    colour = self._blended(texture, kind, blends).evaluate(self)
        return colour

    @inlined
    def _blended(self, texture: Any, kind: type[Texture], blends: int) -> Any:
        keys = enumerate(keys_of(kind, "paint"))
        paints = {key.name: self._evaluate(texture.first_paint + number, blends - 1) for number, key in keys}
        return self.world.textures.view(texture, kind, **paints)

    @inlined
    def is_one_of(self, kinds: tuple[type[Material], ...]) -> Any:
        """Whether the material is of one of these kinds."""
        others = tuple(kind for kind in self.features.materials if kind not in kinds)
        is_inverse = len(others) < len(kinds)
        found: Any = is_inverse
        for kind in others if is_inverse else kinds:
            found = ti.select(self.is_a(kind), not is_inverse, found)
        return found

    @inlined
    def is_a(self, kind: type[Material]) -> Any:
        return self.world.materials.is_a(self.material, kind, self.features.materials)

    @inlined
    def as_a(self, kind: type[Material]) -> Any:
        """The material as `self` for its kind's methods. No surface gives back more light than it gets."""
        paints = {}
        for number, key in enumerate(keys_of(kind, "paint")):
            colour = getattr(self.material, f"colour{number}")
            may_exceed = key.highest == 1 and number in self.features.textured
            paints[key.name] = variable(ti.min(colour, 1) if may_exceed else colour)
        return self.world.materials.view(self.material, kind, surface=self, **paints)

    @ti.func
    def emitted_along(self, wo: vec3) -> vec3:
        """`Material.emitted`, or 0 if the material does not emit."""
        radiance = vec3(0)
        for kind in ti.static(self.emitting):
            if self.is_a(kind):
                radiance = self.as_a(kind).emitted(wo)
        return radiance

    @ti.func
    def sample_bsdf(self, wo: vec3, u_lobe: ti.f32, u: vec2) -> BSDFSample:
        """`Material.sample`. This and the next two give 0 if the material does not scatter."""
        sample = BSDFSample()
        for kind in ti.static(self.scattering):
            if self.is_a(kind):
                sample = self.as_a(kind).sample(wo, u_lobe, u)
        return sample

    @ti.func
    def eval_bsdf(self, wo: vec3, wi: vec3) -> Several:
        f, pdf = vec3(0), 0.0
        for kind in ti.static(self.scattering):
            if self.is_a(kind):
                f, pdf = self.as_a(kind).eval_pdf(wo, wi)
        return f, pdf

    @ti.func
    def expected_weight(self) -> vec3:
        colour = vec3(0)
        for kind in ti.static(self.scattering):
            if self.is_a(kind):
                colour = self.as_a(kind).expected_weight()
        return colour
