"""Names the likely cause of a difference, by undoing common mistakes until the pictures agree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from tirt.comparison.cells import linear_pair
from tirt.comparison.pictures import UNCLIPPED, Encoding, Picture
from tirt.comparison.readings import TURNS, WORTH_A_MISTAKE, Cause, Reading, misfit, tile_means
from tirt.comparison.verdicts import Judgement, judge, thinned

if TYPE_CHECKING:
    from tirt.comparison.references import SceneReference

MOST_OF_IT = 8  # a mistake that explains only part of a difference is named if undoing it divides the misfit by this
DIRECTIONS = (("left", "right"), ("up", "down"))


@dataclass(frozen=True)
class Diagnosis:
    causes: list[Cause]
    mended: Judgement | None = None  # the judgement after undoing flips and gamma, if no difference is left
    encodings: tuple[Encoding, Encoding] | None = None  # of image and reference, if the cause shows them


def diagnose(reading: Reading, judgement: Judgement, scene: "SceneReference | None") -> Diagnosis:
    """Finds the likely causes of a difference. `judgement` is the result for `reading.pairs[0]`."""
    (image, reference), as_given = map(thinned, reading.mended), reading.pairs[0]
    if reading.mistakes and not (left := judge(image, reference)).differs:
        return Diagnosis(reading.mistakes, left)

    # A wrong gamma may fit better only because it offsets another mistake, so the right ones are tried too.
    right, turns = [each.encoding for each, _ in reading.pairs], [each for each in reading.mistakes if each in TURNS]
    guesses = [
        (picture, instead, [*mistakes, cause])
        for encoding, mistakes in (dict.fromkeys(right, turns) | {image.encoding: reading.mistakes}).items()
        for picture in [replace(image, encoding=encoding)]
        for instead, cause in _alternative_references(picture, reference, scene)
    ]
    if guesses:
        picture, instead, causes = min(guesses, key=lambda guess: misfit(*guess[:2]) * WORTH_A_MISTAKE ** len(guess[2]))
        # A fault too small to show in a subsampled picture must not be reported as a factor of 1.
        if not judge(picture, instead).differs and judge(picture, reference).differs:
            return Diagnosis(
                causes, None, (picture.encoding, reference.encoding) if picture.encoding in right else None
            )
    if reading.mistakes and misfit(image, reference) * MOST_OF_IT < misfit(*as_given):
        return Diagnosis([*reading.mistakes, *_hints(image, reference, left, scene is not None)])
    return Diagnosis(_hints(*as_given, judgement, scene is not None))


def _alternative_references(
    image: Picture, reference: Picture, scene: "SceneReference | None"
) -> Iterator[tuple[Picture, Cause]]:
    """Yields references that the image might match, each with its cause: a constant factor, or too few bounces."""
    (ours, theirs), factors = linear_pair(image, reference), [1.0]
    beside = np.maximum(np.roll(theirs, 1, axis=1), np.roll(theirs, -1, axis=1))  # choosing by its own noise would bias
    for _ in range(3):
        usable = beside * max(factors[-1], 1) < UNCLIPPED
        usable = usable if (theirs[usable] > 0).any() else np.ones_like(usable)
        factors.append(float(ours[usable].sum() / max(theirs[usable].sum(), 1e-30)))
    if factors[-1] > 0.01:
        yield replace(reference, factor=factors[-1]), Cause("factor", f"a constant factor of {factors[-1]:.3g}")
    if scene and (depth := scene.depth_for(factors[1])):
        text = f"too few bounces: it looks like a depth of {depth}, not {scene.max_depth}"
        yield thinned(scene.picture(depth)), Cause("too-few-bounces", text)


def _hints(image: Picture, reference: Picture, judgement: Judgement, has_scene: bool) -> list[Cause]:
    """Causes that the difference resembles, but that cannot be undone to make sure."""
    detail = judgement.detail
    if not has_scene and _lacks_indirect_light(image, reference):
        return [Cause("too-few-bounces", "too few bounces, perhaps: it is darker but for its brightest parts")]
    if any(detail.shift):
        sides = [names[shift > 0] for names, shift in zip(DIRECTIONS, detail.shift, strict=True) if shift]
        return [Cause("shifted", f"shifted {' and '.join(sides)}, perhaps, by a pixel or so")]
    if detail.loss and judgement.tiles.strength <= 1:
        return [Cause("detail", "its fine detail differs: another texture, focus or pixel filter")]
    return []


def _lacks_indirect_light(image: Picture, reference: Picture) -> bool:
    """Whether most tiles are darker and hardly any brighter, while the brightest, which are lit directly, match."""
    ours, theirs = (means.sum(axis=-1).ravel() for means in tile_means(image, reference))
    lit = np.argsort(theirs)[np.sum(theirs <= 0.05 * theirs.mean()) :]
    kept = ours[lit] / theirs[lit]
    return bool(len(lit) > 12 and np.median(kept) < 0.95 and np.mean(kept > 1.05) < 0.1 and kept[-3:].max() > 0.95)
