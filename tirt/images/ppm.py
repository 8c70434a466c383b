"""Reads PPM files. Pillow can, but is slow on a large P3 and does not say which pixel is wrong."""

import codecs
import io
import re

import numpy as np

from tirt.base import limits
from tirt.base.arrays import Array
from tirt.base.errors import InputError, quoted
from tirt.images.pixels import Opened, Pixels, at_pixel

_GAP = rb"(?:\s|#[^\r\n]*+)"
HEADER = re.compile(rb"%b*+(P[36])" % _GAP + (rb"%b++(\d{1,9})" % _GAP) * 3 + rb"(?:#[^\r\n]*+)?(?:\s|\Z)")
DIGITS_AND_SPACE = b"0123456789 \t\r\n\v\f"
CAST_NAN = (b"-2147483648", b"2147483647", b"-9223372036854775808")


def open_ppm(file: io.BufferedReader, name: str) -> Opened:
    content = file.read(limits.MAX_IMAGE_FILE_BYTES)
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # from PowerShell's >
    content = content.decode("utf-16", "replace").encode() if is_utf16 else content.removeprefix(codecs.BOM_UTF8)
    if not (header := HEADER.match(content)):
        start = quoted(content[:40].decode(errors="replace"))
        raise InputError(name, f"a PPM file starts with P3 or P6, width, height and maxval; this one with {start}")
    width, height, maxval = map(int, header.groups()[1:])
    if not (width and height and 0 < maxval < 2**16):
        raise InputError(name, f"{width} x {height} with maxval {maxval} is no image; maxval is 1 to 65,535")
    return Opened(width, height, lambda: _loaded(header, is_utf16, name))


def _loaded(header: re.Match[bytes], is_utf16: bool, name: str) -> Pixels:
    width, height, maxval = map(int, header.groups()[1:])
    count, body = 3 * width * height, header.string[header.end() :]
    stray = b""
    if header[1] == b"P3":
        levels, stray = _numbers(body)
    elif is_utf16:
        raise InputError(name, "PowerShell's > has turned this binary P6 into text; write P3, or straight to a file")
    else:
        levels = _binary(body, header[0], np.dtype("u1" if maxval < 256 else ">u2"), count, name)
    if levels[:count].max(initial=0) > maxval:
        first = int(np.argmax(levels > maxval))
        hint = "is it NaN cast to an integer?" if b"%d" % levels[first] in CAST_NAN else "clamp before you write"
        raise InputError(at_pixel(name, first, width), f"{levels[first]} is above the maxval of {maxval}; {hint}")
    word, oddity = quoted(stray.decode(errors="replace")), None
    if len(levels) < count:
        cause = f"the file ends here, short of {width} x {height} pixels"
        if stray:
            cause = f"{word} is not a whole number from 0 to maxval"
            cause += "; that is NaN cast to an integer" * (stray in CAST_NAN)
        raise InputError(at_pixel(name, len(levels), width), cause)
    if stray:
        oddity = f"has text after the last pixel: {word}; print messages to stderr"
    elif len(levels) > count:
        oddity = f"holds {len(levels):,} values, but {width} x {height} pixels have {count:,}"
    values = levels[:count].astype(np.uint8 if maxval < 256 else np.uint16).reshape(height, width, 3)
    return Pixels(values, maxval, gamma=2.0, oddity=oddity)


def _numbers(text: bytes) -> tuple[Array, bytes]:
    """Parses whole numbers until a word is not one. Returns the numbers and that word, which is empty if all parse."""
    word = b""
    if b"#" in text:
        text = re.sub(rb"#[^\r\n]*", b"", text)
    if stray := text.translate(None, DIGITS_AND_SPACE)[:1]:
        before = text[: text.index(stray)].rstrip(b"0123456789")
        text, word = before, text[len(before) : len(before) + 40].split()[0]
    return np.fromstring(text, np.int64, sep=" ") if re.search(rb"\d", text) else np.empty(0, np.int64), word


def _binary(body: bytes, header: bytes, kind: np.dtype[np.generic], count: int, name: str) -> Array:
    size = count * kind.itemsize
    if header.endswith(b"\r") and body.startswith(b"\n") and len(body) > size:
        body = body[1:]
        if len(body.rstrip(b"\r\n")) > size and body.count(b"\n") == body.count(b"\r\n"):
            raise InputError(
                name, 'was written in text mode, which adds bytes to a P6; open it with "wb" or ios::binary'
            )
    if body[size:].isspace():
        body = body[:size]
    return np.frombuffer(body, kind, len(body) // kind.itemsize)
