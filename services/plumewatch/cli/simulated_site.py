"""The cameras of `plumewatch up --simulate`."""

from contextlib import ExitStack

from plumewatch.runtime.site import Site
from plumewatch.simulator.camera import CameraServer
from plumewatch.simulator.scene import Scene

# A fire that takes minutes to show would make a dull first look.
_SPEED = 6
_IGNITIONS_S = {"simulated-ridge": 60, "simulated-valley": None, "simulated-pass": None}


def simulated_site(servers: ExitStack) -> Site:
    cameras = []
    for seed, (name, ignition_s) in enumerate(_IGNITIONS_S.items()):
        server = servers.enter_context(CameraServer(Scene(seed, ignition_s=ignition_s), _SPEED))
        cameras.append({"name": name, "url": server.snapshot_url, "interval_s": 10})
    return Site.model_validate({"cameras": cameras})
