"""The life of an alarm in one view, on a fake clock."""

from statistics import fmean

import pytest

from plumewatch.alarm_manager.raising import Raiser
from plumewatch.alarm_manager.rules import Rule
from plumewatch.alarm_manager.service import rules_by_view
from plumewatch.errors import InputError
from plumewatch.inference.bundle import SHIPPED, Bundle
from plumewatch.runtime.access import CALLER, Caller
from plumewatch.runtime.messages import seconds
from plumewatch.v1 import alarms_pb2 as pb
from tests.alarms.region import actions, camera
from tests.services.footage import LONG_AGO_S, verdict

HERE, BESIDE, ELSEWHERE = (100, 200, 120, 220), (135, 200, 155, 220), (500, 200, 520, 220)


@pytest.fixture
def region(region_of):
    """It starts with one open alarm, raised in minute 2."""
    region = region_of(camera("ridge", (0, -10)))
    region.show(range(3), HERE)
    return region


def first(region):
    return region.alarms()[0]


def acknowledge(region, name, **more):
    token = CALLER.set(Caller(name, ("operator",)))
    try:
        request = pb.AcknowledgeAlarmRequest(id=first(region).id, **more)
        return region.api.AcknowledgeAlarm(request).alarm
    finally:
        CALLER.reset(token)


def test_who_did_what_and_when_is_kept_and_a_repeat_adds_nothing(region):
    for region.minute, name in [(3, "day shift"), (4, "day shift"), (5, "chief")]:
        acknowledge(region, name, note=f"{name} here", label=pb.LABEL_WILDFIRE)
    region.minute = 90
    for _ in range(2):
        alarm = region.set(first(region), "resolved", note="out")
    kept = [((seconds(c.time) - LONG_AGO_S) / 60, c.operator, c.note) for c in alarm.history]
    assert list(zip(actions(alarm), kept, strict=True)) == [
        ("raised", (2, "", "")),
        ("labelled", (3, "day shift", "")),
        ("acknowledged", (3, "day shift", "day shift here")),
        ("acknowledged", (5, "chief", "chief here")),
        ("resolved", (90, "local", "out")),
    ]
    assert alarm.acknowledgement.operator == "day shift"
    assert len(region.told) == 4


def test_an_acknowledgement_that_crosses_a_dismissal_is_kept_and_a_wildfire_overrules_it(region):
    region.set(first(region), "dismissed", "cloud_or_fog")
    assert acknowledge(region, "slow").acknowledgement.operator == "slow"
    assert region.states() == ["dismissed"]
    assert acknowledge(region, "chief", label=pb.LABEL_WILDFIRE).label == pb.LABEL_WILDFIRE
    assert region.states() == ["acknowledged"]


def test_a_drifting_plume_that_breaks_up_is_one_alarm_through_restarts(region):
    for minute in range(3, 80):
        if minute % 20 == 0:
            region.restart()
        right, top = 120 + 4 * minute, 200 - minute
        puff = (
            right + 5,
            top - 45 * (minute // 7 % 2),
            right + 35,
            top + 30 - 45 * (minute // 7 % 2),
        )
        region.show([minute], (100, top, right, 220), puff)
    [alarm] = region.alarms()
    assert seconds(alarm.last_seen_time) == LONG_AGO_S + 79 * 60
    assert len(alarm.plumes) <= 3
    times = [(seconds(look.time) - LONG_AGO_S) / 60 for look in alarm.plumes[0].looks]
    assert (len(times), times[:3], times[-2:]) == (60, [0, 1, 2], [78, 79])


def test_a_dismissed_plume_does_not_come_back_and_a_fire_elsewhere_still_alarms(region):
    region.set(first(region), "dismissed", "chimney")
    region.show(range(3, 10), HERE)
    region.show(range(10, 50, 5))
    region.restart()
    region.show(range(50, 55), HERE, ELSEWHERE)
    assert region.states() == ["dismissed", "open"]
    assert region.alarms()[1].box.x1 == ELSEWHERE[0]


@pytest.mark.parametrize(
    ("state", "label", "expected"),
    [
        ("open", "", ["open"]),
        ("acknowledged", "wildfire", ["acknowledged"]),
        ("dismissed", "", ["dismissed", "open"]),
        ("acknowledged", "chimney", ["acknowledged", "open"]),
        ("acknowledged", "planned_burn", ["acknowledged", "open"]),
        ("resolved", "wildfire", ["resolved", "open"]),
    ],
)
def test_smoke_beside_an_alarm_joins_it_only_while_that_may_be_a_live_fire(
    region, state, label, expected
):
    region.set(first(region), state, label)
    region.show(range(3, 8), HERE, BESIDE)
    region.restart()
    region.show(range(8, 10), HERE, BESIDE)
    assert region.states() == expected
    assert sum(len(alarm.plumes) for alarm in region.alarms()) == 2


@pytest.mark.parametrize("false_plume", [[], [HERE]], ids=["vanished", "steady"])
def test_a_false_alarm_that_was_left_open_does_not_absorb_a_fire_beside_it(region, false_plume):
    region.show(range(3, 20), *false_plume)
    region.show(range(20, 23), *false_plume, BESIDE)
    assert region.states() == ["open", "open"]


def test_a_fire_in_front_of_a_dismissed_fog_bank_alarms(region):
    fog = (300, 100, 630, 300)
    region.show(range(3, 6), fog)
    region.set(region.alarms()[1], "dismissed", "cloud_or_fog")
    region.show(range(6, 9), fog, ELSEWHERE)
    assert region.states() == ["open", "dismissed", "open"]


def test_a_huge_plume_does_not_reach_out_to_a_small_one_in_its_view(region):
    for minute in range(3, 16):
        region.show([minute], (100, 230 - 15 * minute, 100 + 20 * minute, 220))
    region.show(range(16, 19), (100, 0, 400, 220), ELSEWHERE)
    assert region.states() == ["open", "open"]


@pytest.mark.parametrize(
    ("state", "label", "expected"),
    [
        ("dismissed", "chimney", "open"),
        ("acknowledged", "chimney", "open"),
        ("resolved", "", "open"),
        ("dismissed", "planned_burn", "dismissed"),
        ("acknowledged", "wildfire", "acknowledged"),
    ],
)
def test_a_written_off_plume_that_grows_manyfold_is_reopened(region, state, label, expected):
    region.set(first(region), state, label)
    for minute in range(3, 30):
        region.show([minute], (100, 200 - 2 * minute, 120 + 2 * minute, 220))
        assert minute > 20 or region.states() == [state]
    assert region.states() == [expected]


def test_a_resolved_wildfire_that_flares_up_again_is_reopened(region):
    def burn(sizes):
        for size in sizes:
            region.show([region.minute + 1], (100, 220 - size, 100 + size, 220))

    burn([40, 80, 80, 40, 20, 20, 20])
    region.set(first(region), "resolved", "wildfire")
    burn([20] * 15)
    assert region.states() == ["resolved"]
    burn([40, 80, 80, 80])
    assert region.states() == ["open"]


def test_a_fire_that_takes_over_from_a_dismissed_cloud_gets_its_own_bearing(region):
    region.set(first(region), "dismissed", "cloud_or_fog")
    for minute in range(3, 28):
        region.show([minute], (76 + 9 * minute, 200, 96 + 9 * minute, 220))
    for minute, grown in enumerate(range(0, 50, 5), 28):
        region.show([minute], (310 - grown, 200 - grown, 330 + grown, 220))
    region.restart()
    region.show([38], (260, 150, 380, 220))
    for alarm in (region.told[-1], first(region)):
        assert (actions(alarm)[-1], alarm.plumes[0].bearing.azimuth_deg) == ("reopened", 0)


def test_an_alarm_outlives_a_blind_camera_and_its_fire_is_known_again(region):
    region.set(first(region), "acknowledged")
    region.minute = 600
    region.restart()
    assert region.states() == ["acknowledged"]
    region.show(range(600, 604), HERE)
    [alarm] = region.alarms()
    assert (alarm.state, seconds(alarm.last_seen_time)) == (first(region).state, region.clock())
    assert actions(alarm) == ["raised", "acknowledged"]


@pytest.mark.parametrize(("label", "count"), [("wildfire", 1), ("", 2)])
def test_after_hours_of_empty_frames_only_a_known_fire_is_the_same_alarm(region, label, count):
    region.set(first(region), "acknowledged", label)
    region.show(range(10, 300, 15))
    region.show(range(300, 303), HERE)
    assert len(region.alarms()) == count


def test_an_ignition_where_a_wildfires_smoke_drifted_the_day_before_alarms(region):
    region.set(first(region), "acknowledged", "wildfire")
    for minute in range(3, 40):
        region.show([minute], HERE, (110 + 8 * minute, 200, 140 + 8 * minute, 230))
    assert region.states() == ["acknowledged"]
    region.show(range(1440, 1443), HERE, (400, 200, 420, 220))
    assert region.states() == ["acknowledged", "open"]


def test_a_views_sensitivity_takes_the_place_of_the_sites(region_of):
    keen = {"name": "keen", "push": True, "sensitivity": "high"}
    region, bundle = (
        region_of(keen, {"name": "dull", "push": True}, sensitivity="low"),
        Bundle(SHIPPED),
    )
    region.raiser = Raiser(region.ledger, rules_by_view(bundle, region.ledger.site))
    score = fmean(Rule.of(bundle, level).alarm_without_past for level in ("low", "high"))
    for view in ("keen/main", "dull/main"):
        region.take(verdict(minute, HERE, view=view, score=score) for minute in range(8))
    assert [alarm.view for alarm in region.alarms()] == ["keen/main"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"state": pb.ALARM_STATE_HIDDEN}, "state must be"),
        ({"label": 99}, "label"),
        ({"note": "x" * 501}, "at most 500"),
        ({"position": {"latitude": float("nan")}, "label": pb.LABEL_OTHER}, "latitude"),
        ({"position": {"error_m": -1}}, "error_m"),
    ],
)
def test_a_bad_change_changes_nothing(region, change, cause):
    before = first(region)
    with pytest.raises(InputError, match=cause):
        region.api.UpdateAlarm(pb.UpdateAlarmRequest(id=before.id, **change))
    assert first(region) == before


def test_a_verdict_that_waited_for_the_database_raises_a_late_alarm(region):
    region.minute = 15
    region.show(range(3, 6), HERE, ELSEWHERE)
    assert [alarm.late for alarm in region.alarms()] == [False, True]
