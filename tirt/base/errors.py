"""Bad input and warnings, and the words that describe them."""

import difflib
import itertools
import reprlib
import unicodedata
from collections.abc import Iterable

LONGEST_QUOTE = 120
MOST_NAMES_LISTED = 12
MOST_NAMES_COMPARED = 10_000
# What the books and other programs call things. By spelling alone, `gpu` would be taken for `cpu`.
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
    """The work went ahead, with something that the user should know."""


class OptionError(InputError):
    """Bad input whose place is a keyword argument, which the command line shows as a flag."""


def printable(text: object) -> str:
    """Escapes control characters, so that a name cannot steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def quoted(value: object) -> str:
    """Short, whatever it holds."""
    text = _short.repr(value)
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}..."


def folded(name: object) -> str:
    """The same for names that differ only in letter case, or in how their accents are encoded."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def did_you_mean(name: object, valid: Iterable[str]) -> str:
    """A clause that offers the nearest valid name, or nothing if none is near."""
    typed, names = _bare(name)[:100], {_bare(each): each for each in itertools.islice(valid, MOST_NAMES_COMPARED)}
    nearest = [ours for ours, others in OTHER_NAMES.items() if ours in names and typed in others]
    nearest += difflib.get_close_matches(typed, names, n=1, cutoff=0.6)
    return f"; did you mean {quoted(names[nearest[0]])}?" if nearest else ""


def _bare(name: object) -> str:
    """Without a flag's dashes, which would make all flags look alike."""
    return str(name).lower().lstrip("-").replace("-", "_")


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    names = list(valid)
    listed = ", ".join(names[:MOST_NAMES_LISTED]) + (", ..." if len(names) > MOST_NAMES_LISTED else "")
    advice = did_you_mean(name, names) or (f"; choose from {listed}" if names else "; there are none")
    return f"unknown {kind} {quoted(name)}{advice}"
