"""Renders the reference for an image, from a scene."""

import itertools
from collections.abc import Callable
from pathlib import Path

from tirt import scenes
from tirt.api import render
from tirt.comparison.pictures import UNCLIPPED, Picture, load_picture
from tirt.description.scene import Scene, images_of, kinds_in
from tirt.formats.scene_files import SceneSource, is_built_in_python, load_scene, scene_path
from tirt.images.sizes import shrunk
from tirt.rendering.resolving import resolve_options
from tirt.rendering.result import Result
from tirt.runtime import backend as device
from tirt.runtime.devices import checked_backend, is_gpu, render_needs
from tirt.textures import Noise

SEED = 2**32 - 2  # one that the image is unlikely to have
CPU_SAMPLES, GPU_SAMPLES = 2**23, 2**30  # a few seconds, and on a large GPU a fraction of one
FEWEST_SPP, MOST_SPP = 8, 2**12
DEPTHS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20)
SKETCH_PIXELS, SKETCH_SPP = 2**12, 16


class SceneReference:
    def __init__(
        self,
        source: SceneSource,
        size: tuple[int, int],
        spp: int | None,
        max_depth: int | None,
        backend: str | None,
        progress: Callable[[float], object] | None,
    ) -> None:
        self.scene, self.size, self.progress = load_scene(source), size, progress
        self._renders: dict[object, Result] = {}
        self.unshared = _unshared(source, self.scene)
        options = resolve_options(self.scene.render, spp=spp, max_depth=max_depth)
        self.max_depth, self.backend = options.max_depth, checked_backend(backend)
        self.spp = self._affordable_spp() if spp is None else options.spp

    def _affordable_spp(self) -> int:
        pixels = self.size[0] * self.size[1]
        with device.running(self.backend, beyond_shaders=render_needs(pixels, debug=False)):
            spp = (GPU_SAMPLES if is_gpu(str(device.name())) else CPU_SAMPLES) // pixels
        return 1 << min(max(spp, FEWEST_SPP), MOST_SPP).bit_length() - 1

    def picture(self, depth: int | None = None) -> Picture:
        return load_picture(self._render(self.size, self.spp, depth or self.max_depth), "the reference")

    def depth_for(self, brightness: float) -> int | None:
        """The smaller depth that leaves the image nearest to this share of its brightness, if there is one."""
        if brightness >= 1:
            return None
        size = shrunk(*self.size, SKETCH_PIXELS)
        full = self._render(size, SKETCH_SPP, self.max_depth).mean
        gaps, usable = {self.max_depth: 1 - brightness}, full < UNCLIPPED
        for depth in itertools.takewhile(lambda depth: depth < self.max_depth, DEPTHS):
            # With the same seed, the paths are the same but for their ends.
            share = self._render(size, SKETCH_SPP, depth).mean[usable].sum() / max(full[usable].sum(), 1e-30)
            gaps[depth] = abs(share - brightness)
            if share > brightness:
                break
        nearest = min(gaps, key=gaps.__getitem__)
        return nearest if nearest < self.max_depth else None

    def _render(self, size: tuple[int, int], spp: int, depth: int) -> Result:
        if (key := (size, spp, depth)) not in self._renders:
            self._renders[key] = render(
                self.scene,
                width=size[0],
                height=size[1],
                spp=spp,
                max_depth=depth,
                seed=SEED,
                backend=self.backend,
                progress=self.progress,
            )
        return self._renders[key]


def _unshared(source: SceneSource, scene: Scene) -> list[str]:
    """What is of tirt's own making in a scene, and so differs in any other program."""
    found = {
        "random layout": not isinstance(source, Scene) and is_built_in_python(scene_path(source)),
        "noise": Noise in kinds_in(scene),
        "planet texture": any(Path(image).parent == scenes.FOLDER.resolve() for image in images_of(scene)),
    }
    return [name for name, is_there in found.items() if is_there]
