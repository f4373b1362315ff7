"""Two replicas of each service, on Kafka, Triton, S3 and PostgreSQL.

The tests share one cluster, and the last ones take it apart.
"""

import io
import json
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from itertools import product
from threading import Thread

import PIL.Image
import psycopg
import pytest
from sqlalchemy import func, select

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.tables import verdicts
from plumewatch.evaluation.manifests import read_sequences
from plumewatch.runtime.messages import KIND_NAMES, box_tuple
from plumewatch.runtime.store import open_store
from plumewatch.simulator.camera import CameraServer
from plumewatch.simulator.recording import frame_times, write_video
from plumewatch.simulator.scene import Scene
from plumewatch.v1.ingest_pb2 import VIEW_STATE_LIVE
from plumewatch.v1.tubes_pb2 import VERDICT_SMOKE
from plumewatch.vision.boxes import area, overlap, whole_pixels
from tests.services.footage import CLEAR, FIRE, LONG_AGO_S, SIZE_WH, push, refused, stills
from tests.stack.deployments import PLUMEWATCH, Plumewatch, write_site
from tests.stack.processes import eventually
from tests.stack.rtsp import MediaMtx

SERVICES = ("ingest", "tube-builder", "quadtree", "alarm-manager")
TOWERS = [f"tower-{number}" for number in range(6)]
# Live cameras see this, sped up so that a test need not wait for the plume to grow.
BLAZE, SPEED, BLAZE_S = Scene(FIRE.seed, SIZE_WH, ignition_s=60), 12, 90


class Cluster:
    def __init__(self, folder, site, env):
        self.replicas = {
            name: [Plumewatch(folder, "serve", name, "--site", site, env=env) for _ in range(2)]
            for name in SERVICES
        }
        self.processes = [each for pair in self.replicas.values() for each in pair]
        self.ingest, self.alarms = self["ingest"][0].client, self["alarm-manager"][0].client
        self.database_url = env["PLUMEWATCH_DATABASE_URL"]
        self.judged = partial(judged, self.database_url)

    def __getitem__(self, name):
        return self.replicas[name]

    def is_balanced(self):
        return all(process.metric("partitions") for process in self.processes)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, kafka, triton, postgres, s3):
    folder = tmp_path_factory.mktemp("cluster")
    images = (BLAZE.render(SPEED * time_s) for time_s in frame_times(BLAZE_S, 0.5))
    write_video(images, folder / "blaze.mp4", 0.5)
    with psycopg.connect(f"{postgres.url}/postgres", autocommit=True) as connection:
        connection.execute("CREATE DATABASE cluster")
    env = s3.env | {
        "PLUMEWATCH_KAFKA_BROKERS": kafka.address,
        "PLUMEWATCH_KAFKA_PARTITIONS": "2",
        "PLUMEWATCH_TRITON_ADDRESS": triton.address,
        "PLUMEWATCH_MEDIA_URL": "s3://plumewatch/cluster",
        "PLUMEWATCH_DATABASE_URL": f"{postgres.url}/cluster",
        "CAMERA_PASSWORD": "camera-secret",
    }
    with ExitStack() as stack:
        rtsp = stack.enter_context(MediaMtx(folder, "viewer", env["CAMERA_PASSWORD"]))
        snapshots = stack.enter_context(CameraServer(BLAZE, speed=0))
        login = {"username": "viewer", "password_env": "CAMERA_PASSWORD"}
        cameras = [
            {"name": "rtsp", "url": rtsp.url("ridge"), **login},
            {"name": "snapshots", "url": snapshots.snapshot_url, "interval_s": 10},
            {"name": "bucket", "watch": "s3://plumewatch/ftp"},
            *({"name": name, "push": True} for name in [*TOWERS, "simulated", "real"]),
        ]
        cluster = Cluster(folder, write_site(folder, cameras), env)
        for process in cluster.processes:
            process.start(wait=False)
            stack.callback(process.stop, signal.SIGKILL)
        for process in cluster.processes:
            process.wait_until_ready()
        eventually(cluster.is_balanced)

        stack.enter_context(rtsp.camera("ridge", folder / "blaze.mp4"))
        started_s = time.monotonic()
        snapshots.scene_time_s = lambda: SPEED * min(BLAZE_S, time.monotonic() - started_s)
        yield cluster


def judged(database_url, camera):
    with closing(Database(database_url)) as database, database.transaction(False) as connection:
        return connection.scalar(select(func.count()).where(verdicts.c.view == f"{camera}/main"))


def replayed(ingest, alarms, database_url, camera, pictures):
    """Push stills, and return their alarms as `detect` would print them."""
    # One more is judged, which shows that the alarm manager has finished with the last.
    push(ingest, camera, [*pictures, pictures[-1]])
    eventually(lambda: judged(database_url, camera) > len(pictures), timeout_s=300)
    return [
        {
            "frame": alarm.frame,
            "time_s": alarm.capture_time.seconds - LONG_AGO_S,
            "kind": KIND_NAMES[alarm.kind],
            "box": list(whole_pixels(box_tuple(alarm.box))),
            "score": round(alarm.score, 2),
        }
        for alarm in reversed(list(alarms.alarms(f"{camera}/main")))
        if alarm.frame < len(pictures)
    ]


@pytest.mark.parametrize("camera", ["simulated", "real"])
def test_detect_up_and_the_cluster_raise_the_same_alarms(cluster, camera, request, tmp_path):
    pictures = stills(FIRE)
    if camera == "real":
        pictures = real_fire(request.getfixturevalue("real_data"))
    (tmp_path / "stills").mkdir()
    for number, picture in enumerate(pictures):
        (tmp_path / f"stills/{number}.jpg").write_bytes(picture)
    command = [PLUMEWATCH, "detect", tmp_path / "stills", "--interval", "60", "--json"]
    expected = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    assert [line.pop("source") for line in expected]

    site = write_site(tmp_path, [{"name": camera, "push": True}])
    with Plumewatch(tmp_path, "up", site, "--data-dir", ".") as up:
        database_url = f"sqlite:///{tmp_path}/alarms.sqlite"
        assert replayed(up.client, up.client, database_url, camera, pictures) == expected
    found = replayed(cluster.ingest, cluster.alarms, cluster.database_url, camera, pictures)
    assert found == expected


def real_fire(data):
    """The training fire with the largest plume, which any fair detector finds."""
    fires = [sequence for sequence in read_sequences(data, "train") if sequence.boxes]
    fire = max(fires, key=lambda each: max(area(b) for bs in each.boxes.values() for b in bs))
    frames = sorted(fire.path.iterdir())[max(0, fire.onset_frame - 8) : fire.onset_frame + 20]
    return [frame.read_bytes() for frame in frames]


def test_an_rtsp_and_a_snapshot_camera_each_end_in_an_alarm_with_its_mask(cluster):
    def follow():
        for alarm in cluster["alarm-manager"][1].client.watch():
            if alarm.HasField("segmentation"):
                masked[alarm.view] = alarm
            if {"rtsp/main", "snapshots/main"} <= masked.keys():
                return

    masked, follower = {}, Thread(target=follow, daemon=True)
    follower.start()
    follower.join(400)
    for view in ("rtsp/main", "snapshots/main"):
        alarm = masked[view]
        assert overlap(box_tuple(alarm.box), BLAZE.plume_box(BLAZE_S * SPEED)) > 0
        assert PIL.Image.open(io.BytesIO(alarm.segmentation.smoke.png)).size == SIZE_WH
        assert cluster.alarms.evidence(alarm.id, "loop.gif").startswith(b"GIF")
        assert [each.id for each in cluster.alarms.alarms(view)] == [alarm.id]


def test_two_replicas_of_each_service_share_the_work_and_each_fire_has_one_alarm(cluster):
    def masked(tower):
        alarms = cluster.alarms.alarms(f"{tower}/main")
        return [cluster.alarms.alarm(each.id).HasField("segmentation") for each in alarms]

    # Each frame goes to both replicas, as when a sender retries.
    for tower, replica in product(TOWERS, cluster["ingest"]):
        push(replica.client, tower, stills(FIRE))
    eventually(lambda: all(any(masked(tower)) for tower in TOWERS), timeout_s=300)
    eventually(lambda: all(cluster.judged(t) >= len(stills(FIRE)) for t in TOWERS), timeout_s=300)
    work = {"ingest": "frames", "tube-builder": "late-keyframes"}
    work |= {"alarm-manager": "verdicts", "quadtree": "alarms"}
    eventually(
        lambda: all(
            replica.metric("events_total", topic=topic, outcome="handled")
            for service, topic in work.items()
            for replica in cluster[service]
        )
    )
    assert [cluster.judged(tower) for tower in TOWERS] == [len(stills(FIRE))] * len(TOWERS)
    assert [masked(tower) for tower in TOWERS] == [[True]] * len(TOWERS)


def test_verify_and_segment_run_on_triton(cluster):
    tubes, quadtree = cluster["tube-builder"][0], cluster["quadtree"][0]
    assert tubes.client.verify(frames=stills(FIRE)).verdict == VERDICT_SMOKE
    assert quadtree.client.segment(stills(FIRE)[-1]).segmentation.width == SIZE_WH[0]
    assert tubes.metric("triton_seconds_count", model="student") > 0
    assert quadtree.metric("triton_seconds_count", model="patch_classifier") > 0


def test_a_watched_s3_prefix_is_read(cluster, s3_url):
    open_store("s3://plumewatch/ftp").put("today/latest.jpg", stills(CLEAR)[0])
    eventually(lambda: cluster.judged("bucket"))


def test_a_dead_replicas_cameras_move_to_the_other(cluster):
    def snapshots(client):
        return next(view for view in client.views() if view.id == "snapshots/main")

    owner = snapshots(cluster.ingest).replica
    [dead] = [each for each in cluster["ingest"] if owner.endswith(f":{each.child.pid}")]
    [survivor] = [each for each in cluster["ingest"] if each is not dead]
    dead.stop(signal.SIGKILL)
    eventually(lambda: snapshots(survivor.client).replica != owner)
    eventually(lambda: snapshots(survivor.client).state == VIEW_STATE_LIVE)
    eventually(lambda: survivor.metric("cameras") == len(list(survivor.client.views())))
    assert len(list(cluster.alarms.alarms("snapshots/main"))) == 1


def test_readiness_follows_the_back_ends_that_each_service_uses(cluster, triton, postgres):
    def problems():
        return [set(cluster[name][0].json("/readyz")["problems"]) for name in SERVICES[1:]]

    triton.stop(signal.SIGKILL)
    postgres.stop(signal.SIGINT)
    try:
        # Events that wait for these servers may be named as well.
        expected = [{"inference"}, {"inference"}, {"records"}]
        eventually(lambda: [names - {"events"} for names in problems()] == expected)
        tubes = cluster["tube-builder"][0].client
        assert "Triton" in refused(tubes.verify, frames=stills(FIRE), code="UNAVAILABLE")
    finally:
        triton.start()
        postgres.start()
    running = [process for process in cluster.processes if process.child.poll() is None]
    eventually(lambda: not any(process.json("/readyz")["problems"] for process in running))


def test_sigterm_stops_each_cleanly_and_the_logs_hold_no_error_or_secret(cluster):
    running = [process for process in cluster.processes if process.child.poll() is None]
    assert [process.metric("events_total", outcome="dead") for process in running] == [0] * len(
        running
    )
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(Plumewatch.stop, running)) == {0}
    for process in running:
        assert process.logged()[-1]["unfinished"] == []
        assert [line for line in process.logged() if line["level"] == "error"] == []
        assert "-secret" not in process.log.read_text()
