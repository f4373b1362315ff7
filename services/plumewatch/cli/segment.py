"""`plumewatch segment`."""

from pathlib import Path
from typing import Annotated

import typer

from plumewatch.cli.options import Models
from plumewatch.inference.bundle import SHIPPED, Bundle


def segment(
    images: Annotated[
        list[Path],
        # An unreadable file is reported in its turn, and does not stop the others.
        typer.Argument(metavar="IMAGE...", readable=False, help="Images, or folders of them."),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="Masks and overlays go here.")
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one line of JSON for each image, and no more.")
    ] = False,
    tree: Annotated[
        bool, typer.Option("--tree", help="Draw the search's patches on the overlay.")
    ] = False,
    models: Models = SHIPPED,
) -> None:
    """Mark fire and smoke, pixel by pixel, in images of any size."""
    from plumewatch.cli.segment_run import SegmentRun

    if not SegmentRun(Bundle(models), out, as_json, tree).run(images):
        raise typer.Exit(1)
