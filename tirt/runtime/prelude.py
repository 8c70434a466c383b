"""Taichi, imported quietly, and the types that kernels are written in. Import `ti` from here."""

import os
from typing import TYPE_CHECKING, Any, TypeAlias

from tirt.base import interruptions
from tirt.base.machine import environment

os.environ["TI_SKIP_VERSION_CHECK"] = "ON"  # or `ti.init` posts to a server
with (
    interruptions.held(),  # or Taichi would swallow Ctrl-C, or report it as a broken installation
    environment(ENABLE_TAICHI_HEADER_PRINT="0", TI_LOG_LEVEL="error"),
):
    import taichi as ti

__all__ = ["Array", "Record", "Several", "Template", "ti", "uvec2", "vec2", "vec3"]

# Spelt out, because `ti.math.vec3` and `float` follow the default precision of a caller's runtime.
vec2: TypeAlias = ti.types.vector(2, ti.f32)  # type: ignore[valid-type]
vec3: TypeAlias = ti.types.vector(3, ti.f32)  # type: ignore[valid-type]
uvec2: TypeAlias = ti.types.vector(2, ti.u32)  # type: ignore[valid-type]

# A template argument is known at compile time, or passed by reference.
Template: TypeAlias = ti.template()  # type: ignore[valid-type]
Array: TypeAlias = ti.types.ndarray()  # type: ignore[valid-type]
Several: TypeAlias = Any  # a returned tuple; Taichi fails on `tuple[...]` that holds a scalar type


class Record:
    """The base of a `@ti.dataclass`, which tells mypy what the decorator adds. Members left out start at zero."""

    if TYPE_CHECKING:
        field: Any

        def __init__(self, *members: Any, **named: Any) -> None: ...
