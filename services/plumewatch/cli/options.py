"""Options and messages that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from plumewatch.inference.bundle import EncoderName, VerifierName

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
Encoder = Annotated[
    EncoderName,
    typer.Option(envvar="PLUMEWATCH_ENCODER", help="The tube encoder. Build resnet50 first."),
]
Verifier = Annotated[
    VerifierName, typer.Option(envvar="PLUMEWATCH_VERIFIER", help="Which of its LSTMs to use.")
]


def complain(message: str) -> None:
    typer.echo(f"plumewatch: {message}", err=True)
