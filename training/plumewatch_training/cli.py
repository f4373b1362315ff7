"""`plumewatch train`."""

import typer

from plumewatch_training.curve_plot import plot
from plumewatch_training.detection.command import detector
from plumewatch_training.segmentation.command import segmentation
from plumewatch_training.thresholds import thresholds
from plumewatch_training.verification.compare_command import compare
from plumewatch_training.verification.encoder_command import encoder
from plumewatch_training.verification.fine_tune_command import fine_tune
from plumewatch_training.verification.lstm_command import lstm
from plumewatch_training.verification.resnet_command import build_resnet50, resnet50

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def train() -> None:
    """Train a network from labelled footage, and export it into a model repository."""


app.command()(detector)
app.command()(encoder)
app.command()(lstm)
app.command()(thresholds)
app.command()(resnet50)
app.command()(build_resnet50)
app.command()(compare)
app.command()(fine_tune)
app.command()(plot)
app.command()(segmentation)
