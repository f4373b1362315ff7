"""`plumewatch check`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from plumewatch.cli.options import complain
from plumewatch.errors import InputError


def check(site: Annotated[Path, typer.Argument(metavar="SITE.yaml")]) -> None:
    """Name each mistake in a site file, try each camera, and check receivers' secrets."""
    from plumewatch.alarm_manager.notices.channels import open_channel
    from plumewatch.ingest.trial import try_camera
    from plumewatch.runtime.site_file import read_site

    described = read_site(site)
    cameras, receivers = described.cameras, described.notices.receivers
    if not cameras:
        raise InputError(f"{site}: cameras: there are none")
    failures = 0
    with ThreadPoolExecutor(16) as pool:
        trials = [pool.submit(try_camera, camera) for camera in cameras]
        for camera, trial in zip(cameras, trials, strict=True):
            try:
                typer.echo(f"{camera.name}: {trial.result()}")
            except InputError as error:
                failures += 1
                complain(f"{camera.name}: {error}")
    unusable = 0
    for receiver in receivers:
        try:
            open_channel(receiver)
            typer.echo(f"{receiver.name}: set up; `plumewatch drill` sends it a test")
        except InputError as error:
            unusable += 1
            complain(str(error))
    counts = (failures, len(cameras), "cameras"), (unusable, len(receivers), "receivers")
    if broken := [f"{bad} of {total} {things}" for bad, total, things in counts if bad]:
        raise InputError(f"{' and '.join(broken)} cannot be used")
