"""More keyframes than inference can serve. Triton is slowed, so this needs little CPU."""

import time
from itertools import pairwise

import numpy as np

from tests.chaos.cluster import ONE_OF_EACH, Cluster
from tests.chaos.promises import check_promises, errors_logged, report
from tests.chaos.world import World
from tests.stack.processes import eventually

CAMERAS, LASTING_S, SECONDS_A_CALL = 24, 600, 2
PICTURE_MB = 288 * 224 * 3 / 1e6


def test_overload_bounds_memory_starves_no_camera_and_loses_nothing(stack, tmp_path):
    world = stack.enter_context(World(polled=CAMERAS))
    cluster = Cluster(stack, tmp_path, world)
    eventually(lambda: cluster.metric("coverage_views", state="watching") == CAMERAS)

    def sample():
        time.sleep(LASTING_S / 2)
        return [each.metric("process_resident_memory_bytes") / 1e6 for each in cluster.services]

    def counts():
        judged = sum(cluster.metric("verdicts_total", lane=lane) for lane in ("live", "late"))
        return cluster.metric("frames_total", outcome="keyframe"), judged

    slow, began_s, before = cluster["triton"][0].log.with_name("slow"), time.time(), counts()
    slow.write_text(str(SECONDS_A_CALL))
    # By then the queue is as long as it gets.
    world.cameras["polled-0"].ignition_s = began_s + 180
    halfway_mb, at_end_mb = sample(), sample()
    offered, served = (now - then for now, then in zip(counts(), before, strict=True))
    waiting = cluster.metric("consumer_lag")
    judged_s = judged_times_s(cluster, began_s, time.time())
    told_s = world.told_s.get("polled-0")
    slow.write_text("0")

    check_promises(world, cluster.services, cluster["alarm-manager"][0])
    shares = [len(times_s) - 2 for times_s in judged_s]
    gap_s = max(b - a for times_s in judged_s for a, b in pairwise(times_s))
    report(
        offered=offered,
        served=served,
        waiting=waiting,
        verdicts_a_camera=[min(shares), max(shares)],
        longest_gap_s=round(gap_s),
        fire_s=told_s and round(told_s - world.cameras["polled-0"].ignition_s),
        halfway_mb=list(map(round, halfway_mb)),
        at_end_mb=list(map(round, at_end_mb)),
    )
    assert offered >= 3 * served
    # The tube builder's cache has a bound of its own, which these small pictures do not reach.
    cached_mb = [served / 2 * PICTURE_MB * (name == "tube-builder") for name in ONE_OF_EACH]
    growth_mb = np.subtract(at_end_mb, halfway_mb) - cached_mb
    assert growth_mb.max() < 30
    assert min(shares) >= served / CAMERAS / 2
    assert told_s
    # What could not be served was put off, and is all judged now.
    keyframes = cluster.metric("frames_total", outcome="keyframe")
    eventually(lambda: counts()[1] >= keyframes)
    assert cluster.metric("frames_total", outcome="shed") == 0
    assert errors_logged(cluster.services) == []


def judged_times_s(cluster, start_s, end_s):
    """For each camera: the start, when each of its verdicts came, and the end."""
    rows = cluster.query("SELECT view, received_s FROM verdicts ORDER BY received_s")
    return [
        [start_s, *(t for view, t in rows if view == f"{name}/main" and start_s < t < end_s), end_s]
        for name in cluster.world.cameras
    ]
