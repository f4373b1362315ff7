"""The options that every `plumewatch train` command shares."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="A folder with the manifests.")
]
Models = Annotated[Path, typer.Option(help="The model repository to export into.")]
Runs = Annotated[Path, typer.Option(help="Checkpoints go here, and a run resumes from them.")]
Steps = Annotated[int, typer.Option(min=1, help="Training steps.")]
Seed = Annotated[int, typer.Option(min=0)]
Device = Annotated[str, typer.Option(help="cpu or cuda.")]
Pretrained = Annotated[bool, typer.Option(help="Start from ImageNet weights, from the model hub.")]

MODELS = Path("model_repository")
RUNS = Path("runs")
