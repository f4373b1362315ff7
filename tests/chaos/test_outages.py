"""Long outages. One fire burns only while the outage lasts, and another starts as it ends."""

import time

import pytest

from tests.chaos.cluster import CHECKS, Cluster
from tests.chaos.promises import check_promises, errors_logged, report
from tests.chaos.striking import killed
from tests.chaos.world import INTERVAL_S, World
from tests.stack.processes import eventually

OUTAGE_S = 600


@pytest.mark.parametrize("target", [*CHECKS, "tube-builder"])
def test_an_outage_shows_while_it_lasts_and_costs_no_fire(stack, tmp_path, target):
    world = stack.enter_context(World(polled=6))
    # Without S3 the spool is made to overflow, which may cost only the oldest keyframes.
    spool_bytes = 3e6 if target == "s3" else 1e9
    cluster = Cluster(stack, tmp_path, world, spool_gb=spool_bytes / 1e9)
    [ingest], [alarm_manager] = cluster["ingest"], cluster["alarm-manager"]
    brief, later, *_ = world.cameras
    eventually(lambda: alarm_manager.metric("coverage_views", state="watching") == 6)
    time.sleep(3 * INTERVAL_S)

    with killed(cluster[target][0]):
        began_s = time.time()
        world.cameras[brief].ignition_s = began_s + OUTAGE_S - 230
        world.cameras[brief].out_s = began_s + OUTAGE_S - 150
        eventually(lambda: console_shows_outage(alarm_manager))
        console_s = time.time() - began_s
        eventually(lambda: target not in CHECKS or cluster.shows_outage_of(target))
        while time.time() < began_s + OUTAGE_S:
            assert console_shows_outage(alarm_manager)
            assert target not in CHECKS or cluster.shows_outage_of(target)
            time.sleep(10)
        spooled_bytes = sum(file.stat().st_size for file in tmp_path.glob("ingest*/**/*.parcel"))
    world.cameras[later].ignite()
    eventually(lambda: later in world.told_s)

    alarms = check_promises(world, cluster.services, alarm_manager)
    cluster.wait_until_sound()
    eventually(lambda: not console_shows_outage(alarm_manager))
    new_fire_s = world.told_s[later] - world.cameras[later].ignition_s
    gap_s = max(camera.longest_gap_s(began_s) for camera in world.cameras.values())
    shed = ingest.metric("frames_total", outcome="shed")
    report(
        outage=target,
        shed=shed,
        in_console_s=round(console_s),
        spooled_bytes=spooled_bytes,
        longest_poll_gap_s=round(gap_s, 1),
        new_fire_s=round(new_fire_s),
        brief_fire_s=round(world.told_s[brief] - world.cameras[later].ignition_s),
        other_notices=[notice["type"] for notice in world.other_notices],
    )
    assert new_fire_s < 60
    assert alarms[brief].late
    assert not alarms[later].late
    assert gap_s < 2 * INTERVAL_S
    assert (spooled_bytes > 0) == (target in ("kafka", "s3"))
    assert spooled_bytes <= spool_bytes
    assert (shed > 0) == (target == "s3")
    assert errors_logged(cluster.services) == []


def test_a_dead_ingest_shows_in_the_console(stack, tmp_path):
    cluster = Cluster(stack, tmp_path, stack.enter_context(World(polled=2)))
    [alarm_manager] = cluster["alarm-manager"]
    eventually(lambda: alarm_manager.metric("coverage_views", state="watching") == 2)
    with killed(cluster["ingest"][0]):
        began_s = time.time()
        eventually(lambda: console_shows_outage(alarm_manager))
        report(outage="ingest", in_console_s=round(time.time() - began_s))
        eventually(lambda: alarm_manager.metric("coverage_views", state="not_analysed") == 2)
    eventually(lambda: alarm_manager.metric("coverage_views", state="watching") == 2)


def console_shows_outage(alarm_manager):
    """The console's banner comes from this route: an outage, stale coverage, or no answer."""
    reply = alarm_manager.json("/api/v1/coverage")
    return "detail" in reply or reply["outage"] is not None or reply["stale"]
