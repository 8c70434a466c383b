"""`tirt scenes`."""

import os
from pathlib import Path

import tirt
from tirt.cli import terminal
from tirt.host import files
from tirt.host.errors import InputError, OptionError
from tirt.scenes import BUILT_IN


def scenes(scene: str | None = None, *, out: str | None = None, json: bool = False) -> None:
    """Lists the built-in scenes, or writes one out to edit.

    Usage: tirt scenes [SCENE] [OPTIONS]

      SCENE            a number or a name; without --out, prints its file
      --out F.toml     write the scene's file; an existing file is never replaced
      --json           print the list as JSON
    """
    if scene is None:
        if out is not None:
            raise OptionError("out", "needs a scene to write, as in: tirt scenes 10 --out mine.toml")
        (terminal.print_json if json else terminal.print_table)([_summary(number) for number in BUILT_IN])
        return
    if json:
        raise OptionError("json", "goes with the list of scenes, not with one scene")
    from tirt.host import scene_files

    tirt.load_scene(scene)
    text = scene_files.read_text(scene_files.scene_path(scene))
    if out is None:
        for line in text.expandtabs().splitlines():
            terminal.say(line)
        return
    path = Path(os.path.expanduser(out))
    if path.suffix.lower() != ".toml":
        raise InputError(out, "the name of a scene file ends in .toml")
    if os.path.exists(path):
        raise InputError(out, "exists already, and may hold your edits; remove it or choose another name")
    with files.replacing(path) as file:
        file.write(text.encode())
    terminal.say(f"wrote {path}")


def _summary(number: int) -> dict[str, object]:
    scene = tirt.load_scene(number)
    render = scene.render
    return {
        "number": number,
        "name": BUILT_IN[number],
        "width": render.width,
        "height": render.height,
        "spp": render.spp,
        "shapes": len(scene.quads) + len(scene.boxes),
    }
