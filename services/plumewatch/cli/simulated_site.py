"""The cameras of `plumewatch up --simulate`."""

from contextlib import ExitStack

from plumewatch.runtime.site import Site
from plumewatch.simulator.camera import CameraServer
from plumewatch.simulator.towers import camera_facing_away, cameras_facing_fire

# A fire that takes minutes to show would make a dull first look.
_SPEED, _IGNITION_S = 6, 60
_SIZE_WH = (960, 540)


def simulated_site(servers: ExitStack) -> Site:
    """Three towers see one fire, and two more cameras see none."""
    facing = cameras_facing_fire(_SIZE_WH, _IGNITION_S)
    quiet = [camera_facing_away(camera, seed) for seed, camera in enumerate(facing[:2], start=3)]
    entries = []
    for camera in facing + quiet:
        server = servers.enter_context(CameraServer(camera.scene, _SPEED))
        entries.append(camera.site_entry | {"url": server.snapshot_url, "interval_s": 10})
    return Site.model_validate({"cameras": entries})
