"""Evidence and masks follow an alarm, and never hold it up."""

import time
from contextlib import closing
from threading import Event

import pytest

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.follow_up import follow_up
from plumewatch.alarm_manager.raising import Raiser
from plumewatch.alarm_manager.records import Records
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.store import FolderStore
from plumewatch.v1.quadtree_pb2 import Segmentation
from tests.services.footage import FIRE, RULE, Published, stills, verdict


@pytest.fixture
def records(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path}/alarms.sqlite")) as database:
        for minute in range(RULE.in_a_row):
            Raiser(database, RULE).take_verdict(verdict(minute, (40, 200, 60, 220)))
        yield Records(database)


def asked_after(seconds, records, store):
    """The masks that a follow-up asks for, that long from now."""
    bus, then_s = Published(), time.time() + seconds
    with pytest.MonkeyPatch.context() as clock:
        clock.setattr(time, "time", lambda: then_s)
        follow_up(records, store, bus, Event())
    return bus.events


def test_it_is_repeated_through_an_outage_and_a_lost_event_until_the_masks_come(records, tmp_path):
    store = FolderStore(tmp_path / "media")
    store.put("working/2.picture", stills(FIRE)[2])
    (tmp_path / "media/evidence").write_text("not a folder")
    with pytest.raises(Unavailable):
        asked_after(0, records, store)
    [alarm] = records.changed_after(0)
    assert alarm.evidence == []

    (tmp_path / "media/evidence").unlink()
    [request] = asked_after(5, records, store)
    assert store.get(request.picture_key)
    assert len(records.get(alarm.id).evidence) == 3
    assert asked_after(10, records, store) == []
    assert asked_after(100, records, store) == [request]
    records.set_segmentation(alarm.id, Segmentation(width=640))
    assert asked_after(10_000, records, store) == []


def test_an_alarm_whose_frame_has_expired_stands_without_evidence(records, tmp_path):
    assert asked_after(0, records, FolderStore(tmp_path / "media")) == []
    [alarm] = records.changed_after(0)
    assert alarm.evidence == []
