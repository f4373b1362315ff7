"""`plumewatch check`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from plumewatch.cli.options import complain
from plumewatch.errors import InputError


def check(site: Annotated[Path, typer.Argument(metavar="SITE.yaml")]) -> None:
    """Name each mistake in a site file, and try each camera."""
    from plumewatch.ingest.trial import try_camera
    from plumewatch.runtime.site_file import read_site

    cameras = read_site(site).cameras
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
    if failures:
        raise InputError(f"{failures} of {len(cameras)} cameras cannot be used")
