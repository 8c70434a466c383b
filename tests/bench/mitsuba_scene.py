"""Renders a tirt scene with Mitsuba 3, for the benchmark and for reference images."""

import mitsuba as mi
import numpy as np

import tirt

SAMPLERS = ("multijitter", "ldsampler", "orthogonal", "stratified", "independent")


def rgb(colour):
    return {"type": "rgb", "value": np.broadcast_to(colour, 3).tolist()}


def placed(x, y, z, centre):
    """The transform that takes Mitsuba's shapes, which span [-1, 1], to edges x, y, z about a centre."""
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([x / 2, y / 2, z / 2, centre])
    return mi.ScalarTransform4f(matrix)


def quad_shapes(quad, material):
    u, v = np.array(quad.u), np.array(quad.v)
    centre, normal = quad.corner + (u + v) / 2, np.cross(u, v) / np.linalg.norm(np.cross(u, v))
    yield {"type": "rectangle", "to_world": placed(u, v, normal, centre)}
    if isinstance(material, tirt.Light) and material.two_sided:
        # Mitsuba's lamps have one side, so a second one stands just behind the first.
        gap = 1e-4 * np.linalg.norm(u)
        yield {"type": "rectangle", "to_world": placed(v, u, -normal, centre - gap * normal)}


def box_shape(box):
    turn = np.array(mi.ScalarTransform4f().rotate([0, 1, 0], box.rotate_y).matrix)[:3, :3]
    edges = turn * np.abs(np.subtract(box.max, box.min))
    return {"type": "cube", "to_world": placed(*edges.T, turn @ np.add(box.min, box.max) / 2 + box.translate)}


def paint(colour):
    if not isinstance(colour, tirt.Image):
        return rgb(colour)
    return {"type": "bitmap", "filename": colour.path, "filter_type": "nearest"}


def surface(material):
    if isinstance(material, tirt.Medium):
        medium = {"type": "homogeneous", "albedo": rgb(material.albedo), "sigma_t": material.density}
        return {"bsdf": {"type": "null"}, "interior": medium}
    if isinstance(material, tirt.Light):
        return {"emitter": {"type": "area", "radiance": rgb(material.emit)}}
    if isinstance(material, tirt.Dielectric):
        return {"bsdf": {"type": "dielectric", "int_ior": material.ior, "ext_ior": 1.0}}
    side = {"type": "diffuse", "reflectance": paint(material.albedo)}
    if isinstance(material, tirt.Metal):
        assert not material.fuzz
        side = {"type": "conductor", "material": "none", "specular_reflectance": rgb(material.albedo)}
    return {"bsdf": {"type": "twosided", "side": side}}


def pieces_of(shape, material):
    if isinstance(shape, tirt.Sphere):
        if isinstance(getattr(material, "albedo", None), tirt.Image):  # its poles lie on z, and tirt's on y
            x, y, z = 2 * shape.radius * np.array([(-1, 0, 0), (0, 0, 1), (0, 1, 0)])
            return [{"type": "sphere", "to_world": placed(x, y, z, shape.center)}]
        return [{"type": "sphere", "center": list(shape.center), "radius": shape.radius}]
    return quad_shapes(shape, material) if isinstance(shape, tirt.Quad) else [box_shape(shape)]


def load(scene, width, height, sampler):
    camera = scene.camera
    assert scene.background != "sky" and not camera.defocus_angle
    has_media = any(isinstance(material, tirt.Medium) for material in scene.materials.values())
    description = {
        "type": "scene",
        "integrator": {"type": "volpath" if has_media else "path", "max_depth": scene.render.max_depth},
        "sensor": {
            "type": "perspective",
            "fov": camera.vfov,
            "fov_axis": "y",
            "to_world": mi.ScalarTransform4f().look_at(camera.lookfrom, camera.lookat, camera.vup),
            "sampler": {"type": sampler},
            "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
        },
    }
    if np.any(scene.background):
        description["background"] = {"type": "constant", "radiance": rgb(scene.background)}
    # Shapes share their material's BSDF, or Mitsuba would dispatch over one copy for each.
    shared = {name: surface(material) for name, material in scene.materials.items()}
    for parts in shared.values():
        if "bsdf" in parts:
            parts["bsdf"] = mi.load_dict(parts["bsdf"])
    for number, shape in enumerate([*scene.quads, *scene.boxes, *scene.spheres]):
        for side, piece in enumerate(pieces_of(shape, scene.materials[shape.material])):
            description[f"shape_{number}_{side}"] = piece | shared[shape.material]
    return mi.load_dict(description)


def renderer(scene, width, height, sampler, variant):
    """A function from spp and seed to a NumPy image."""
    mi.set_variant(variant)
    mi.set_log_level(mi.LogLevel.Error)
    loaded = load(scene, width, height, sampler)
    return lambda spp, seed: np.array(mi.render(loaded, spp=spp, seed=seed))
