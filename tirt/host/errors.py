"""Bad input, and the words that describe it."""

import difflib
import reprlib
from collections.abc import Iterable

MOST_NAMES_LISTED = 12

_short = reprlib.Repr()
_short.maxstring = 80


class InputError(ValueError):
    """Something the user gave cannot be used. Reads as `place: cause`."""

    def __init__(self, place: object, cause: str) -> None:
        super().__init__(str(place), cause)
        self.place, self.cause = str(place), cause

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.cause}")


class OptionError(InputError):
    """Bad input whose place is a keyword argument, which the command line shows as a flag."""


def printable(text: object) -> str:
    """Escapes control characters, so that a name cannot steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def quoted(value: object) -> str:
    return _short.repr(value)


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """Says that `name` is not among `valid`, and which one is nearest."""
    names = list(valid)
    message = f"unknown {kind} {quoted(name)}"
    if not names:
        return f"{message}; there are none"
    nearest = difflib.get_close_matches(str(name).lower()[:100], names, n=1, cutoff=0.5)
    if nearest:
        return f"{message}; did you mean {quoted(nearest[0])}?"
    more = ", ..." if len(names) > MOST_NAMES_LISTED else ""
    return f"{message}; choose from {', '.join(names[:MOST_NAMES_LISTED])}{more}"
