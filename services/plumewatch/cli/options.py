"""Options and messages that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Models = Annotated[
    Path,
    typer.Option(
        envvar="PLUMEWATCH_MODELS",
        exists=True,
        file_okay=False,
        show_default="the shipped models",
        help="A model repository.",
    ),
]


def complain(message: str) -> None:
    typer.echo(f"plumewatch: {message}", err=True)
