"""`tirt.integrate` computes what a function does now, and compiles only when that has changed."""

import math
import types

import numpy as np
import pytest
from test_integrate import is_right, square

import tirt
from tirt.runtime.prelude import ti

POWER = 1


def test_changed_constants_and_helpers_are_seen():
    global POWER
    settings, table, offset = types.SimpleNamespace(scale=1), [1.0], ti.field(ti.f32, ())

    @ti.func
    def power(x):
        return x**POWER

    helper = power

    @ti.func
    def f(x):
        return helper(x) * settings.scale * table[0] + offset[None]

    def estimate():
        return pytest.approx(tirt.integrate(f, (0, 1), 2**14).estimate, rel=1e-4)

    assert estimate() == 1 / 2
    POWER = 3
    assert estimate() == 1 / 4
    settings.scale, offset[None] = 2, 1
    assert estimate() == 3 / 2
    table[0] = 3.0
    assert estimate() == 5 / 2
    helper = square
    assert estimate() == 3


@pytest.mark.filterwarnings("ignore::SyntaxWarning")  # Taichi's, about plain Python
def test_values_are_seen_however_a_function_comes_by_them():
    class Settings:
        __slots__ = ("slope",)
        twice = property(lambda self: 2 * self.slope)

    def helper():
        return settings.slope

    def curve(x):  # plain Python, which runs while Taichi traces
        return ti.sin(x) if settings.slope < 2 else ti.cos(x)

    @ti.func
    def f(x):
        return ti.Vector([settings.slope, settings.twice, helper(), curve(x)])

    settings = Settings()
    for settings.slope in (1.0, 3.0, 1.0 + 1e-13):
        found = tirt.integrate(f, (0, 1), 4096)
        np.testing.assert_allclose(found.estimate[:3], np.multiply(settings.slope, (1, 2, 1)), rtol=1e-15)
        assert is_right(found[3], 1 - math.cos(1) if settings.slope < 2 else math.sin(1))


def test_a_method_sees_its_objects_changes():
    @ti.data_oriented
    class Line:
        slope = 2

        @ti.func
        def height(self, x):
            return self.slope * x

    line = Line()
    for line.slope in (2, 6):
        assert is_right(tirt.integrate(line.height, (0, 1), 2**10), line.slope / 2)


def test_further_calls_compile_nothing():
    runtime = ti.lang.impl.get_runtime()
    tirt.integrate(square, (0, 1), 10)
    compiled = runtime.get_num_compiled_functions()
    tirt.integrate(square, (-3, 5), 100_000, seed=4, replicates=7)
    assert runtime.get_num_compiled_functions() == compiled
