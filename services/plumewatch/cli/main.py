"""The `plumewatch` command.

Each command imports its heavy libraries when it runs, so that none pays for another's.
"""

import os

import typer

from plumewatch.cli.access import access_app
from plumewatch.cli.check import check
from plumewatch.cli.dead_letters import dead_letters
from plumewatch.cli.detect import detect
from plumewatch.cli.drill import drill
from plumewatch.cli.evaluate import evaluate
from plumewatch.cli.export import export
from plumewatch.cli.options import complain
from plumewatch.cli.segment import segment
from plumewatch.cli.serve import serve, up
from plumewatch.cli.simulate import simulate
from plumewatch.cli.simulated_site import simulate_cameras
from plumewatch.cli.stage_models import stage_models
from plumewatch.cli.train import train
from plumewatch.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def plumewatch() -> None:
    """Wildfire detection for camera networks and aerial images."""


app.command()(detect)
app.command()(segment)
app.command()(up)
app.command()(serve)
app.command()(check)
app.command()(dead_letters)
app.add_typer(access_app, name="access")
app.command()(stage_models)
app.command()(simulate_cameras)
app.command()(drill)
app.command()(export)
app.command()(evaluate)
app.command()(simulate)
app.command(
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)(train)


def main() -> None:
    # NumPy's threads spin as they start, and no work here is large enough to share out.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except InputError as error:
        complain(str(error))
        raise SystemExit(1) from None
