"""`tirt scenes`."""

import tirt
from tirt.base.errors import OptionError
from tirt.cli import terminal
from tirt.scenes import BUILT_IN


def scenes(scene: str | None = None, *, out: str | None = None, json: bool = False) -> None:
    """Lists the built-in scenes, or writes one out to edit.

    Usage: tirt scenes [SCENE] [OPTIONS]

      SCENE            a number or a name; without --out, prints its file
      --out F.toml     write the scene's file, with its images beside it; an existing file is never replaced
      --json           print the list as JSON
    """
    if scene is None:
        if out is not None:
            raise OptionError("out", "needs a scene to write, as in: tirt scenes 10 --out mine.toml")
        (terminal.print_json if json else terminal.print_table)([_summary(number) for number in BUILT_IN])
        return
    if json:
        raise OptionError("json", "goes with the list of scenes, not with one scene")
    from tirt.formats import scene_writing

    if out is None:
        for line in scene_writing.scene_text(scene).expandtabs().splitlines():
            terminal.say(line)
    else:
        terminal.say(f"wrote {', '.join(map(str, scene_writing.write_scene(scene, out)))}")


def _summary(number: int) -> dict[str, object]:
    scene = tirt.load_scene(number)
    render = scene.render
    return {
        "number": number,
        "name": BUILT_IN[number],
        "width": render.width,
        "height": render.height,
        "spp": render.spp,
        "shapes": len(scene.quads + scene.boxes + scene.spheres + scene.shapes),
    }
