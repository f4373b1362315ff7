"""`plumewatch train`: hands over to the training package, which alone needs torch."""

from importlib.util import find_spec

import typer

from plumewatch.errors import InputError


def train(context: typer.Context) -> None:
    """Train the networks on labelled footage."""
    if find_spec("timm") is None:
        raise InputError("training needs the train extra: pip install '.[train]' in a checkout")
    from plumewatch_training.cli import app

    app(context.args, prog_name="plumewatch train")
