"""`plumewatch drill`."""

from pathlib import Path
from typing import Annotated

import typer

from plumewatch.cli.options import complain
from plumewatch.errors import InputError


def drill(
    site: Annotated[
        Path, typer.Argument(metavar="SITE.yaml", envvar="PLUMEWATCH_SITE", help="The receivers.")
    ],
    receiver: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this one. May be repeated.")
    ] = None,
) -> None:
    """Send a notice marked as a test to every receiver."""
    from plumewatch.alarm_manager.notices.drill import run_drill
    from plumewatch.runtime.site_file import read_site

    described = read_site(site)
    listed = {each.name: each for each in described.notices.receivers}
    if not listed:
        raise InputError(f"{site}: it lists no receivers under `notices:`")
    if unknown := [name for name in receiver or [] if name not in listed]:
        raise InputError(f"no receiver is named {unknown[0]!r}: there are {', '.join(listed)}")
    chosen = [each for name, each in listed.items() if not receiver or name in receiver]
    has_failed = False
    for name, problem in run_drill(described, chosen):
        if problem:
            complain(f"{name}: {problem}")
            has_failed = True
        else:
            typer.echo(f"{name}: delivered")
    raise typer.Exit(int(has_failed))
