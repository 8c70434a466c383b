"""The book's thin-lens camera."""

from tirt.components.rays import Ray
from tirt.runtime.prelude import Record, Template, ti, vec2, vec3
from tirt.sampling.warps import sample_disk


@ti.dataclass
class Camera(Record):
    position: vec3
    top_left: vec3  # from the position to the corner of an image plane one unit away
    right: vec3
    down: vec3
    pixel_size: ti.f32  # on that plane
    lens_slope: ti.f32  # the lens's radius over `focus_dist`
    focus_dist: ti.f32
    clearance: ti.f32  # no shape is this near to the lens


@ti.func
def camera_ray(camera: Template, on_image: vec2, u_lens: vec2) -> Ray:
    """The ray through a point of the image, given in pixels from the top left."""
    origin, on_plane = camera.position, on_image * camera.pixel_size
    if camera.lens_slope > 0:
        on_lens = camera.lens_slope * sample_disk(u_lens)
        origin += camera.focus_dist * (on_lens.x * camera.right + on_lens.y * camera.down)
        on_plane -= on_lens
    return Ray(origin, (camera.top_left + on_plane.x * camera.right + on_plane.y * camera.down).normalized())
