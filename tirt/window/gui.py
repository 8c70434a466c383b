"""Wraps Taichi's window as a picture above lines of text. Pixels are 0xRRGGBB, with the origin at the top left."""

import functools
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tirt.base.arrays import Array
from tirt.base.errors import printable
from tirt.runtime.internals import update_window
from tirt.runtime.prelude import ti

BACKGROUND, BRIGHT, DIM, ALARM, MARK = 0x1B1D21, 0xEEEEEE, 0x9AA0A8, 0xFF8070, 0xFFE040
FONT_SIZE, LINE_HEIGHT, MARGIN = 13, 18, 8
IDLE_SECONDS = 0.025
# What Taichi calls + and -, on the main keys and on the number pad.
KEY_NAMES = {
    "linux": {"=": "+", "KP_Add": "+", "KP_Subtract": "-"},
    "win32": {"Vk187": "+", "Vk189": "-", "k": "+", "m": "-"},
    "darwin": {"=": "+", "Vk24": "+", "Vk27": "-", "Vk69": "+", "Vk78": "-"},
}


class Event(NamedTuple):
    kind: str  # press, release, move or wheel
    key: str  # as "a", "Left" or "LMB"; for the wheel, "Up" or "Down"
    x: int
    y: int
    shift: bool


class Line(NamedTuple):
    text: str = ""  # text after a tab starts at the middle of the window
    colour: int = BRIGHT


class Window:
    def __init__(self, title: str, width: int, height: int, lines: int) -> None:
        """`width` and `height` are the picture's; the window is taller by `lines` lines of text."""
        size = width, height + lines * LINE_HEIGHT + MARGIN
        self._gui = ti.GUI(title.encode("ascii", "replace").decode(), size, fast_gui=True)
        self._gui.fps_limit = None
        self._pixels = self._gui.img.reshape(size[::-1])
        self._pixels[:] = BACKGROUND
        self.picture = self._pixels[:height]

    @property
    def is_open(self) -> bool:
        return bool(self._gui.core and self._gui.running)

    def close(self) -> None:
        self._gui.close()

    def write(self, lines: Sequence[Line]) -> None:
        height, width = self.picture.shape
        for number, line in enumerate(lines):
            top = height + MARGIN // 2 + number * LINE_HEIGHT
            self._pixels[top : top + LINE_HEIGHT] = drawn(line, width)

    def show(self, idle: bool = False) -> None:
        """Puts the pixels on the screen and polls for input. With `idle`, it sleeps briefly first."""
        time.sleep(IDLE_SECONDS if idle else 0)
        if sys.platform == "darwin":  # the macOS window expects 0xAABBGGRR
            plain = self._pixels.copy()
            self._pixels[:] = plain.byteswap() >> 8 | 0xFF << 24
            update_window(self._gui)
            self._pixels[:] = plain
        else:
            update_window(self._gui)

    def events(self) -> list[Event]:
        (height, width), events = self._pixels.shape, []
        for event in self._gui.get_events():
            kind, key = {ti.GUI.PRESS: "press", ti.GUI.RELEASE: "release"}.get(event.type, "move"), event.key
            key = KEY_NAMES.get(sys.platform, {}).get(key, key)
            if key == ti.GUI.WHEEL:
                if not event.delta[1]:  # sideways
                    continue
                kind, key = "wheel", "Up" if event.delta[1] > 0 else "Down"
            x, y = round(event.pos[0] * width), height - 1 - round(event.pos[1] * height)
            events.append(Event(kind, key, x, y, ti.GUI.SHIFT in event.modifier))
        return events


def to_words(rgb: Array) -> Array:
    red, green, blue = np.moveaxis(rgb.astype(np.uint32), -1, 0)
    return np.asarray(red << 16 | green << 8 | blue)


def to_rgb(words: Array) -> Array:
    return np.stack([words >> 16, words >> 8, words], axis=-1).astype(np.uint8)


@functools.cache
def font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(ti.__file__).with_name("assets") / "Go-Regular.ttf", FONT_SIZE)


@functools.lru_cache(32)
def drawn(line: Line, width: int) -> Array:
    background, colour = (tuple(word.to_bytes(3)) for word in (BACKGROUND, line.colour))
    image = Image.new("RGB", (width, LINE_HEIGHT), background)
    for half, text in enumerate(line.text.split("\t")):
        ImageDraw.Draw(image).text((MARGIN + half * width // 2, 1), printable(text), colour, font())
    return to_words(np.asarray(image))
