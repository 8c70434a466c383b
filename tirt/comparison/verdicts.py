"""Decides whether two pictures match, once their encodings are known."""

from dataclasses import dataclass, replace

from tirt.comparison.cells import Cells, sum_cells
from tirt.comparison.detail import Detail, fitted_detail
from tirt.comparison.pictures import Picture
from tirt.comparison.significance import Significance, tile_significance
from tirt.rendering.rare_light import RareLight

TRIAL_PIXELS = 2**19
COARSEST_MATCH = 0.15  # a match must rule out a relative difference in brightness this large


@dataclass(frozen=True)
class Judgement:
    cells: Cells
    tiles: Significance
    detail: Detail

    @property
    def differs(self) -> bool:
        return self.tiles.strength > 1 or self.detail.differs

    @property
    def verdict(self) -> str:
        return "differs" if self.differs else "match" if self.tiles.unexcluded <= COARSEST_MATCH else "inconclusive"


def judge(image: Picture, reference: Picture) -> Judgement:
    cells = sum_cells(image, reference)
    tiles = tile_significance(cells)
    return Judgement(cells, tiles, fitted_detail(image, reference, tiles.detectable))


def judge_first_that_fits(pairs: list[tuple[Picture, Picture]]) -> tuple[Picture, Picture, Judgement]:
    """Judges readings of the same two pictures. Returns the first that does not differ, or else the first of all."""
    first = judge(*pairs[0])
    for pair in pairs[1:] if first.differs else []:
        if not judge(*map(thinned, pair)).differs and not (judgement := judge(*pair)).differs:
            return *pair, judgement
    return *pairs[0], first


def unseen_light(image: Picture, reference: Picture, judgement: Judgement) -> RareLight | None:
    """The rare light that a tirt render may have missed so far, if a few samples of it would explain the difference."""
    render = max(image, reference, key=lambda picture: picture.rare_light.radiance / picture.spp)
    jump, cells = render.rare_light.radiance / render.spp, judgement.cells
    if jump > cells.jump and render.rare_light.is_glaring(render.values):
        if tile_significance(replace(cells, jump=jump)).strength <= 1:
            return render.rare_light
    return None


def thinned(picture: Picture) -> Picture:
    """The picture subsampled to about `TRIAL_PIXELS`, so that a guess is quick to test."""
    return picture.viewed(*picture.thinning(TRIAL_PIXELS))
