"""Runs benchmarks by name, and prints their figures as a Markdown table."""

import os
import signal
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from benchmarks.run import HEADER, Row, Run, use_default_settings

_LIMIT_S = 900


def main(
    names: Annotated[list[str] | None, typer.Argument(show_default="all")] = None,
    data: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Adds labelled, real footage.")
    ] = None,
    split: Literal["val", "test"] = "test",
    seed: Annotated[int, typer.Option(min=0, help="Chooses the simulated scenes.")] = 8100,
    small: Annotated[
        bool, typer.Option("--small", help="A tenth of the load, to check that it runs.")
    ] = False,
) -> None:
    """Measure Plumewatch beside its baselines. Use an idle machine."""
    # Before NumPy and OpenCV are imported, which is when they read their settings.
    use_default_settings()
    from benchmarks.catalogue import BENCHMARKS, hardware

    if unknown := set(names or []) - BENCHMARKS.keys():
        raise typer.BadParameter(f"no {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
    signal.signal(signal.SIGALRM, _give_up)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"{hardware()}; load average {os.getloadavg()[0]:.1f}\n\n{HEADER}", flush=True)
    failed = False
    for name in names or BENCHMARKS:
        started_s = time.monotonic()
        signal.alarm(_LIMIT_S)
        try:
            with TemporaryDirectory(prefix="plumewatch-bench-") as scratch:
                for row in BENCHMARKS[name](Run(Path(scratch), data, split, seed, small)):
                    print(row.markdown(name), flush=True)
        except Exception as error:
            failed = True
            traceback.print_exc()
            print(Row("could not run", type(error).__name__).markdown(name), flush=True)
        signal.alarm(0)
        typer.echo(f"{name} took {time.monotonic() - started_s:.0f} s", err=True)
    raise typer.Exit(failed)


def _give_up(*_: object) -> None:
    raise TimeoutError(f"not done after {_LIMIT_S} s")


if __name__ == "__main__":
    typer.run(main)
