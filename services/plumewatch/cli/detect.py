"""`plumewatch detect`."""

from pathlib import Path
from typing import Annotated

import typer

from plumewatch.alarm_manager.rules import Rule, Sensitivity
from plumewatch.cli.options import Encoder, Models, Verifier
from plumewatch.errors import InputError
from plumewatch.inference.bundle import SHIPPED, Bundle


def detect(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="A video file, a folder of stills, one still, or a camera URL.",
        ),
    ],
    interval: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="Time between a folder's stills, or between a camera's snapshots.",
            show_default="the stills' own times; 30 for a camera",
        ),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one line of JSON for each alarm, and no more.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", file_okay=False, help="Save each alarm's frame and looping crop here."
        ),
    ] = None,
    sensitivity: Annotated[
        Sensitivity, typer.Option(help="Higher gives earlier alarms, and more false ones.")
    ] = "normal",
    models: Models = SHIPPED,
    encoder: Encoder = "compact",
    verifier: Verifier = "student",
) -> None:
    """Raise one alarm for each fire that a camera sees."""
    if interval is not None and not 0 < interval < float("inf"):
        raise typer.BadParameter("must be a number of seconds above 0", param_hint="--interval")
    if out:
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{out}: {error.strerror}") from None
    from plumewatch.cli.detect_run import DetectRun

    bundle = Bundle(models, encoder, verifier)
    if not DetectRun(bundle, Rule.of(bundle, sensitivity), interval, as_json, out).run(sources):
        raise typer.Exit(1)
