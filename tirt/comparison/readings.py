"""Finds the "reading" of an image, meaning its gamma and any flips, that best matches the reference."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from tirt.base.arrays import Array
from tirt.comparison.pictures import Encoding, Picture

TILES_ACROSS, MOST_TILE_SIDE = 12, 16
WORTH_A_MISTAKE = 2.5  # each further mistake must shrink the misfit by this factor
WORTH_A_FACTOR, WORTH_THE_OTHER_ENCODING = 1.3, 1.1
RIGHT_ENCODINGS: list[Encoding] = [("srgb",), (2.0,)]


@dataclass(frozen=True)
class Cause:
    name: str
    text: str


TURNS = (  # the mistake of reversing each axis: rows, columns, channels
    Cause("flipped", "flipped upside down; row 0 is the top"),
    Cause("mirrored", "mirrored left to right"),
    Cause("channels-swapped", "red and blue are swapped"),
)
GAMMA_DOUBLED = Cause("gamma-doubled", "gamma is doubled: it was applied twice")
WRONG_FOR_LEVELS: dict[Encoding, Cause] = {
    (): Cause("gamma-missing", "gamma is missing; take the square root before you write"),
    (2.2,): Cause("gamma-other", "gamma is 2.2, neither 2 nor sRGB; if you mean that, pass --gamma 2.2"),
    **{first + second: GAMMA_DOUBLED for first in RIGHT_ENCODINGS for second in RIGHT_ENCODINGS},
}
WRONG_FOR_FLOATS = dict.fromkeys(
    RIGHT_ENCODINGS, Cause("gamma-doubled", "gamma was applied, and is doubled on screen: floats should be linear")
)


@dataclass(frozen=True)
class Reading:
    pairs: list[tuple[Picture, Picture]]  # image and reference in each pair of valid encodings, likeliest first
    mended: tuple[Picture, Picture]  # with the mistakes undone
    mistakes: list[Cause]


def best_reading(image: Picture, reference: Picture, is_encoding_given: bool) -> Reading:
    right = RIGHT_ENCODINGS if image.maxval and not is_encoding_given else [image.encoding]
    mistaken = WRONG_FOR_LEVELS if image.maxval else WRONG_FOR_FLOATS
    wrong = {encoding: cause for encoding, cause in mistaken.items() if encoding not in right}
    ceiling = _ceiling(image, reference)
    ours = {each: _means(_tiles(replace(image, encoding=each)), ceiling) for each in [*right, *wrong]}
    theirs = {
        each: _tiles(replace(reference, encoding=each)) for each in (RIGHT_ENCODINGS if reference.maxval else [()])
    }
    their_means = {each: _means(tiles, ceiling) for each, tiles in theirs.items()}

    def score(turns: tuple[bool, ...], our: Encoding, their: Encoding, *, factor_too: bool) -> float:
        means = ours[our][_flips(turns)]
        fit = _misfit(means, their_means[their])
        if factor_too:
            scaled = _means(theirs[their], ceiling, _median_ratio(means, their_means[their]))
            fit = min(fit, WORTH_A_FACTOR * _misfit(means, scaled))
        unusual = (our != image.encoding) + (their != reference.encoding)
        return fit * WORTH_A_MISTAKE ** (sum(turns) + (our in wrong)) * WORTH_THE_OTHER_ENCODING**unusual

    guesses = itertools.product(itertools.product((False, True), repeat=3), ours, theirs)
    turns, our, their = min(guesses, key=lambda guess: score(guess[0], guess[1], guess[2], factor_too=True))
    ranked = [(image.encoding, their)] if our in wrong else []
    ranked += sorted(
        itertools.product(right, theirs), key=lambda pair: score(turns, pair[0], pair[1], factor_too=False)
    )
    return Reading(
        [(replace(image, encoding=a), replace(reference, encoding=b)) for a, b in dict.fromkeys(ranked)],
        (replace(image.viewed(*_flips(turns)), encoding=our), replace(reference, encoding=their)),
        [*itertools.compress(TURNS, turns), *([wrong[our]] if our in wrong else [])],
    )


def tile_means(image: Picture, reference: Picture) -> tuple[Array, Array]:
    ceiling = _ceiling(image, reference)
    return _means(_tiles(image), ceiling), _means(_tiles(reference), ceiling)


def misfit(image: Picture, reference: Picture) -> float:
    return _misfit(*tile_means(image, reference))


def _flips(turns: tuple[bool, ...]) -> tuple[slice, ...]:
    return tuple(slice(None, None, -1 if turn else 1) for turn in turns)


def _ceiling(image: Picture, reference: Picture) -> float:
    return 1 if image.maxval or reference.maxval else math.inf


def _tiles(picture: Picture) -> Array:
    """Evenly spaced pixels grouped in tiles, as (rows, columns, 3, pixels). A flipped picture gives the same ones."""
    picks, shape = [], []
    for length in picture.values.shape[:2]:
        tiles = min(TILES_ACROSS, math.ceil(length / 4))
        side = min(MOST_TILE_SIDE, length // tiles)
        picks.append(np.linspace(0, length - 1, tiles * side).round().astype(int))
        shape += [tiles, side]
    linear = replace(picture, values=picture.values[np.ix_(*picks)]).linear().clip(0)
    return linear.reshape(*shape, 3).transpose(0, 2, 4, 1, 3).reshape(shape[0], shape[2], 3, -1)


def _means(tiles: Array, ceiling: float, factor: float = 1) -> Array:
    return np.asarray(np.minimum(factor * tiles, ceiling).mean(axis=-1))


def _median_ratio(ours: Array, theirs: Array) -> float:
    usable = (theirs > 1e-3 * theirs.mean()) & (ours < 0.9)
    return float(np.median(ours[usable] / theirs[usable])) if usable.any() else 1


def _misfit(ours: Array, theirs: Array) -> float:
    """A rough distance between tile means, only for ranking readings. A few very wrong tiles do not dominate it."""
    return float(np.mean(np.abs(ours - theirs) / np.sqrt((ours + theirs + 1e-3) * np.maximum(theirs, 1))) ** 2) + 1e-8
