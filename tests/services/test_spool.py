"""A pulled camera through an outage of the bus or the store."""

import os
import shutil
import time
from threading import Event

import pytest

from plumewatch.ingest.cameras import Cameras
from plumewatch.ingest.spool import Spool
from plumewatch.runtime.retention import Sweeper
from plumewatch.runtime.site import Camera
from plumewatch.runtime.store import FolderStore
from plumewatch.v1.ingest_pb2 import Parcel
from tests.services.feeds import Rig, frames_counted
from tests.services.footage import CLEAR, stills

URL = "http://127.0.0.1/never-opened"


def run(rig, count):
    for number in range(count):
        rig.show(stills(CLEAR)[number % 12], 20)


def on_disk(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def parcel(view, time_s):
    event = {"view": view, "picture": {"time_s": time_s}}
    return Parcel(event=event, media={"working/a": bytes(950)})


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("server", ["bus", "store"])
def test_ten_minutes_are_kept_and_then_sent_once_live_ones_first(tmp_path, server, restarts):
    rig, shed = Rig(tmp_path, url=URL), frames_counted("shed")
    start_s, down = rig.now_s, getattr(rig, server)
    run(rig, 3)
    down.is_down = True
    run(rig, 15)
    if restarts:
        rig.restart()
    run(rig, 15)
    assert down.refusals == 1 + restarts, "the camera waited on the server again"
    rig.catch_up()
    assert (rig.outbox.holdup, rig.states()) == ("the server is down", ["live"])

    down.is_down = False
    rig.catch_up()
    rig.restart()
    rig.catch_up()
    run(rig, 1)
    sent = [
        (event.picture.time_s - start_s, topic)
        for event, topic in zip(rig.bus.events, rig.bus.topics, strict=True)
    ]
    live = [time_s for time_s, topic in sent if topic == "keyframes"]
    assert sorted(time_s for time_s, _ in sent) == list(range(20, 681, 20))
    assert live == [20, 40, 60, *range(540, 681, 20)]
    assert sent.index((660, "keyframes")) < sent.index((100, "late-keyframes"))
    assert not rig.bus.missing, "a live keyframe went before the pictures of its history"
    assert all(rig.store.get(event.picture.key) for event in rig.bus.events)
    assert (on_disk(tmp_path), frames_counted("shed"), rig.outbox.holdup) == (0, shed, "")


def test_a_full_spool_sheds_the_oldest_of_the_view_that_holds_most(tmp_path):
    spool, shed = Spool(tmp_path, 6000), frames_counted("shed")
    spool.add(parcel("quiet/main", 1))
    for time_s in range(2, 22):
        spool.add(parcel("busy/main", time_s))
        assert on_disk(tmp_path) <= 6000
    spool = Spool(tmp_path, 6000)
    assert (spool.times("quiet/main"), spool.times("busy/main")) == ([1], [17, 18, 19, 20, 21])
    assert frames_counted("shed") == shed + 15


def test_what_the_disk_refuses_or_garbles_is_counted_and_blocks_nothing(tmp_path):
    rig, shed = Rig(tmp_path, url=URL), frames_counted("shed")
    rig.bus.is_down = True
    (tmp_path / "ridge").write_text("a file where the folder should be")
    run(rig, 1)
    (tmp_path / "ridge").unlink()
    run(rig, 3)
    min(tmp_path.rglob("*.parcel")).write_bytes(b"")
    rig.bus.is_down = False
    rig.catch_up()
    assert (len(rig.bus.events), frames_counted("shed")) == (2, shed + 2)


def test_a_replica_that_starts_without_the_bus_takes_the_cameras_that_it_had(tmp_path):
    def start():
        site = [Camera(name=name, push=True) for name in "abc"]
        return Cameras(site, Rig(tmp_path, push=True).outbox, FolderStore(tmp_path))

    first, second = start(), start()
    first.share(lambda name: name != "b")
    first.close()
    second.resume_last_share()
    assert [camera.name for camera, _ in second.checkpoints()] == ["a", "c"]


def test_a_full_disk_is_swept_at_once_but_for_evidence_and_the_last_minutes(tmp_path, monkeypatch):
    def disk_usage(_):
        free = 20_000 - others - on_disk(tmp_path)
        return type("Usage", (), {"total": 20_000, "free": free})

    store = FolderStore(tmp_path)
    for key, age_s in {"evidence/a": 9000, **{f"working/{n}": 60 * n for n in (5, 20, 30)}}.items():
        store.put(key, bytes(1000))
        os.utime(tmp_path / key, (0, time.time() - age_s))
    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    left = []
    for others in (14_000, 15_000, 16_000, 99_000):  # noqa: B007
        Sweeper(store, 86400, 1e9).sweep_if_due(Event())
        left.append(" ".join(sorted(file.key.split("/")[1] for file in store.list())))
    assert left == ["20 30 5 a", "20 5 a", "5 a", "5 a"]
