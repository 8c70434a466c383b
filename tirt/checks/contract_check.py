"""`tirt.check`."""

from collections.abc import Callable, Iterable
from typing import Any

from tirt.base import interruptions
from tirt.base.errors import InputError, quoted
from tirt.checks.directions import Check
from tirt.checks.material_checks import material_checks, texture_checks
from tirt.checks.method_checks import check_sampler, integrator_checks
from tirt.checks.shape_checks import light_checks, shape_checks
from tirt.description.conversion import typed
from tirt.integrators.integrator import Integrator
from tirt.kinds.kind import Kind
from tirt.lights.light_source import LightSource
from tirt.materials.material import Material
from tirt.runtime import backend
from tirt.sampling.sampler import Sampler
from tirt.shapes.shape import Shape
from tirt.textures.texture import Texture

CHECKS: dict[type[Kind], Callable[[Any], Iterable[Check]]] = {
    Material: material_checks,
    Texture: texture_checks,
    Shape: shape_checks,
    LightSource: light_checks,
    Sampler: lambda sampler: [check_sampler(sampler)],
    Integrator: integrator_checks,
}


@interruptions.remembered()
@backend.running()
def check(kind: Kind) -> Check:
    """Tests a material, medium, texture, shape, light, sampler or integrator against its contract.

    Returns the first claim that fails, or else one for them all. A class that cannot run raises `InputError`.
    """
    family = next((each for each in CHECKS if isinstance(kind, each) or each in getattr(kind, "__mro__", ())), None)
    if family is None:
        raise InputError("check", f"takes a material, texture, shape, light, sampler or integrator, not {quoted(kind)}")
    name, passed = getattr(kind, "__name__", type(kind).__name__), []
    for each in CHECKS[family](typed(kind, family, name)):
        if not each:
            return Check(f"for {name}, {each.what}", each.p_value, each.detail)
        passed.append(each)
    claims = "; ".join(
        dict.fromkeys(each.what.partition(" at ")[0] if "°" in each.what else each.what for each in passed)
    )
    return Check(f"{name} keeps its contract", min((each.p_value for each in passed), default=1), claims)
