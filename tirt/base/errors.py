"""Exceptions for bad input, warnings, and helpers that word their messages."""

import difflib
import itertools
import reprlib
import unicodedata
from collections.abc import Iterable

LONGEST_QUOTE = 120
MOST_NAMES_LISTED = 12
MOST_NAMES_COMPARED = 10_000
# Synonyms from the books and other programs, for suggestions. By spelling alone, `gpu` would suggest `cpu`.
OTHER_NAMES = {
    "spp": ("samples", "samples_per_pixel"),
    "samples": ("spp", "n"),
    "width": ("image_width", "size", "resolution"),
    "height": ("aspect_ratio",),
    "max_depth": ("bounces",),
    "out": ("o", "output"),
    "auto": ("gpu",),
    "corner": ("q",),
    "albedo": ("color", "colour"),
    "emit": ("color", "colour"),
    "ior": ("refraction_index",),
    "dielectric": ("glass",),
    "lambertian": ("diffuse", "matte"),
    "light": ("diffuse_light",),
    "medium": ("constant_medium", "isotropic"),
}
BACKSLASH_HINT = "in double quotes a backslash starts an escape, so write a path with / or in single quotes"

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80


class InputError(ValueError):
    """Something the user gave cannot be used. Reads as `place: cause`."""

    def __init__(self, place: object, cause: str) -> None:
        super().__init__(str(place), cause)
        self.place, self.cause = str(place), cause

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.cause}")


class RenderWarning(UserWarning):
    """A problem that did not stop the work, but that the user should know about."""


class OptionError(InputError):
    """A bad keyword argument. `place` is its name, which the command line shows as a flag."""


def printable(text: object) -> str:
    """Escapes control characters, so that a name cannot steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def quoted(value: object) -> str:
    """The `repr` of any value, cut short enough for an error message."""
    text = _short.repr(value)
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}..."


def folded(name: object) -> str:
    """A key for comparing names that ignores letter case and how accents are encoded."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def did_you_mean(name: object, valid: Iterable[str]) -> str:
    """A "; did you mean ...?" clause with the nearest valid name, or "" if none is near."""
    typed, names = _bare(name)[:100], {_bare(each): each for each in itertools.islice(valid, MOST_NAMES_COMPARED)}
    nearest = [ours for ours, others in OTHER_NAMES.items() if ours in names and typed in others]
    nearest += difflib.get_close_matches(typed, names, n=1, cutoff=0.6)
    return f"; did you mean {quoted(names[nearest[0]])}?" if nearest else ""


def _bare(name: object) -> str:
    """A name in lower case and without leading dashes, which would make all flags look alike."""
    return str(name).lower().lstrip("-").replace("-", "_")


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    names = list(valid)
    listed = ", ".join(names[:MOST_NAMES_LISTED]) + (", ..." if len(names) > MOST_NAMES_LISTED else "")
    advice = did_you_mean(name, names) or (f"; choose from {listed}" if names else "; there are none")
    return f"unknown {kind} {quoted(name)}{advice}"
