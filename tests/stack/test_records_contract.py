"""One contract for the alarm manager's records: SQLite, and PostgreSQL."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text

import plumewatch.alarm_manager.service  # noqa: F401 - it brings in every table
from plumewatch.alarm_manager import tables
from plumewatch.alarm_manager.confirmation import Confirmer
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.expiry import Expiry
from plumewatch.alarm_manager.follow_up import FollowUp
from plumewatch.alarm_manager.ledger import Ledger
from plumewatch.alarm_manager.raising import Raiser
from plumewatch.alarm_manager.records import Records
from plumewatch.alarm_manager.verdict_log import VerdictLog
from plumewatch.runtime.faults import NotFound, Unavailable
from plumewatch.runtime.messages import timestamp
from plumewatch.runtime.site import Site
from plumewatch.runtime.store import FolderStore
from plumewatch.v1 import alarms_pb2 as pb
from plumewatch.v1.events_pb2 import VerdictEvent
from plumewatch.v1.quadtree_pb2 import Mask, Segmentation
from tests.alarms.region import Burn, Region, actions, camera, views
from tests.services.footage import CLEAR, LONG_AGO_S, RULE, Published, stills, verdict

TOWERS = [camera("s", (0, -10)), camera("w", (-10, 0)), camera("ne", (7, 7))]
WEST, EAST = (40, 200, 60, 220), (560, 200, 580, 220)
# A fire in the west from minute 2, and another in the east from minute 10.
TWO_FIRES = [verdict(n, *[WEST] * (n >= 2), *[EAST] * (n >= 10)) for n in range(16)]


@pytest.fixture(params=["sqlite", "postgresql"])
def connect(request, tmp_path):
    """Each call is another replica."""
    url = f"sqlite:///{tmp_path}/alarms.sqlite"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres_url")

    def connect():
        database = Database(url)
        request.addfinalizer(database.close)
        return database

    return connect


@pytest.fixture
def database(connect):
    return connect()


@pytest.fixture
def records(database):
    return Records(database)


def raiser_on(database, clock=time.time):
    return Raiser(Ledger(database, Site(), clock=clock), lambda _: RULE)


def take(database, verdicts, clock=time.time):
    raiser = raiser_on(database, clock)
    for each in verdicts:
        raiser.take_verdict(each)


def oldest_first(records):
    return records.page(pb.ListAlarmsRequest(), 100)[::-1]


def raised(records):
    return [(alarm.frame, alarm.box.x1) for alarm in oldest_first(records)]


def test_replicas_that_start_together_migrate_to_the_tables_in_the_code(connect):
    replicas = [connect() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Database.check, replicas))
    with replicas[0].transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Unavailable, match="newer Plumewatch"):
        connect().check()


def test_the_alarms_are_the_confirmers_fires(database, records):
    take(database, TWO_FIRES, clock=lambda: LONG_AGO_S)
    confirmer = Confirmer(RULE)
    fires = [fire for each in TWO_FIRES for fire in confirmer.add(each)]
    assert raised(records) == [(4, WEST[0]), (12, EAST[0])]
    for fire, alarm in zip(fires, records.changed_after(0), strict=True):
        assert (alarm.view, alarm.model_version, alarm.late) == ("ridge/main", "v1", False)
        assert alarm.score == RULE.confidence(fire.first.score)
        assert alarm.capture_time.seconds == fire.first.time_s


def test_repeats_and_a_restart_before_every_verdict_change_nothing(database, records):
    for each in TWO_FIRES + TWO_FIRES:
        take(database, [each, each])
    assert raised(records) == [(4, WEST[0]), (12, EAST[0])]


def test_two_replicas_that_both_hold_a_view_raise_each_alarm_once(connect, records):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(take, [connect(), connect()], [TWO_FIRES] * 2))
    assert raised(records) == [(4, WEST[0]), (12, EAST[0])]


@pytest.mark.parametrize("seed", range(4))
def test_verdicts_in_any_order_give_one_alarm_a_fire(database, records, seed):
    take(database, random.Random(seed).sample(TWO_FIRES, len(TWO_FIRES)))
    assert sorted(x1 for _, x1 in raised(records)) == [WEST[0], EAST[0]]


def test_a_backlog_joins_a_live_alarm_opens_a_late_one_and_retracts_none(database, records):
    live = [verdict(n, WEST) for n in (20, 22, 24)]
    backlog = [verdict(n, WEST, *[EAST] * (n < 8), late=True) for n in range(20)]
    verdicts = [*live, *backlog, verdict(21, late=True), verdict(25, WEST)]
    take(database, verdicts, clock=lambda: LONG_AGO_S + 25 * 60)
    assert raised(records) == [(24, WEST[0]), (2, EAST[0])]
    assert [alarm.late for alarm in oldest_first(records)] == [False, True]


def test_a_fire_that_has_long_been_faint_is_still_one_fire_after_a_restart(database, records):
    faint = [verdict(n, WEST, score=0.4) for n in range(10, 200, 10)]
    take(database, [verdict(n, WEST) for n in range(3)] + faint)
    take(database, [verdict(n, WEST) for n in range(200, 205)])
    assert raised(records) == [(2, WEST[0])]


def test_a_camera_that_sends_a_frame_every_few_hours_still_alarms(database, records):
    take(database, [verdict(0), verdict(180, WEST, score=0.95)])
    assert raised(records) == [(180, WEST[0])]


def test_verdicts_expire_and_alarms_stay(database, records):
    raiser = raiser_on(database)
    for each in TWO_FIRES[:8]:
        raiser.take_verdict(each)
    VerdictLog(database).expire(longest_s=3600)
    assert len(VerdictLog(database).around("ridge/main", LONG_AGO_S)) == 8
    VerdictLog(database).expire(longest_s=0)
    with database.transaction() as connection:
        for table in (tables.verdicts, tables.sightings):
            assert connection.scalar(select(func.count()).select_from(table)) == 0
    raiser.take_verdict(TWO_FIRES[8])
    assert raised(records) == [(4, WEST[0])]


def test_replicas_that_each_hold_a_tower_raise_one_alarm_and_lose_no_acknowledgement(connect):
    def work(replica, tower):
        for each in replica.verdicts(range(8), Burn()):
            if each.keyframe.view == f"{tower['name']}/main":
                replica.take([each])
                for alarm in replica.alarms():
                    replica.set(alarm, "acknowledged", note=f"{each.keyframe.id}'; --")

    replicas = [Region(connect(), TOWERS) for _ in TOWERS]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, replicas, TOWERS))
    [alarm] = replicas[0].alarms()
    assert (views(alarm), alarm.position.towers) == (["ne", "s", "w"], 3)
    assert (actions(alarm).count("raised"), alarm.state) == (1, pb.ALARM_STATE_ACKNOWLEDGED)
    notes = {f"{tower['name']}-main-{n}'; --" for tower in TOWERS for n in range(2, 8)}
    assert notes <= {change.note for change in alarm.history}


def test_an_alarm_whose_notice_cannot_be_stored_is_raised_on_the_next_try(database, records):
    def fail(*_):
        raise Unavailable("the outbox")

    take(database, TWO_FIRES[:4])
    with pytest.raises(Unavailable):
        Raiser(Ledger(database, Site(), fail), lambda _: RULE).take_verdict(TWO_FIRES[4])
    assert raised(records) == []
    take(database, [TWO_FIRES[4]])
    assert raised(records) == [(4, WEST[0])]


def test_filters_silences_and_expiry(database, tmp_path):
    store = FolderStore(tmp_path / "media")
    region = Region(database, TOWERS, store)
    silence = pb.Silence(view="w/main", end_time=timestamp(LONG_AGO_S + 600))
    silence = region.api.CreateSilence(pb.CreateSilenceRequest(silence=silence)).silence
    store.put("working/2.picture", stills(CLEAR)[0])
    take(database, [verdict(n, WEST, view="s/main") for n in range(3)])
    region.take(verdict(n, WEST, view="w/main") for n in range(3))
    FollowUp(region.ledger, store, Published()).run(Event())

    def listed(**wanted):
        return [
            alarm.view for alarm in region.api.ListAlarms(pb.ListAlarmsRequest(**wanted)).alarms
        ]

    assert listed() == listed(view="s/main", page_token="9" * 17) == ["s/main"]
    assert listed(view="_/main") == listed(since=timestamp(LONG_AGO_S + 600)) == []
    assert listed(states=[pb.ALARM_STATE_HIDDEN], hidden_by=silence.id) == ["w/main"]
    for unknown in ("nothing", "a\0b"):
        with pytest.raises(NotFound):
            region.records.get(unknown)
    Expiry(region.ledger, store, 1).run(Event())
    assert {file.key.split("/")[1] for file in store.list("evidence")} == {"s-main-2-0"}
    region.minute = 40 * 1440
    Expiry(region.ledger, store, 1).run(Event())
    assert (listed(), region.alarms("hidden")) == (["s/main"], [])


def test_each_change_follows_the_last_revision_once(database, records):
    take(database, TWO_FIRES)
    west, east = records.changed_after(0)
    masks = Segmentation(smoke=Mask(png=b"\0png"))
    for _ in range(2):
        event = pb.SegmentationEvent(alarm_id=west.id, segmentation=masks)
        raiser_on(database).take_segmentation(event)
        [changed] = records.changed_after(east.revision)
        assert (changed.id, changed.segmentation) == (west.id, masks)
    assert records.changed_after(changed.revision) == []


def test_one_replica_claims_each_follow_up(connect, database, records):
    take(database, TWO_FIRES[:8])
    with ThreadPoolExecutor(4) as pool:
        replicas = [FollowUp(Ledger(connect(), Site()), None, None) for _ in range(4)]
        [claim] = filter(None, pool.map(FollowUp.claim, replicas))
    assert VerdictEvent.FromString(claim.verdict) == TWO_FIRES[4]
