"""An integrator: ambient occlusion, the share of the sky that a point would see if only near things hid it."""

import tirt
from tirt import ti, vec3, warps


class AmbientOcclusion(tirt.Integrator):
    distance: tirt.Length = 1e12  # how near

    is_unbiased = False  # it does not try for the scene's true image

    @ti.func
    def on_hit(self, path, hit):
        direction = warps.turn_to(hit.normal, warps.sample_cosine(hit.u_direction))
        return tirt.NextRay(), hit.shadow_ray(direction, self.distance, vec3(1))

    @ti.func
    def on_miss(self, path, miss):
        path.radiance += 1


if __name__ == "__main__":
    print(check := tirt.check(AmbientOcclusion()))
    assert check

    # A ball of radius 1, whose centre is 2 above a floor, hides a quarter of the sky from the point beneath it.
    scene = tirt.Scene(tirt.Camera((3, 1, 0), (0, 0, 0), vfov=0.01), materials={"any": tirt.Lambertian(0.5)})
    scene.quads.append(tirt.Quad((-9, 0, -9), (0, 0, 18), (18, 0, 0), "any"))
    scene.spheres.append(tirt.Sphere((0, 2, 0), 1, "any"))
    beneath = tirt.render(scene, width=1, height=1, spp=4096, integrator=AmbientOcclusion())
    assert (abs(beneath.mean - 0.75) < 5 * beneath.stderr + 1e-3).all()
    tirt.render("cornell", width=128, integrator=AmbientOcclusion(distance=150), out="ambient_occlusion.png")
