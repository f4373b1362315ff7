"""Half an hour of cameras that drop out, hang and come back."""

import os
import random
import time
from contextlib import ExitStack
from statistics import median

import psutil

from plumewatch.runtime.store import open_store
from plumewatch.simulator.recording import frame_times, write_video
from plumewatch.simulator.scene import Scene
from tests.chaos.cluster import Cluster
from tests.chaos.promises import check_promises, errors_logged, report
from tests.chaos.world import World
from tests.stack.processes import eventually
from tests.stack.rtsp import MediaMtx

MINUTES, STEP_S, STREAMS = int(os.environ.get("CHAOS_SOAK_MINUTES", "30")), 10, 3
MEDIA_MB = 5
# From the middle third to the last. Threads and files vary with the cameras that are up.
MOST_GROWTH = {"memory_mb": 15, "threads": 4, "files": 6, "disk_mb": 1}


def test_memory_threads_files_and_disk_stay_flat(stack, tmp_path, monkeypatch):
    world, chance = stack.enter_context(World(polled=10)), random.Random(1)
    rtsp, video = stack.enter_context(MediaMtx(tmp_path)), tmp_path / "clear.mp4"
    write_video(map(Scene(1, (288, 224)).render, frame_times(20, 2)), video, 2)
    streams = {f"stream-{number}": stack.enter_context(ExitStack()) for number in range(STREAMS)}
    world.streams = {name: rtsp.url(name) for name in streams}
    cluster = Cluster(stack, tmp_path, world, media_gb=MEDIA_MB / 1000)
    for name, value in cluster["s3"][0].env.items():
        monkeypatch.setenv(name, value)
    store = open_store(cluster.env["PLUMEWATCH_MEDIA_URL"])

    samples, playing, changes = [], set(), 0
    for step in range(MINUTES * 60 // STEP_S):
        chance.choice([*world.cameras.values()]).fault = chance.choice(
            [None, None, "drops", "hangs"]
        )
        if step % 2:
            name = chance.choice([*streams])
            streams[name].close()
            playing ^= {name}
            if name in playing:
                streams[name].enter_context(rtsp.camera(name, video))
        changes += 1 + step % 2
        if step % 3 == 0:
            samples.append(sample(cluster, store))
        time.sleep(STEP_S)

    for camera in world.cameras.values():
        camera.fault = None
    for name in streams.keys() - playing:
        streams[name].enter_context(rtsp.camera(name, video))
    views = len(world.cameras) + STREAMS
    eventually(lambda: cluster.metric("coverage_views", state="watching") == views)
    world.cameras["polled-0"].ignite()
    check_promises(world, cluster.services, cluster["alarm-manager"][0])

    third = len(samples) // 3
    parts = samples[third : 2 * third], samples[2 * third :]
    levels = {key: [round(median(s[key] for s in part), 1) for part in parts] for key in samples[0]}
    report(minutes=MINUTES, changes=changes, **{" ".join(key): v for key, v in levels.items()})
    assert [key for key, (then, now) in levels.items() if now - then > MOST_GROWTH[key[1]]] == []
    assert errors_logged(cluster.services) == []


def sample(cluster, store):
    levels = {("media", "disk_mb"): sum(file.size for file in store.list()) / 1e6}
    for replica in cluster.services:
        process, folder = psutil.Process(replica.child.pid), replica.log.parent
        on_disk = sum(file.stat().st_size for file in folder.glob("data/**/*") if file.is_file())
        levels[folder.name, "memory_mb"] = process.memory_info().rss / 1e6
        levels[folder.name, "threads"] = process.num_threads()
        levels[folder.name, "files"] = process.num_fds()
        levels[folder.name, "disk_mb"] = on_disk / 1e6
    return levels
