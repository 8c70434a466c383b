"""The preview's window, which responds to keys, the mouse and changes to the scene file."""

import sys

import numpy as np

from tirt.base import files
from tirt.base.arrays import Array, length
from tirt.base.errors import InputError, printable
from tirt.description.scene import Camera, Scene
from tirt.formats.scene_files import SceneSource, load_scene, scene_name
from tirt.images import writing
from tirt.window import drawing, moves, panel
from tirt.window.gui import ALARM, BRIGHT, MARK, Event, Line, Window, to_rgb
from tirt.window.refining import Refiner
from tirt.window.settings import NARROWEST_WINDOW, Settings, magnification
from tirt.window.watching import Watch

ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}
DEGREES_A_KEY, DEGREES_A_PIXEL, SLIDE_A_KEY, ZOOM = 5, 0.25, 0.05, 1.1
STOPS_A_KEY, MOST_STOPS = 0.5, 80
CLICK_PIXELS, DIVIDER_PIXELS = 3, 6  # how far a click may slip, and how near the divider a drag takes hold of it


class Viewer:
    def __init__(self, source: SceneSource, scene: Scene, settings: Settings, watch: Watch) -> None:
        self.source, self.settings, self.watch = source, settings, watch
        self.refiner = Refiner(scene, settings.options_for(scene), settings.most_spp)
        self.divider = 0.5
        self.message = self.file_error = Line()  # the error stays until the file is mended
        self._path: Array | None = None  # points along the latest trace
        self._press: Event | None = None  # the press of the mouse button that is down
        self._pointer, self._is_dragging, self._holds_divider = (0, 0), False, False
        self._open_window()
        watch.follow_images(scene)

    def run(self) -> None:
        self.start()
        while self.window.is_open:
            self.frame()

    def start(self) -> None:
        self.window.write([Line("compiling...")])
        self.window.show()
        self.refiner.start(self.refiner.scene.camera)

    def frame(self) -> None:
        """Runs one frame: handles input, renders for a moment, and shows the image so far."""
        events = self.window.events()
        for event in events:
            self._handle(event)
            if not self.window.is_open:
                return
        if self.watch.has_changed():
            self._reload()
        refiner = self.refiner
        works = not refiner.is_idle
        if (works and refiner.step()) or any(event.kind != "move" or self._press for event in events):
            self._paint()
        self._show(idle=not works and not events)

    def close(self) -> None:
        self.window.close()

    def picture(self) -> Array:
        """The image before magnification. In a split view, the two sides are joined at the divider."""
        left, *right = map(self.refiner.picture_of, self.refiner.sides)
        return np.hstack([left[:, : self._divide], right[0][:, self._divide :]]) if right else left

    @property
    def _divide(self) -> int:
        return round(self.divider * self.refiner.options.width)

    def _open_window(self) -> None:
        options, self._zoom = self.refiner.options, magnification(self.refiner.options)
        width, height = options.width * self._zoom, options.height * self._zoom
        self.window = Window(f"tirt: {scene_name(self.source)}", max(width, NARROWEST_WINDOW), height, panel.LINES)
        self._canvas = self.window.picture[:, :width]

    def _paint(self) -> None:
        canvas, zoom, refiner = self._canvas, self._zoom, self.refiner
        canvas[:] = self.picture() if zoom == 1 else self.picture().repeat(zoom, axis=1).repeat(zoom, axis=0)
        if len(refiner.sides) > 1:
            canvas[:, min(self._divide * zoom, canvas.shape[1] - 1)] = BRIGHT
        if self._path is not None:
            camera = refiner.camera_table(1 / zoom)
            canvas[drawing.projected(self._path - refiner.packed.origin, camera, *canvas.shape[::-1])] = MARK

    def _show(self, idle: bool = False) -> None:
        message = self.message if self.message.text else self.file_error
        self.window.write(panel.lines(self.refiner, message, self.window.picture.shape[1]))
        self.window.show(idle)

    def _handle(self, event: Event) -> None:
        if event.kind == "wheel":
            self._look(moves.zoomed(self.refiner.camera, 1 / ZOOM if event.key == "Up" else ZOOM))
        elif event.kind == "move":
            if self._press:
                self._drag(self._press, event)
        elif event.key in ("LMB", "MMB", "RMB"):
            self._button(event)
        elif event.kind == "press":
            self._key(event)

    def _key(self, event: Event) -> None:
        refiner, camera, side = self.refiner, self.refiner.camera, 0 if event.shift else -1
        match event.key:
            case key if key in ARROWS and event.shift:
                self._look(moves.slid(camera, *(SLIDE_A_KEY * step for step in ARROWS[key])))
            case key if key in ARROWS:
                self._look(moves.orbited(camera, *(DEGREES_A_KEY * step for step in ARROWS[key])))
            case "z" | "x":
                self._look(moves.zoomed(camera, 1 / ZOOM if event.key == "z" else ZOOM))
            case "f" | "b":
                self._look(moves.slid(camera, forward=SLIDE_A_KEY if event.key == "f" else -SLIDE_A_KEY))
            case "r":
                refiner.look(refiner.scene.camera, is_near=False)
            case "s" | "i":
                self._change(
                    self.settings.with_next("sampler" if event.key == "s" else "integrator", side, refiner.scene)
                )
            case "v":
                self._change(self.settings.with_split_toggled())
            case "+":
                refiner.show_as(min(refiner.stops + STOPS_A_KEY, MOST_STOPS), refiner.maps_errors)
            case "-":
                refiner.show_as(max(refiner.stops - STOPS_A_KEY, -MOST_STOPS), refiner.maps_errors)
            case "e":
                refiner.show_as(refiner.stops, not refiner.maps_errors)
                self.message = Line()
            case " ":
                refiner.is_paused = not refiner.is_paused
            case "t":
                self._path = None
            case "w":
                self._save()
            case "c":
                print(moves.as_toml(camera), flush=True)
                self.message = Line("the camera is printed in the terminal")
            case "q" | "Escape":
                self.window.close()

    def _button(self, event: Event) -> None:
        if event.kind == "press":
            is_at_divider = len(self.refiner.sides) > 1 and abs(event.x - self._divide * self._zoom) <= DIVIDER_PIXELS
            self._press, self._pointer = event, (event.x, event.y)
            self._is_dragging, self._holds_divider = False, is_at_divider and event.key == "LMB"
        elif self._press:
            if event.key == "LMB" and not self._is_dragging:
                self._trace(self._press.x // self._zoom, self._press.y // self._zoom)
            self._press = None

    def _drag(self, press: Event, event: Event) -> None:
        self._is_dragging |= max(abs(event.x - press.x), abs(event.y - press.y)) > CLICK_PIXELS
        if not self._is_dragging:
            return
        (height, width), camera = self._canvas.shape, self.refiner.camera
        right, down, self._pointer = event.x - self._pointer[0], event.y - self._pointer[1], (event.x, event.y)
        if self._holds_divider:
            self.divider = min(max(event.x / width, 0), 1)
        elif press.key == "LMB" and not press.shift:
            self._look(moves.orbited(camera, -DEGREES_A_PIXEL * right, DEGREES_A_PIXEL * down))
        else:
            self._look(moves.slid(camera, -right / height, down / height))

    def _look(self, camera: Camera) -> None:
        self.refiner.look(camera)
        self.message = Line()

    def _trace(self, x: int, y: int) -> None:
        refiner = self.refiner
        if 0 <= x < refiner.options.width and 0 <= y < refiner.options.height:
            self._say_busy("tracing...")
            trace = refiner.trace(refiner.sides[0 if x < self._divide else -1], x, y)
            print(f"{trace}\n", flush=True)
            reach = length(np.subtract(refiner.camera.lookfrom, refiner.camera.lookat))
            self._path = drawing.points_along(trace, float(reach))
            self.message = Line(
                f"pixel ({x}, {y}): its brightest sample, number {trace.sample}, is printed in the terminal"
            )

    def _save(self) -> None:
        out = self.settings.out
        path = files.free_name(out, f"{out.stem}-")
        try:
            files.write(path, lambda file: writing.write_pixels(to_rgb(self.picture()), file, out.suffix.lower()))
        except InputError as error:
            self.message = _reported(error)
        else:
            print(printable(f"wrote {path}"), flush=True)
            self.message = Line(f"wrote {path}")

    def _change(self, settings: Settings) -> None:
        self._say_busy("compiling...")
        try:
            self._replace(self.refiner.scene, settings)
        except InputError as error:  # an image of the scene may have gone since
            self.message = _reported(error)

    def _reload(self) -> None:
        self._say_busy("loading...")
        try:
            self._replace(load_scene(self.source), self.settings)
        except InputError as error:
            self.file_error = _reported(error)
        else:
            self.watch.follow_images(self.refiner.scene)
            self._path, self.file_error = None, Line()

    def _replace(self, scene: Scene, settings: Settings) -> None:
        """Restarts with a new scene or settings. The user's camera is kept, unless the file's camera has changed."""
        old, new = self.refiner, Refiner(scene, settings.options_for(scene), settings.most_spp)
        self.refiner, self.settings = new, settings
        new.stops, new.maps_errors, new.is_paused = old.stops, old.maps_errors, old.is_paused
        old.stop()
        new.start(old.camera if scene.camera == old.scene.camera else scene.camera)
        if new.options.size != old.options.size:
            self.window.close()
            self._open_window()

    def _say_busy(self, text: str) -> None:
        self.message = Line(text)
        self._show()
        self.message = Line()


def _reported(error: InputError) -> Line:
    print(f"tirt: {error}", file=sys.stderr, flush=True)
    return Line(str(error), ALARM)
