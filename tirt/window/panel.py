"""The status and help text under the preview's picture."""

import math
import textwrap

from tirt.runtime import backend
from tirt.window.drawing import ERROR_LEGEND
from tirt.window.gui import ALARM, DIM, Line
from tirt.window.refining import Refiner, Side

KEYS = [
    "orbit: drag, arrows    pan: right drag, shift    zoom: wheel, Z X    walk: F B    reset: R    camera: C",
    "sampler: S    integrator: I    split: V (then shift for the left)    exposure: - +    error map: E",
    "trace: click    hide its path: T    pause: space    write image: W    quit: Q",
]
MESSAGE_LINES = 2
LINES = 2 + len(KEYS) + MESSAGE_LINES
LETTER_WIDTH = 6.8  # in pixels, with some to spare


def lines(refiner: Refiner, message: Line, width: int) -> list[Line]:
    facts = [f"{refiner.spp:,} spp", f"{refiner.rate / 1e6:,.1f} M samples/s", str(backend.name())]
    facts += [f"exposure {refiner.stops:+g}"] if refiner.stops else []
    facts += ["done"] if refiner.is_finished else ["paused"] if refiner.is_paused else []
    if not message.text and (spoilt := max(side.spoilt_pixels for side in refiner.sides)):
        message = Line(f"{spoilt:,} pixels had samples that were not finite; `tirt render` tells how to see one", ALARM)
    elif not message.text and refiner.maps_errors:
        message = Line(f"relative error: {ERROR_LEGEND}")
    elif not message.text and (rare := [side.rare_light for side in refiner.sides if side.rare_light]):
        message = Line(f"the error may be larger: {rare[0]}")
    wrapped = textwrap.wrap(message.text[:1000], int(width / LETTER_WIDTH), max_lines=MESSAGE_LINES)
    return [
        Line("    ".join(facts)),
        Line("\t".join(map(_method, refiner.sides))),
        *(Line(text, DIM) for text in KEYS),
        *(Line(text, message.colour) for text in [*wrapped, *[""] * MESSAGE_LINES][:MESSAGE_LINES]),
    ]


def _method(side: Side) -> str:
    error = "..." if math.isnan(side.error) else f"{side.error:.2g}"
    return f"{side.options.sampler}, {side.options.integrator}: relative error {error}"
