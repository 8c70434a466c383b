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

__all__ = [
    "DeviceArray",
    "DeviceFunction",
    "Field",
    "Numeric",
    "OnDevice",
    "Record",
    "Ref",
    "Several",
    "Template",
    "ti",
    "uvec2",
    "vec2",
    "vec3",
]

# Spelt out, because `ti.math.vec3` and `float` follow the default precision of a caller's runtime.
vec2: TypeAlias = ti.types.vector(2, ti.f32)  # type: ignore[valid-type]
vec3: TypeAlias = ti.types.vector(3, ti.f32)  # type: ignore[valid-type]
uvec2: TypeAlias = ti.types.vector(2, ti.u32)  # type: ignore[valid-type]
DeviceArray: TypeAlias = ti.types.ndarray()  # type: ignore[valid-type]
Several: TypeAlias = Any  # a returned tuple; Taichi fails on `tuple[...]` that holds a scalar type

# A template argument is not copied: it is a reference, or a Python object that is known while the kernel compiles.
Template: TypeAlias = ti.template()  # type: ignore[valid-type]
Numeric: TypeAlias = Template  # a number or a vector, of any type
Field: TypeAlias = Template
DeviceFunction: TypeAlias = Template
OnDevice: TypeAlias = Template  # `self` in the device code of a kind

if TYPE_CHECKING:
    type Ref[T] = Any
else:

    class Ref:
        """`Ref[Ray]` is a template argument that says what it refers to."""

        def __class_getitem__(cls, _: object) -> Any:
            return Template


class Record:
    """The base of a struct on the device, which tells mypy what its decorator adds. Members left out are zero."""

    if TYPE_CHECKING:
        field: Any

        def __init__(self, *members: Any, **named: Any) -> None: ...
