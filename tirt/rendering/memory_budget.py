"""Refuses a render that the memory cannot hold, and names a size that it can."""

import contextlib
import re
from collections.abc import Iterator

from tirt.base import machine, memory
from tirt.base.errors import OptionError
from tirt.images.sizes import shrunk
from tirt.rendering import film
from tirt.rendering.options import Options
from tirt.runtime import backend

# In bytes a pixel.
FILM, IMAGE, CHECKPOINT = 76, 24, 146
WORTH_A_LOOK = 2**21  # pixels
SHARE_TO_OFFER = 0.6  # of what is free, as fields are rounded up and Taichi needs some itself
OUT_OF_MEMORY = re.compile(r"out.of.(device.)?memory|memory allocation|failed to allocate|bad_alloc", re.IGNORECASE)


@contextlib.contextmanager
def room_for(options: Options, checkpoints: bool) -> Iterator[None]:
    """Looks before the block, and also explains an allocation that fails within it."""
    on_host, on_gpu = IMAGE + CHECKPOINT * checkpoints, 0
    new_film = FILM * (options.pixels > film.largest_capacity())
    if backend.name() == "cuda":
        on_gpu = (FILM + IMAGE) * bool(new_film)
    elif backend.name() == "cpu":
        on_host += new_film

    def tightest() -> tuple[float, str, int]:
        """The pixels that fit where the fewest do, that place, and its free bytes."""
        free = memory.free_on_host()
        if on_gpu and (on_device := machine.free_on_cuda()) / on_gpu < free / on_host:
            return on_device / on_gpu, "GPU memory", on_device
        return free / on_host, "memory", free

    def refusal(pixels: float, place: str, free: int) -> OptionError:
        size = shrunk(options.width, options.height, int(min(pixels, options.pixels) * SHARE_TO_OFFER))
        advice = "about {} x {} would".format(*size)
        return OptionError("width", f"{options.size} does not fit in the {free / 1e9:.2f} GB of {place} left; {advice}")

    room = tightest() if options.pixels > WORTH_A_LOOK else None
    if room and room[0] < options.pixels:
        raise refusal(*room)
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not isinstance(error, MemoryError) and not OUT_OF_MEMORY.search(str(error)):
            raise
        if isinstance(error, RuntimeError):
            backend.abandon()
        raise refusal(*room or tightest()) from error
