"""Checks of an option's value. Each returns it in its plain form, or raises an `OptionError`."""

import numbers
import operator
from collections.abc import Sequence
from typing import Any

from tirt.base.errors import OptionError, quoted, unknown


def checked_switch(option: str, value: object) -> bool:
    if value not in (True, False):
        raise OptionError(option, f"must be true or false, not {quoted(value)}")
    return bool(value)


def whole_number(option: str, value: Any, lowest: int, highest: int) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__") or not lowest <= value <= highest:
        raise OptionError(option, f"must be a whole number from {lowest} to {highest:,}, not {quoted(value)}")
    return operator.index(value)


def number_between(option: str, value: Any, lowest: float, highest: float) -> float:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or not lowest <= value <= highest:
        raise OptionError(option, f"must be a number from {lowest:g} to {highest:g}, not {quoted(value)}")
    return float(value)


def choice(option: str, value: object, names: Sequence[str]) -> str:
    name = str(value).lower().replace("_", "-")
    if name not in names:
        raise OptionError(option, unknown(option, value, names))
    return name
