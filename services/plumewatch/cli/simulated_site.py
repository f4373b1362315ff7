"""The simulated site, as `plumewatch up --simulate` and `plumewatch simulate-cameras` serve it."""

import signal
from contextlib import ExitStack
from threading import Event
from typing import TYPE_CHECKING, Annotated

import typer

from plumewatch.errors import InputError

if TYPE_CHECKING:
    from plumewatch.runtime.site import Site

# A fire that takes minutes to show would make a dull first look.
_SPEED, _IGNITION_S = 6, 60
_SIZE_WH = (960, 540)


def simulated_site(servers: ExitStack, host: str = "127.0.0.1", port: int = 0) -> "Site":
    """Three towers see one fire, and two more cameras see none."""
    from plumewatch.runtime.site import Site
    from plumewatch.simulator.camera import CameraServer
    from plumewatch.simulator.towers import camera_facing_away, cameras_facing_fire

    facing = cameras_facing_fire(_SIZE_WH, _IGNITION_S)
    quiet = [camera_facing_away(camera, seed) for seed, camera in enumerate(facing[:2], start=3)]
    try:
        server = servers.enter_context(CameraServer(facing[0].scene, _SPEED, port=port, host=host))
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    entries = [
        camera.site_entry | {"url": server.add(camera.name, camera.scene), "interval_s": 10}
        for camera in facing + quiet
    ]
    return Site.model_validate({"cameras": entries})


def simulate_cameras(
    host: Annotated[str, typer.Option(help="The address to bind.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
) -> None:
    """Serve the five cameras of `up --simulate` over HTTP, and print a site file for them."""
    import yaml

    stopping = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    with ExitStack() as servers:
        site = simulated_site(servers, host, port)
        typer.echo(yaml.safe_dump(site.model_dump(exclude_unset=True), sort_keys=False))
        stopping.wait()
