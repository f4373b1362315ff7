"""Evidence and masks follow an alarm, stay within their space, and can be exported."""

import json
from threading import Event

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from plumewatch.alarm_manager.expiry import Expiry
from plumewatch.alarm_manager.follow_up import FollowUp
from plumewatch.alarm_manager.notices.notice import Picture
from plumewatch.alarm_manager.notices.story import Story, save_story
from plumewatch.alarm_manager.notices.tables import stories
from plumewatch.cli.main import app
from plumewatch.evaluation.manifests import read_sequences
from plumewatch.evaluation.replay import stills_of
from plumewatch.runtime.faults import Unavailable
from plumewatch.v1 import alarms_pb2 as pb
from plumewatch.v1.quadtree_pb2 import Segmentation
from tests.alarms.test_muting import AROUND_STACK, STACK, exclude
from tests.services.footage import CLEAR, SIZE_WH, Published, stills, verdict

BOX, DAY = (40, 200, 60, 220), 1440


@pytest.fixture
def region(region_of):
    return region_of(*({"name": name, "push": True} for name in "abcde"))


def raise_alarm(region, store, camera, *boxes, minute=0):
    """Confirmed in the last of 15 frames."""
    frames = [verdict(minute + n, *boxes * (n > 11), view=f"{camera}/main") for n in range(15)]
    for n, each in enumerate(frames):
        store.put(each.keyframe.picture.key, stills(CLEAR)[0])
        each.keyframe.history.extend(past.keyframe.picture for past in frames[:n])
    region.take(frames[12:])
    return region.alarms("open", "hidden")[-1]


def follow_up(region, store, after_s=0):
    """The masks that it asks for."""
    bus = Published()
    region.minute += after_s / 60
    FollowUp(region.ledger, store, bus).run(Event())
    return bus.events


def test_it_is_repeated_through_an_outage_and_a_lost_event_until_the_masks_come(
    region, store, tmp_path
):
    alarm = raise_alarm(region, store, "a", BOX)
    (tmp_path / "media/evidence").write_text("not a folder")
    with pytest.raises(Unavailable):
        follow_up(region, store)
    assert region.records.get(alarm.id).evidence == []

    (tmp_path / "media/evidence").unlink()
    [request] = follow_up(region, store, 5)
    assert store.get(request.picture_key)
    [changed] = region.records.changed_after(alarm.revision)
    assert len(changed.evidence) == 3
    assert follow_up(region, store, 5) == []
    assert follow_up(region, store, 100) == [request]
    masks = pb.SegmentationEvent(alarm_id=alarm.id, segmentation=Segmentation(width=640))
    region.raiser.take_segmentation(masks)
    assert follow_up(region, store, 10_000) == []


def test_an_alarm_whose_frame_has_expired_stands_without_evidence(region, store):
    region.show(range(3), BOX)
    assert follow_up(region, store) == []
    assert [alarm.evidence for alarm in region.alarms()] == [[]]


def test_a_reported_image_is_one_alarm_at_its_place_on_the_ground(region):
    square = [[[7, 45], [7.002, 45], [7.002, 45.002], [7, 45.002], [7, 45]]]
    geojson = json.dumps({"features": [{"geometry": {"type": "Polygon", "coordinates": square}}]})
    event = pb.SegmentationEvent(alarm_id="abc", report={"id": "abc", "width": 9, "height": 9})
    event.segmentation.geojson = geojson
    for _ in range(2):
        region.raiser.take_segmentation(event)
    [alarm] = region.records.changed_after(0)
    assert (alarm.position.latitude, alarm.position.longitude) == pytest.approx((45.001, 7.001))
    assert (alarm.segmentation, len(region.told)) == (event.segmentation, 1)


def test_evidence_gives_way_in_the_order_that_it_is_least_missed(region, store):
    def held():
        files = [file.key.split("/")[1:] for file in store.list("evidence")]
        return {f"{id_[0]} {'frames' if 'picture' in name else 'pictures'}" for id_, name in files}

    exclude(region, AROUND_STACK, "d/main")
    region.set(raise_alarm(region, store, "a", BOX), "resolved", "wildfire")
    region.set(raise_alarm(region, store, "b", BOX), "dismissed", "chimney")
    raise_alarm(region, store, "c", BOX)
    raise_alarm(region, store, "d", STACK)
    follow_up(region, store)
    lost = []
    for _ in range(8):
        before, size = held(), sum(file.size for file in store.list("evidence"))
        Expiry(region.ledger, store, size).run(Event())
        assert held() == before
        Expiry(region.ledger, store, size - 1).run(Event())
        lost += before - held()
    assert lost == ["d pictures", "b frames", "a frames", "b pictures", "c frames", "a pictures"]
    assert [len(alarm.evidence) for alarm in region.alarms()] == [0, 0, 3]


def test_old_alarms_go_with_their_files_but_wildfires_stay(region, store):
    exclude(region, AROUND_STACK, "d/main")
    region.set(raise_alarm(region, store, "a", BOX), "resolved", "wildfire")
    region.set(raise_alarm(region, store, "b", BOX), "dismissed")
    raise_alarm(region, store, "d", STACK)
    follow_up(region, store)
    for days, kept in [(29, "abd"), (31, "ab"), (729, "ab"), (731, "a")]:
        region.minute = days * DAY
        Expiry(region.ledger, store, 1e9).run(Event())
        assert [alarm.id[0] for alarm in region.alarms("resolved", "dismissed", "hidden")] == [
            *kept
        ]
        assert {file.key.split("/")[1][0] for file in store.list("evidence")} == {*kept}


def test_the_copy_that_notices_keep_goes_with_its_alarm(region, store):
    for camera, label in [("a", "wildfire"), ("b", "chimney")]:
        alarm = region.set(raise_alarm(region, store, camera, BOX), "resolved", label)
        with region.ledger.database.transaction() as connection:
            save_story(connection, Story(alarm, Picture()))
    region.minute = 731 * DAY
    Expiry(region.ledger, store, 1e9).run(Event())
    assert [row.alarm_id[0] for row in region.records.rows(select(stories))] == ["a"]


def test_labelled_alarms_are_exported_as_a_manifest_that_training_reads(region, store, tmp_path):
    def export(name):
        return CliRunner().invoke(
            app, ["export", str(tmp_path / name), "--data-dir", str(tmp_path)]
        )

    assert "no labelled alarm" in str(export("out").exception)
    region.set(raise_alarm(region, store, "a", BOX), "acknowledged", "wildfire")
    region.set(raise_alarm(region, store, "b", BOX), "dismissed", "cloud_or_fog")
    region.set(raise_alarm(region, store, "b", BOX, minute=DAY), "dismissed", "chimney")
    region.set(raise_alarm(region, store, "c", BOX), "dismissed")
    region.set(raise_alarm(region, store, "d", BOX, STACK), "dismissed", "cloud_or_fog")
    follow_up(region, store)
    for file in list(store.list("working")):
        store.delete(file.key)

    result = export("out")
    assert "left out 1: another alarm in its frames may be a fire" in result.stderr
    train, val = (read_sequences(tmp_path / "out", split) for split in ("train", "val"))
    assert sorted([row.scene for row in rows] for rows in (train, val)) == [["a"], ["b", "b"]]
    fire, *false = sorted(train + val, key=lambda row: row.scene)
    assert (fire.label, fire.onset_frame, fire.interval_s) == ("smoke", 2, 60)
    assert fire.boxes == {n: [BOX] for n in (12, 13, 14)}
    assert [(row.label, row.boxes) for row in false] == [("clear", {})] * 2
    assert [frame.shape[1::-1] for frame in stills_of(fire)] == [SIZE_WH] * 15
    assert "is not empty" in str(export("out").exception)
