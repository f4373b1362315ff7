"""`plumewatch up` on a small disk of its own, in a private mount namespace."""

import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.chaos.cluster import environment, problems
from tests.chaos.promises import check_promises, report
from tests.chaos.test_outages import console_shows_outage
from tests.chaos.world import World
from tests.stack.deployments import Plumewatch
from tests.stack.processes import eventually

MOUNT = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
MOUNT += ['mount -t tmpfs -o size=64m tmpfs small && exec "$@"', "sh"]


@pytest.mark.parametrize("holding", ["media", "everything"])
def test_a_full_disk_shows_and_all_recovers_once_there_is_room(stack, tmp_path, holding):
    world = stack.enter_context(World(polled=3, pushing=2))
    (tmp_path / "small").mkdir()
    data = tmp_path / ("data" if holding == "media" else "small/data")
    env = environment(tmp_path, world, data_dir=data, media_url=tmp_path / "small/media")
    up = Plumewatch(tmp_path, "up", env=env)
    up.command = MOUNT + up.command
    stack.enter_context(up)
    world.start_operator([up])
    world.push_fire([up])
    eventually(lambda: world.acknowledged)
    time.sleep(30)

    filler = Path(f"/proc/{up.child.pid}/root{tmp_path}/small/filler")
    began_s = time.time()
    world.cameras["polled-0"].ignite(lasting_s=60 if holding == "media" else 600)
    shown_s = {}
    while time.time() < began_s + 120:
        # Again and again, as another program would take whatever is freed.
        with suppress(OSError), filler.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(4096))
        if len(world.pushed_fires) == 1:
            world.push_fire([up])
        if "media" in problems(up) and up.metric("ready", check="media") == 0:
            shown_s.setdefault("in_readiness_s", round(time.time() - began_s))
        if console_shows_outage(up):
            shown_s.setdefault("in_console_s", round(time.time() - began_s))
        time.sleep(2)
    filler.unlink()
    freed_s = time.time()

    check_promises(world, [up], up)
    eventually(lambda: up.is_ready() and not console_shows_outage(up))
    shed = up.metric("frames_total", outcome="shed")
    fires_s = round(max(world.told_s.values()) - freed_s)
    report(full_disk=holding, **shown_s, shed=shed, fires_s=fires_s)
    assert len(shown_s) == 2
    # With no room for the spool either, frames are lost, and must be counted.
    assert (shed > 0) == (holding == "everything")
    assert up.metric("events_total", outcome="dead") == 0
