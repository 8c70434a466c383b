"""`tirt compare`."""

import dataclasses
from typing import Any

import tirt
from tirt.base import machine
from tirt.base.errors import InputError
from tirt.cli import terminal

STATUS = {"match": 0, "differs": 1, "inconclusive": 3}


def compare(
    image: str | None = None,
    reference: str | None = None,
    *,
    scene: str | None = None,
    out: str | None = None,
    gamma: str | float | None = None,
    spp: int | None = None,
    max_depth: int | None = None,
    backend: str = "auto",
    json: bool = False,
) -> int:
    """Says whether an image is wrong or only noisy.

    Usage: tirt compare IMAGE [REFERENCE | --scene S] [OPTIONS]

      IMAGE, REFERENCE   .ppm, .png, .jpg, .exr or .npy files of one size
      --scene S          render the reference: a number or name from `tirt scenes`, or a .toml file
      --out F.png        write the two images beside a map of where they differ
      --gamma G          the image's encoding: srgb or a number (default: 2 or srgb, whichever fits)
      --spp N            of the rendered reference (default: what takes a few seconds at most)
      --max-depth N      of the rendered reference (default: the scene's)
      --backend NAME     auto (default), cuda, cpu, vulkan or metal
      --json             print the findings as JSON

    The exit status is 0 for match, 1 for differs and 3 for inconclusive.
    """
    if image is None:
        raise InputError("compare", "needs an image, as in: tirt compare mine.ppm --scene 10")
    if scene is not None:
        machine.wake_cuda(backend)
    with terminal.progress_bar() as progress:
        given: dict[str, Any] = {"spp": spp, "max_depth": max_depth, "gamma": gamma, "backend": backend, "out": out}
        found = tirt.compare(image, reference, scene=scene, **given, progress=progress)
    if json:
        terminal.print_json(dataclasses.asdict(found))
    else:
        against = reference or f"scene {scene} at {found.reference_spp:,} spp"
        terminal.say(f"{found.verdict}: {image} against {against}")
        for label, text in _findings(found):
            terminal.say(f"  {label:16} {text}")
    return STATUS[found.verdict]


def _findings(found: "tirt.Comparison") -> list[tuple[str, object]]:
    def share(fraction: float) -> str:
        return f"{100 * fraction:.2g}%" if fraction < 0.995 else "100% or more"

    read_as = f"{found.width} x {found.height}, {found.encoding}; the reference {found.reference_encoding}"
    lines: list[tuple[str, object]] = [
        ("why", found.note),
        *(("likely cause", cause.text) for cause in found.causes),
        ("most of all at", None if found.causes else found.region),
        ("brightness", "  ".join(f"{name} x{ratio:.3f}" for name, ratio in zip("RGB", found.brightness, strict=True))),
        (
            "could have seen",
            f"{share(found.detectable)} in brightness, or {share(found.detectable_locally)} in a patch",
        ),
        ("error", f"MSE {found.mse:.3g}  relMSE {found.rel_mse:.3g}"),
        ("read as", read_as),
    ]
    return [line for line in lines if line[1]]
