"""Camera moves for the preview. The camera orbits `lookat` and keeps `vup` up."""

import math

import msgspec
import numpy as np

from tirt.base import limits
from tirt.base.arrays import Array, cross, length, unit
from tirt.description.scene import Camera

NEAREST_THE_POLE = math.radians(1)
DIGITS = 6  # positions are rounded to this many significant digits of the distance to `lookat`


def orbited(camera: Camera, right: float, up: float) -> Camera:
    """The camera rotated about `lookat`, by angles in degrees."""
    pole, arm = unit(np.array(camera.vup)), np.subtract(camera.lookfrom, camera.lookat)
    east = unit(cross(pole, arm))
    out, turn = cross(east, pole), math.radians(right)
    from_pole = math.atan2(arm @ out, arm @ pole)
    nearest, farthest = min(from_pole, NEAREST_THE_POLE), max(from_pole, math.pi - NEAREST_THE_POLE)
    from_pole = min(max(from_pole - math.radians(up), nearest), farthest)
    direction = math.cos(from_pole) * pole + math.sin(from_pole) * (math.cos(turn) * out + math.sin(turn) * east)
    return _placed(camera, camera.lookat + length(arm) * direction, np.array(camera.lookat))


def slid(camera: Camera, right: float = 0, up: float = 0, forward: float = 0) -> Camera:
    """Moves camera and `lookat`. `right` and `up` are in view heights at `lookat`, `forward` in distances to it."""
    arm = np.subtract(camera.lookfrom, camera.lookat)
    east = unit(cross(np.array(camera.vup), arm))
    step = 2 * math.tan(math.radians(camera.vfov) / 2) * (right * length(arm) * east + up * cross(arm, east))
    return _placed(camera, camera.lookfrom + step - forward * arm, camera.lookat + step - forward * arm)


def zoomed(camera: Camera, factor: float) -> Camera:
    """The camera moved to `factor` times its distance from `lookat`. The focus distance scales likewise."""
    lookat = np.array(camera.lookat)
    moved = _placed(camera, lookat + factor * (camera.lookfrom - lookat), lookat)
    if moved is camera or not camera.defocus_angle:
        return moved
    focus_dist = min(max(camera.focus_dist * factor, limits.MIN_LENGTH), limits.MAX_LENGTH)
    return msgspec.structs.replace(moved, focus_dist=float(f"{focus_dist:.{DIGITS}g}"))


def as_toml(camera: Camera) -> str:
    import tomlkit

    return tomlkit.dumps({"camera": msgspec.to_builtins(camera)})


def _placed(camera: Camera, lookfrom: Array, lookat: Array) -> Camera:
    """The camera at a new position, rounded for pasting into a scene file; unmoved if that is past a file's limits."""
    distance, reach = float(length(lookfrom - lookat)), np.abs([lookfrom, lookat]).max()
    if reach > limits.MAX_LENGTH or distance < max(2 * limits.MIN_LENGTH, 1e-9 * reach):
        return camera
    decimals = DIGITS - math.ceil(math.log10(distance))
    eye, target = (tuple(round(number, decimals) + 0 for number in point.tolist()) for point in (lookfrom, lookat))
    return msgspec.structs.replace(camera, lookfrom=eye, lookat=target)
