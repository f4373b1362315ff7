"""`plumewatch train`."""

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def train() -> None:
    """Train a network from labelled footage, and export it into a model repository."""
