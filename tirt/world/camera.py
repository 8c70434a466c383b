"""The book's thin-lens camera."""

import numpy as np

from tirt.base.arrays import Array, cross, unit
from tirt.description.scene import Camera
from tirt.runtime.prelude import Ref, ti, vec2
from tirt.runtime.tables import Columns, Members
from tirt.sampling.warps import sample_disk
from tirt.shapes.rays import Ray


def camera_table(camera: Camera, origin: Array, width: int, height: int, clearance: float) -> Columns:
    """The camera as one row. No shape is nearer to `lookfrom` than `clearance`."""
    lens_slope = np.tan(np.radians(camera.defocus_angle) / 2)
    back = unit(np.subtract(camera.lookfrom, camera.lookat))
    right = unit(cross(np.array(camera.vup), back))
    up = cross(back, right)
    pixel_size = 2 * np.tan(np.radians(camera.vfov) / 2) / height
    row = {
        "position": camera.lookfrom - origin,
        "top_left": (up * height - right * width) * pixel_size / 2 - back,  # of an image plane one unit away
        "right": right,
        "down": -up,
        "pixel_size": pixel_size,  # on that plane
        "lens_slope": lens_slope,  # the lens's radius over `focus_dist`
        "focus_dist": camera.focus_dist,
        "clearance": max(0.99999 * (clearance - lens_slope * camera.focus_dist), 0),  # from anywhere on the lens
    }
    return {name: np.array([value], float) for name, value in row.items()}


@ti.func
def camera_ray(camera: Ref[Members], on_image: vec2, u_lens: vec2) -> Ray:
    """The ray through a point of the image, given in pixels from the top left."""
    origin, on_plane = camera.position, on_image * camera.pixel_size
    if camera.lens_slope > 0:
        on_lens = camera.lens_slope * sample_disk(u_lens)
        origin += camera.focus_dist * (on_lens.x * camera.right + on_lens.y * camera.down)
        on_plane -= on_lens
    return Ray(origin, (camera.top_left + on_plane.x * camera.right + on_plane.y * camera.down).normalized())
