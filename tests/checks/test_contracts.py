"""`tirt.check` passes every kind that there is, and catches each way to break a contract."""

import math

import numpy as np
import pytest
from support import example

import tirt
from tirt import ti, vec3, warps
from tirt.checks.contract_check import CHECKS
from tirt.kinds.kind import is_built_in, kinds_of
from tirt.scenes import FOLDER
from tirt.textures.solid import Solid

BUILT_IN = [
    *(tirt.Lambertian((1, 0.5, 0)), tirt.Metal(0.9, 0.3), tirt.Dielectric(1.5), tirt.Light(3), tirt.Medium(1, 2)),
    *(tirt.Checker(0.3, 2, tirt.Noise(4)), tirt.Noise(4), tirt.Image(str(FOLDER / "planet.png")), Solid(7)),
    tirt.Sphere((1, 2, 3), 0.5, "any", (1, 2.2, 3)),
    tirt.Box((0, 0, 0), (1, 2, 3), "any", 20, (5, 0, 9)),
    tirt.Quad((1, 2, 3), (2, 1, 0), (0, 1, 3), "any"),
    *(tirt.Sky(), tirt.Sobol(), tirt.Stratified(), tirt.Independent()),
    *(tirt.MIS(), tirt.Naive(), tirt.Mixture(), tirt.RandomWalk()),
]


def test_no_kind_is_left_out():
    assert set(map(type, BUILT_IN)) == {k for family in CHECKS for k in kinds_of(family).values() if is_built_in(k)}


@pytest.mark.parametrize("kind", BUILT_IN, ids=lambda kind: kind.kind_name)
def test_a_built_in_kind_keeps_its_contract(kind):
    assert (check := tirt.check(kind)), check
    assert repr(check).startswith(f"passed: {type(kind).__name__} keeps its contract")


def matte(bug):
    class Matte(tirt.Material):
        is_reciprocal = is_opaque = is_diffuse = True

        @ti.func
        def eval_pdf(self, wo, wi):
            pdf = warps.pdf_cosine(wi.z) * ti.static(1.04 if bug == "pdf" else 1)
            f = 0.8 * pdf * (ti.static(1.3 if bug == "energy" else 1) * (wo.z if ti.static(bug == "one way") else 1))
            return vec3(f + (0.01 * (wi.z < 0) if ti.static(bug == "unsampled") else 0)), pdf

        @ti.func
        def sample(self, wo, u_lobe, u):
            wi = warps.sample_cosine(u)
            f, pdf = self.eval_pdf(wo, wi)
            weight = f / pdf * (wi.z if ti.static(bug == "cosine twice") else 1)
            return tirt.BSDFSample(wi, weight, pdf * ti.static(2 if bug == "two pdfs" else 1))

    return Matte()


@pytest.mark.parametrize(
    ("bug", "claim"),
    [
        ("pdf", "its samples follow its pdf at 10°"),
        ("two pdfs", "a sample's pdf is that of eval_pdf"),
        ("cosine twice", "a sample's weight is eval / pdf"),
        ("unsampled", "it samples wherever f is not 0"),
        ("energy", "it conserves energy"),
        ("one way", "it is reciprocal"),
    ],
)
def test_planted_bug_in_a_material(bug, claim):
    assert f"FAILED: it is not true that for Matte, {claim}" in repr(tirt.check(matte(bug)))


def test_planted_bug_a_false_claim_and_none_is_inherited():
    class Glass(tirt.Dielectric):
        is_opaque = True

    class Chalk(tirt.Lambertian):
        is_specular = True

    class Mirror(tirt.Lambertian):
        @ti.func
        def sample(self, wo, u_lobe, u):
            return tirt.BSDFSample(wo * vec3(-1, -1, 1), self.albedo, is_delta=True)

    assert "it is opaque" in (check := tirt.check(Glass(1.5))).what and not check
    assert "it is specular" in (check := tirt.check(Chalk(0.5))).what and not check
    assert not Mirror.is_diffuse and Mirror.has_lobes and Mirror.expected_weight is tirt.Material.expected_weight


@pytest.mark.parametrize(
    ("bug", "claim"),
    [("area", "as a lamp"), ("bounds", "within its bounds"), ("rows", "each row apart"), ("normal", "perpendicular")],
)
def test_planted_bug_in_a_shape(bug, claim):
    class Tube(example("cylinder")):
        def surface_area(self):
            return super().surface_area() * (1.05 if bug == "area" else 1)

        def bounds(self):
            low, high = super().bounds()
            return low, high - 0.1 * (bug == "bounds") + np.linalg.norm(self.radius) * (bug == "rows")

        @ti.func
        def normal_at(self, point):
            return ((point - self.base) * vec3(1, ti.static(bug == "normal"), 1)).normalized()

    assert claim in (check := tirt.check(Tube((1, 2, 3), 0.5, 2, "any"))).what and not check


def test_planted_bug_places_that_move_with_the_camera():
    class Stripes(tirt.Texture):
        @ti.func
        def evaluate(self, surface):
            return vec3(ti.sin(9 * surface.point.x) ** 2)

    class Lamp(example("bulb")):
        position: tirt.Vector

    assert all(
        "when the camera moves" in (check := tirt.check(each)).what and not check
        for each in (Stripes(), Lamp((1, 2, 3), 1))
    )


def test_planted_bug_a_light_without_the_sine_in_its_pdf():
    class Dome(tirt.LightSource):
        def highest_radiance(self):
            return 1

        @ti.func
        def radiance_from(self, direction):
            return vec3(1)

        @ti.func
        def pdf_from(self, direction):
            return 1 / (4 * math.pi)

        @ti.func
        def sample(self, point, u):
            theta, phi = math.pi * u.x, math.tau * u.y
            direction = vec3(ti.sin(theta) * vec3(ti.cos(phi), ti.sin(phi), 0) + vec3(0, 0, ti.cos(theta)))
            return tirt.LightSample(direction, tirt.FAR, vec3(1), self.pdf_from(direction))

    assert "its samples follow its pdf" in (check := tirt.check(Dome())).what and not check


def test_planted_bug_weights_that_do_not_sum_to_one():
    class Lopsided(tirt.MIS):
        @ti.func
        def heuristic(self, pdf, other_pdf):
            return pdf / (pdf + 1.2 * other_pdf)

    assert "its image is unbiased" in (check := tirt.check(Lopsided())).what and not check


def test_what_is_no_kind():
    with pytest.raises(tirt.InputError, match="takes a material, texture"):
        tirt.check(tirt.Camera((0, 0, 1), (0, 0, 0), 40))
    with pytest.raises(tirt.InputError, match=r"write Metal\(\.\.\.\)"):
        tirt.check(tirt.Metal)
