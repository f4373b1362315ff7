"""The options that every `plumewatch train` command shares."""

from pathlib import Path
from typing import Annotated

import typer

from plumewatch.inference.bundle import EncoderName

Data = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="A folder with the manifests.")
]
Models = Annotated[Path, typer.Option(help="The model repository to export into.")]
Runs = Annotated[Path, typer.Option(help="Checkpoints go here, and a run resumes from them.")]
Steps = Annotated[int, typer.Option(min=1, help="Training steps.")]
Seed = Annotated[int, typer.Option(min=0)]
Device = Annotated[str, typer.Option(help="cpu or cuda.")]
Pretrained = Annotated[bool, typer.Option(help="Start from ImageNet weights, from the model hub.")]
Encoder = Annotated[EncoderName, typer.Option(help="The tube encoder.")]
Candidate = Annotated[
    float, typer.Option(min=0, max=1, help="The detector's score that makes a candidate.")
]
Crops = Annotated[int, typer.Option(min=40, help="How many candidates to learn from.")]
Tubes = Annotated[int, typer.Option(min=32, help="How many tubes to learn from.")]
Trunk = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="A copy of the hub's ResNet50 weights."),
]

CANDIDATE = 0.5
MODELS = Path("model_repository")
RUNS = Path("runs")
