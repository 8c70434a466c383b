"""Reads the colours of any program's OpenEXR file, converted to sRGB's primaries and cropped to its display window."""

import io
from typing import Any

import numpy as np

from tirt.base.arrays import Array
from tirt.base.errors import InputError, quoted
from tirt.images import exr
from tirt.images.pixels import Opened, Pixels
from tirt.images.sizes import bands

SRGB = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329)  # x and y of red, green, blue and white
XYZ = (1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3)  # the chromaticities of a file whose R, G and B hold CIE X, Y and Z
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def open_exr(file: io.BufferedReader, name: str) -> Opened:
    headers = [part.header for part in exr.parts(file, name, header_only=True)]
    number, names = _colour_channels(headers, name)
    width, height = exr.size_of(headers[number]["displayWindow"])

    def load() -> Pixels:
        # With threads, OpenEXR 3.5 drops the rows in which a channel has no values.
        has_all_rows = all(channel.ySampling == 1 for channel in headers[number]["channels"])
        part = exr.parts(file, name, threads=has_all_rows)[number]
        data_size = exr.size_of(part.header["dataWindow"])
        planes = {role: _full_size(part.channels[channel], *data_size) for role, channel in names.items()}
        alpha = planes.pop("A", None)
        with np.errstate(all="ignore"):
            colours = _in_srgb(planes, part.header, name)
        return Pixels(_displayed(colours, part.header), alpha=None if alpha is None else _displayed(alpha, part.header))

    return Opened(width, height, load)


def _colour_channels(headers: list[dict[str, Any]], name: str) -> tuple[int, dict[str, str]]:
    """Finds the picture in a file: the index of its part, and a map from roles such as "R" to channel names."""
    layers: dict[tuple[int, str], dict[str, str]] = {}
    for number, header in enumerate(headers):
        if not exr.is_deep(header):
            for channel in header["channels"]:
                layer, _, role = channel.name.rpartition(".")
                layers.setdefault((number, layer), {})[role.upper()] = channel.name
    if not layers:
        raise InputError(name, "is a deep EXR file, with many samples in each pixel; flatten it first")

    def title(key: tuple[int, str]) -> str:
        return key[1] or str(headers[key[0]].get("name", ""))

    coloured = [key for key, roles in layers.items() if {*"RGB"} <= {*roles} or {"Y", "RY", "BY"} <= {*roles}]
    grey = [key for key, roles in layers.items() if "Y" in roles and "X" not in roles]
    candidates = (
        [key for key in coloured if title(key) == "Composite.Combined"]  # Blender's final picture
        or [key for key in coloured if title(key).endswith("Combined")]  # or that of a view layer
        or [key for key in coloured + grey if not key[1]][:1]
        or coloured
        or grey
    )
    if not candidates:
        channels = sorted(channel for roles in layers.values() for channel in roles.values())
        raise InputError(name, f"has no channels R, G and B, but {quoted(channels)}")
    if len(candidates) > 1:
        raise InputError(name, f"holds several pictures, {quoted(list(map(title, candidates)))}; save just one")
    roles = layers[candidates[0]]
    wanted = "RGBA" if {*"RGB"} <= {*roles} else ("Y", "RY", "BY", "A")
    return candidates[0][0], {role: roles[role] for role in wanted if role in roles}


def _full_size(channel: Any, width: int, height: int) -> Array:
    """Upsamples a subsampled channel, which has a value only in every nth pixel, by linear interpolation."""
    values: Array = channel.pixels
    for axis, (length, step) in enumerate(((height, channel.ySampling), (width, channel.xSampling))):
        if step > 1:
            before, rest = np.divmod(np.arange(length), step)
            share = np.expand_dims(rest / step, 1 - axis).astype(np.float32)
            values = (1 - share) * values.take(before, axis) + share * values.take(before + 1, axis, mode="clip")
    return values


def _in_srgb(planes: dict[str, Array], header: dict[str, Any], name: str) -> Array:
    try:
        primaries = np.array(header.get("chromaticities", SRGB), float)
        to_xyz, to_srgb = _to_xyz(primaries), _to_srgb(primaries, header.get("adoptedNeutral"))
    except (ValueError, TypeError):
        raise InputError(name, "is damaged: its chromaticities span no colours") from None
    if "R" not in planes and not {"RY", "BY"} <= {*planes}:
        return np.stack([planes["Y"]] * 3, axis=-1, dtype=np.float32)
    if "R" not in planes:  # luminance, with RY = (R - Y) / Y and BY likewise
        luminance, (of_red, of_green, of_blue) = planes["Y"].astype(np.float32), to_xyz[1].astype(np.float32)
        red, blue = ((planes[role].astype(np.float32) + 1) * luminance for role in ("RY", "BY"))
        planes = {"R": red, "G": (luminance - of_red * red - of_blue * blue) / of_green, "B": blue}
    colours = np.stack([planes[role] for role in "RGB"], axis=-1, dtype=np.float32)
    if not np.allclose(primaries, SRGB, atol=1e-4):
        for rows in bands(*colours.shape[:2]):
            colours[rows] = colours[rows] @ to_srgb.T
    return colours


def _to_xyz(primaries: Array) -> Array:
    x, y = primaries.reshape(4, 2).T
    xyz = np.array([x, y, 1 - x - y])
    return np.asarray(xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3] / y[3]))


def _to_srgb(primaries: Array, neutral: Array | None) -> Array:
    """The matrix to linear sRGB. Bradford adaptation keeps white white, except for plain XYZ, which has no white."""
    to_xyz, srgb_to_xyz = _to_xyz(primaries), _to_xyz(np.array(SRGB))
    if not np.allclose(primaries, XYZ, atol=1e-4):
        x, y = primaries[6:] if neutral is None else neutral
        gains = (BRADFORD @ srgb_to_xyz.sum(axis=1)) / (BRADFORD @ np.array([x, y, 1 - x - y]) / y)
        to_xyz = np.linalg.solve(BRADFORD, gains[:, None] * BRADFORD @ to_xyz)
    return np.asarray(np.linalg.solve(srgb_to_xyz, to_xyz))


def _displayed(values: Array, header: dict[str, Any]) -> Array:
    """Crops or pads the data window to the display window. The padding is black and transparent."""
    data, display = (np.array(header[window], int)[:, ::-1] for window in ("dataWindow", "displayWindow"))
    if (data == display).all():
        return values
    shown = np.zeros((*(display[1] - display[0] + 1), *values.shape[2:]), values.dtype)
    first = np.maximum(data[0], display[0])
    end = np.maximum(np.minimum(data[1], display[1]) + 1, first)
    source, target = (tuple(map(slice, first - window[0], end - window[0])) for window in (data, display))
    shown[target] = values[source]
    return shown
