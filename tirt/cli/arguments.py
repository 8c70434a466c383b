"""Turns a command's words into a call, with fire.

Left alone, fire runs a command first and reports a misspelt flag afterwards, lets a switch swallow the next word,
and guesses types. So the flags are checked here first, and fire only records the call.
"""

import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, get_args

from tirt.base.errors import InputError, quoted, unknown

SWITCH_VALUES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def flag(parameter: str) -> str:
    return "--" + parameter.replace("_", "-")


def parse(command: Callable[..., int | None], words: list[str]) -> Callable[[], int | None]:
    """The call that the words stand for. Any plugins have been run."""
    import fire

    parameters = inspect.signature(command).parameters
    flags, further, plugins = _spelt_out(command.__name__, parameters, words)
    calls = []

    @fire.decorators.SetParseFns(**{name: _parser(parameter) for name, parameter in parameters.items()})
    @functools.wraps(command)
    def record(*args: Any, **kwargs: Any) -> None:
        calls.append(functools.partial(command, *args, *further, **kwargs))

    fire.Fire(record, command=flags)
    for path in plugins:
        from tirt.kinds.plugins import run_plugin

        run_plugin(path)
    return calls[0]


def _spelt_out(
    command: str, parameters: Mapping[str, inspect.Parameter], words: list[str]
) -> tuple[list[str], list[str], list[str]]:
    """Every argument as `--name=value`, the one form that fire cannot misread; a `*parameter`'s words; the plugins."""
    named = [name for name, parameter in parameters.items() if parameter.kind is not parameter.VAR_POSITIONAL]
    takes_further, further, plugins = len(named) < len(parameters), [], []
    named += ["plugin"] * ("scene" in parameters)
    values: dict[str, str] = {}
    positional = [name for name, parameter in parameters.items() if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]
    words = list(words)
    while words:
        word = words.pop(0)
        if _is_flag(word):
            written, has_value, value = word.partition("=")
            name = written.lstrip("-").replace("-", "_").lower()
            if name not in named:
                raise InputError(command, unknown("option", written, map(flag, named)))
            if not has_value and name != "plugin" and parameters[name].annotation is bool:
                value = words.pop(0) if words and words[0].lower() in ("true", "false") else "true"
            elif not has_value and words and not _is_flag(words[0]):
                value = words.pop(0)
        elif positional:
            name, value = positional.pop(0), word
        elif takes_further:
            further.append(word)
            continue
        else:
            raise InputError(command, f"unexpected {quoted(word)}; an option goes by its name, as in --name VALUE")
        if not value:
            raise InputError(flag(name), "needs a value")
        if name == "plugin":
            plugins.append(value)
        elif values.setdefault(name, value) != value:
            raise InputError(flag(name), f"is given twice: {quoted(values[name])} and {quoted(value)}")
    return [f"--{name}={value}" for name, value in values.items()], further, plugins


def _is_flag(word: str) -> bool:
    return bool(re.match(r"--|-[a-zA-Z]", word))


def _parser(parameter: inspect.Parameter) -> Callable[[str], object]:
    if parameter.annotation is bool:
        return functools.partial(_switch, parameter.name)
    return _number if {int, float} & {parameter.annotation, *get_args(parameter.annotation)} else str


def _switch(name: str, text: str) -> bool:
    if text.lower() not in SWITCH_VALUES:
        raise InputError(flag(name), f"must be true or false, not {quoted(text)}")
    return SWITCH_VALUES[text.lower()]


def _number(text: str) -> object:
    """Other text goes through, for the option's own check to refuse with its range."""
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return text
