"""Opens an image file of any format."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from tirt.base import files, limits
from tirt.base.errors import InputError
from tirt.images.exr_colours import open_exr
from tirt.images.npy import open_npy
from tirt.images.pillow_formats import open_with_pillow
from tirt.images.pixels import Opened
from tirt.images.ppm import open_ppm

# As in image viewers, a file's first bytes decide its format; the extension is only a fallback.
BY_START = {b"v/": open_exr, b"\x93N": open_npy, b"P3": open_ppm, b"P6": open_ppm}
BY_START |= dict.fromkeys((b"\x89P", b"\xff\xd8", b"P1", b"P2", b"P4", b"P5"), open_with_pillow)
BY_EXTENSION = {".exr": open_exr, ".npy": open_npy, ".ppm": open_ppm}


@contextlib.contextmanager
def opened(path: Path) -> Iterator[Opened]:
    with files.reading(path) as file:
        if not (start := file.peek(2)[:2]):
            raise InputError(path, "the file is empty")
        reader = BY_START.get(start) or BY_EXTENSION.get(path.suffix.lower(), open_with_pillow)
        if reader is not open_exr and os.fstat(file.fileno()).st_size > limits.MAX_IMAGE_FILE_BYTES:
            raise InputError(path, f"the file is past the limit of {limits.MAX_IMAGE_FILE_BYTES // 2**30} GiB")
        try:
            yield reader(file, str(path))
        except MemoryError:  # as when a PNG's chunk claims to be gigabytes long
            raise InputError(path, "is damaged, or too large for the memory that is left") from None
