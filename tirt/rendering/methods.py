"""Samplers and integrators as options: from a name or an object, to the text that a render stores, to the device.

That text is the kind's name and any keys that differ from their defaults, as in "ambient-occlusion:distance=50.0".
"""

import contextlib
import json
from collections.abc import Hashable, Sequence
from typing import Any

import msgspec

import tirt.integrators
import tirt.sampling  # noqa: F401 (these make their kinds known by name)
from tirt.base.errors import InputError, OptionError
from tirt.description.conversion import typed, unknown_kind
from tirt.integrators.integrator import Integrator
from tirt.kinds.fingerprint import fingerprint
from tirt.kinds.keys import keys_of
from tirt.kinds.kind import Kind, kinds_of
from tirt.kinds.views import View
from tirt.rendering.options import Options
from tirt.runtime import backend
from tirt.runtime.prelude import ti
from tirt.sampling.sampler import Sampler

FAMILIES: dict[str, Any] = {"sampler": Sampler, "integrator": Integrator}

_known: dict[tuple[str, str, str], Any] = {}  # by option, text and code, so that `Options` can stay plain data


def checked_method(option: str, given: Any) -> Any:
    """The sampler or integrator that an option's value stands for. That is text or an object."""
    family = FAMILIES[option]
    if isinstance(given, str) and (option, given, "") in _known:  # one of tirt's own
        return _known[option, given, ""]
    if not isinstance(given, Kind | type):
        name, *pairs = str(given).split(":")
        if (bare := name.lower().replace("_", "-")) not in kinds_of(family):
            raise OptionError(option, unknown_kind(option, name, kinds_of(family)))
        given = {key: _number(value) for key, _, value in (pair.partition("=") for pair in pairs)} | {"type": bare}
    try:
        return typed(given, family, "")
    except InputError as error:
        if type(error) is not InputError:
            raise
        raise OptionError(option, error.cause if error.place in ("", "top level") else str(error)) from None


def _number(text: str) -> object:
    with contextlib.suppress(ValueError):
        return json.loads(text.lower())
    with contextlib.suppress(ValueError):
        return float(text)
    return text


def several(option: str, given: Any) -> list[Any]:
    """From a list, from words between commas, or "all"."""
    if isinstance(given, str):
        given = list(kinds_of(FAMILIES[option])) if given == "all" else [word.strip() for word in given.split(",")]
    found = [checked_method(option, each) for each in (given or [""] if isinstance(given, Sequence) else [given])]
    return [each for place, each in enumerate(found) if each not in found[:place]]


def text_of(method: Kind) -> str:
    values = ((key, getattr(method, key.name)) for key in keys_of(type(method)))
    return ":".join([method.kind_name, *(f"{key.name}={json.dumps(v)}" for key, v in values if v != key.default)])


def named(option: str, given: Any) -> dict[str, str]:
    """The members of `Options` that stand for it."""
    method = checked_method(option, given)
    text, code = text_of(method), fingerprint([type(method)]).digest
    _known[option, text, code] = method
    return {option: text, f"{option}_code": code}


def sampler_of(options: Options) -> Any:
    return _known.get(("sampler", options.sampler, options.sampler_code)) or checked_method("sampler", options.sampler)


def integrator_of(options: Options) -> Any:
    known = _known.get(("integrator", options.integrator, options.integrator_code))
    return known or checked_method("integrator", options.integrator)


def on_device(method: Kind) -> Any:
    """What a kernel takes. It is the same object, and so the same kernel, until the keys or the code change."""
    return _view(type(method), fingerprint([type(method)]), **msgspec.structs.asdict(method))


@backend.once_per_runtime
def _view(kind: type[Kind], code: Hashable, /, **keys: Any) -> View:
    fields = {}
    for name, array in View(kind, **keys).tables().items():
        array = array.astype({"float64": "f4", "int64": "i4", "bool": "i4"}.get(array.dtype.name, array.dtype))
        fields[name] = ti.field(getattr(ti, f"{array.dtype.kind}{8 * array.itemsize}"), array.shape)
        fields[name].from_numpy(array)
    return View(kind, **keys, **fields)
