"""`tirt.compare`."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from tirt.base import files, interruptions
from tirt.base.errors import InputError, OptionError
from tirt.comparison.causes import Diagnosis, diagnose
from tirt.comparison.cells import sum_cells
from tirt.comparison.pictures import ImageSource, Picture, load_picture
from tirt.comparison.readings import Cause, best_reading
from tirt.comparison.regions import Region, worst_region, write_map
from tirt.comparison.verdicts import judge_first_that_fits, unseen_light
from tirt.images import sheets, writing

if TYPE_CHECKING:  # scenes need Taichi, which two pictures should not wait for
    from tirt.formats.scene_files import SceneSource

TOO_NOISY = "it is too noisy, too small or too often clipped to tell; take more samples"


@dataclass(frozen=True)
class Comparison:
    verdict: str
    """One of match, differs and inconclusive."""
    causes: list[Cause]
    region: Region | None
    note: str | None
    """Why it is inconclusive."""
    detectable: float
    """The smallest relative difference in brightness that would have shown, over the whole image."""
    detectable_locally: float
    """The same in a typical patch of about a 50th of it."""
    mse: float
    rel_mse: float
    brightness: tuple[float, ...]
    """The image's mean over the reference's, for red, green and blue."""
    encoding: str
    reference_encoding: str
    reference_spp: int | None
    """If it was rendered."""
    width: int
    height: int


@interruptions.remembered()
def compare(
    image: ImageSource,
    reference: ImageSource | None = None,
    *,
    scene: "SceneSource | None" = None,
    spp: int | None = None,
    max_depth: int | None = None,
    gamma: str | float | None = None,
    backend: str | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Comparison:
    """Says whether an image differs by more than noise from a reference, or from a render of a scene.

    Both may be paths, `Result`s or arrays. The options are those of `tirt compare`.
    """
    if (reference is None) == (scene is None):
        raise InputError("compare", "needs a reference image or a scene, and not both, as in: a.ppm --scene 10")
    for option, value in {"spp": spp, "max_depth": max_depth}.items():
        if value is not None and scene is None:
            raise OptionError(option, "is for the reference that --scene renders")
    target = None if out is None else files.checked_target(out, sheets.EXTENSIONS, _files_read(scene, image, reference))
    gamma = None if gamma is None else writing.checked_gamma(gamma)
    ours = load_picture(image, "the image")
    ours = ours if gamma is None else replace(ours, encoding=(gamma,))
    rendered = None
    if scene is not None:
        from tirt.comparison.references import SceneReference

        rendered = SceneReference(scene, ours.size, spp, max_depth, backend, progress)
    theirs = rendered.picture() if rendered else load_picture(reference, "the reference")
    if ours.size != theirs.size:
        sizes = ["{} x {}".format(*each.size) for each in (ours, theirs)]
        raise InputError(ours.name, f"is {sizes[0]}, but {theirs.name} is {sizes[1]}; --scene renders one of any size")

    reading = best_reading(ours, theirs, is_encoding_given=gamma is not None)
    ours, theirs, judgement = judge_first_that_fits(reading.pairs)
    diagnosis = diagnose(reading, judgement, rendered) if judgement.differs else Diagnosis([])
    if diagnosis.encodings and diagnosis.encodings != (ours.encoding, theirs.encoding):
        ours, theirs = replace(ours, encoding=diagnosis.encodings[0]), replace(theirs, encoding=diagnosis.encodings[1])
        judgement = replace(judgement, cells=sum_cells(ours, theirs))
    verdict, cells, tiles = judgement.verdict, judgement.cells, (diagnosis.mended or judgement).tiles
    note = TOO_NOISY if verdict == "inconclusive" else None
    if judgement.differs and rendered and rendered.unshared and not (ours.by_tirt or diagnosis.mended):
        verdict = "inconclusive"
        note = (
            f"no other program can match tirt's own {' and '.join(rendered.unshared)} in this scene, "
            "so the difference need not be a mistake; try a scene such as 1, 4, 10 or 13"
        )
    elif judgement.differs and not diagnosis.mended and (light := unseen_light(ours, theirs, judgement)):
        verdict, diagnosis = "inconclusive", Diagnosis([])
        note = f"{light}, and a few more or less would explain the difference; take more samples"
    if target:
        write_map(ours, theirs, judgement, target)
    totals = [each.sum(axis=(0, 1)) for each in (cells.image, cells.reference)]
    with np.errstate(divide="ignore", invalid="ignore"):
        brightness = np.where(totals[0] == totals[1], 1, totals[0] / totals[1])
    return Comparison(
        verdict,
        diagnosis.causes,
        worst_region(judgement, ours.size),
        note,
        tiles.detectable,
        tiles.detectable_locally,
        cells.mse,
        cells.rel_mse,
        tuple(brightness.tolist()),
        _encoding_in_words(ours),
        _encoding_in_words(theirs),
        rendered.spp if rendered else None,
        *ours.size,
    )


def _files_read(scene: "SceneSource | None", *sources: ImageSource | None) -> Iterator[files.PathName]:
    yield from (os.path.expanduser(source) for source in sources if isinstance(source, str | os.PathLike))
    if scene is not None:
        from tirt.formats.scene_files import files_of

        yield from files_of(scene)


def _encoding_in_words(picture: Picture) -> str:
    gamma = picture.encoding[0] if picture.encoding else 1
    return "sRGB" if gamma == "srgb" else "linear" if gamma == 1 else f"gamma {gamma:g}"
