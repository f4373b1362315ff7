"""`plumewatch simulate`: footage with a fire at a known place and time."""

import math
import re
from pathlib import Path
from typing import Annotated

import typer

from plumewatch.errors import InputError

MAX_FRAMES = 1_000_000


def simulate(
    out: Annotated[
        Path, typer.Argument(help="A new .mp4, .mov or .mkv file, or a new folder for stills.")
    ],
    seed: Annotated[int, typer.Option(min=0, help="Chooses the landscape and the fire.")] = 0,
    clear: Annotated[bool, typer.Option("--clear", help="The same scene with no fire.")] = False,
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "960x540",
    duration: Annotated[
        float | None,
        typer.Option(min=0.001, show_default="video 300, stills 1800", help="Seconds."),
    ] = None,
    interval: Annotated[
        float | None,
        typer.Option(min=0.001, show_default="video 0.2, stills 60", help="Seconds a frame."),
    ] = None,
    ignition: Annotated[
        float | None,
        typer.Option(
            show_default="a third of the way in",
            help="Seconds from the start. Below 0, the fire is already burning.",
        ),
    ] = None,
) -> None:
    """Write simulated watchtower footage, and print the truth about it."""
    from rich.console import Console
    from rich.progress import track

    from plumewatch.simulator import recording
    from plumewatch.simulator.scene import Scene

    video = out.suffix.lower() in recording.VIDEO_SUFFIXES
    duration = duration or (300 if video else 1800)
    interval = interval or (0.2 if video else 60)
    ignition = duration / 3 if ignition is None else ignition
    if not math.isfinite(duration + interval + ignition) or duration / interval > MAX_FRAMES:
        raise InputError(f"the times must be finite, and give at most {MAX_FRAMES:,} frames")
    if out.exists() and (video or not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: already exists; remove it or choose another name")
    if out.suffix[1:2].isalpha() and not video and not out.is_dir():
        raise InputError(f"{out}: name a {', '.join(recording.VIDEO_SUFFIXES)} file or a folder")

    scene = Scene(seed, _parse_size(size), None if clear else ignition)
    times_s = recording.frame_times(duration, interval)
    console = Console(stderr=True)
    progress = track(
        times_s, "Simulating", console=console, transient=True, disable=not console.is_terminal
    )
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        if video:
            recording.write_video(map(scene.render, progress), out, interval)
        else:
            recording.write_stills(scene, out, progress)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}") from None

    typer.echo(f"{out}: {len(times_s)} simulated frames of {size}, {interval:g} s apart.")
    if box := scene.plume_box(times_s[-1]):
        typer.echo(f"A fire ignites at {ignition:g} s, at pixel {scene.origin_xy}.")
        typer.echo(f"In the last frame its plume fills {[round(edge) for edge in box]}.")
    else:
        typer.echo("No smoke appears.")


def _parse_size(size: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)x(\d+)", size.lower())
    if not match:
        raise InputError(f"--size is a width and a height, such as 1280x720, not {size!r}")
    return int(match[1]), int(match[2])
