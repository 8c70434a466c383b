"""Notices when a scene's file, or one of its images, is saved."""

import time

from tirt.base import files
from tirt.description.scene import Scene, images_of
from tirt.formats.scene_files import SceneSource, scene_path

SETTLING_SECONDS = 0.04  # an editor may empty or move the file before it writes


class Watch:
    """Make it before reading the scene, so that no save slips in between."""

    def __init__(self, source: SceneSource) -> None:
        self._scene_file = [] if isinstance(source, Scene) else [str(scene_path(source))]
        self._read = self._seen = {path: _version(path) for path in self._scene_file}
        self._seen_at = 0.0

    def follow_images(self, scene: Scene) -> None:
        paths = {*self._scene_file, *images_of(scene)}
        self._read = self._seen = {path: self._read.get(path) or _version(path) for path in paths}

    def has_changed(self) -> bool:
        """True once for each save, when the files have been still for a moment."""
        versions, now = {path: _version(path) for path in self._read}, time.perf_counter()
        if versions != self._seen:
            self._seen, self._seen_at = versions, now
        if versions == self._read or now - self._seen_at < SETTLING_SECONDS:
            return False
        self._read = versions
        return True


def _version(path: str) -> tuple[int, ...]:
    try:
        return files.version(path)
    except OSError:
        return ()
