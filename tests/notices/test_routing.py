"""Who hears what of an alarm, and when."""

import pytest

from plumewatch.v1.alarms_pb2 import Change, Position
from tests.notices.agency import CONSOLE, NOON_S, alarm, webhook
from tests.services.footage import verdict

TAKEN = {"state": "ALARM_STATE_ACKNOWLEDGED"}
CONFIRMED = {**TAKEN, "label": "LABEL_WILDFIRE"}


def position(north_m=0, source="TOWERS", error_m=150):
    latitude = 34 + north_m / 111_000
    return Position(
        latitude=latitude, longitude=-117, error_m=error_m, source=f"POSITION_SOURCE_{source}"
    )


@pytest.fixture
def agency(open_agency):
    return open_agency(
        [
            webhook("desk"),
            webhook("south", districts=["south"]),
            webhook("crew", states=["confirmed"], districts=["north"]),
            webhook("chief", states=["escalated"]),
        ]
    )


def test_crews_get_only_what_an_operator_confirmed_and_then_all_that_follows(agency):
    agency.change(alarm(1))
    agency.change(alarm(1, state="ALARM_STATE_DISMISSED", label="LABEL_CLOUD_OR_FOG"))
    agency.change(alarm(2))
    agency.change(alarm(2, **TAKEN))
    assert agency.types("crew") == []
    for _ in range(2):
        agency.change(alarm(2, **CONFIRMED))
    agency.change(alarm(2, **CONFIRMED, position=position(source="OPERATOR")))
    agency.change(alarm(2, state="ALARM_STATE_DISMISSED", label="LABEL_PLANNED_BURN"))
    agency.wait(3600)
    assert agency.types("crew") == ["confirmed", "placed", "dismissed"]
    assert agency.outbox("crew")[1].lines[0] == "At 34.00000, -117.00000 within 150 m"
    assert agency.types("desk")[2:] == ["opened", "acknowledged", *agency.types("crew")]
    assert agency.types("south") == agency.types("chief") == []


def test_a_district_hears_when_the_fire_turns_out_to_be_in_it(agency):
    agency.change(alarm(**TAKEN))
    assert agency.types("south") == []
    agency.change(alarm(**TAKEN, districts=["north", "south"]))
    assert agency.types("south") == agency.types("desk") == ["acknowledged"]


def test_an_alarm_in_no_district_goes_to_all_and_a_hidden_one_to_none(agency):
    agency.change(alarm(districts=[], state="ALARM_STATE_HIDDEN"))
    agency.wait(3600)
    assert agency.types("desk") == []
    agency.change(alarm(districts=[]))
    assert agency.types("south") == agency.types("desk") == ["opened"]


def test_an_unacknowledged_alarm_escalates_once_for_each_opening(agency):
    agency.change(alarm(1))
    agency.change(alarm(2))
    agency.wait(299)
    agency.change(alarm(2, **TAKEN))
    assert agency.types("chief") == []
    agency.wait(1)
    agency.wait(3600)
    assert [notice.title for notice in agency.outbox("chief")] == ["NOT ACKNOWLEDGED: alarm 1"]
    agency.change(alarm(1, state="ALARM_STATE_DISMISSED"))
    agency.change(alarm(1))
    agency.wait(300)
    assert agency.types("chief") == ["escalated", "dismissed", "reopened", "escalated"]
    assert agency.types("desk").count("escalated") == 2


def test_a_wildfire_that_reopens_is_not_told_as_newly_confirmed(agency):
    agency.change(alarm(**CONFIRMED))
    agency.change(alarm(state="ALARM_STATE_RESOLVED", label="LABEL_WILDFIRE"))
    agency.change(alarm(label="LABEL_WILDFIRE"))
    assert agency.types("crew") == ["confirmed", "resolved", "reopened"]


def test_a_reopened_alarm_is_told_with_the_frame_that_reopened_it(agency):
    agency.change(alarm(frame=2), verdict(2, view="cam0/main"))
    agency.change(alarm(frame=2, state="ALARM_STATE_DISMISSED"))
    agency.change(alarm(frame=30), verdict(30, view="cam0/main"))
    agency.wait(300)
    frames = [notice.picture.frame_key for notice in agency.outbox("desk") if notice.picture]
    assert frames == ["working/2.picture", "working/30.picture", "working/30.picture"]


def test_those_who_followed_a_merged_alarm_follow_the_whole(agency):
    agency.change(alarm(1, position=position()))
    agency.change(alarm(2, **CONFIRMED))
    agency.change(alarm(2, state="ALARM_STATE_MERGED", merged_into="alarm-1"))
    agency.change(alarm(1, position=position(900, "OPERATOR")))
    _, merged, placed = agency.outbox("crew")
    assert merged.title == "Alarm 2 is now part of alarm 1"
    assert merged.link == f"{CONSOLE}/alarms/alarm-1" and merged.lines[0].startswith("At 34.0000")
    assert (placed.type, placed.subject) == ("alarm.placed", "alarm-1")


def test_followers_pass_to_the_whole_when_it_has_itself_just_been_merged(agency):
    for number, fields in [(1, TAKEN), (2, TAKEN), (3, {})]:
        agency.change(alarm(number, **fields))
    agency.wait(300)
    for number in (2, 3):
        agency.change(alarm(number, state="ALARM_STATE_MERGED", merged_into=f"alarm-{number - 1}"))
    agency.change(alarm(1, state="ALARM_STATE_RESOLVED"))
    assert [notice.title for notice in agency.outbox("chief")][1:] == [
        "Alarm 3 is now part of alarm 1",
        "Alarm 1 resolved",
    ]


def test_a_tower_is_told_by_the_bearing_that_places_the_fire(agency):
    seen = alarm(views=2)
    at_the_edge, whole = (plume.bearing for plume in seen.plumes)
    at_the_edge.error_deg, whole.tower, whole.azimuth_deg = 20, at_the_edge.tower, 12
    agency.change(seen)
    assert agency.outbox("desk")[0].lines[0] == "Bearing 012 +/-2 deg (N) from t0"


def test_a_fire_seen_from_30_views_is_summarised_and_hides_no_other(agency):
    agency.change(alarm(1))
    agency.change(alarm(1, **TAKEN))
    for views in range(2, 31):
        agency.wait(30)
        agency.change(alarm(1, views, **TAKEN, position=position(north_m=views)))
    agency.change(alarm(2, **TAKEN))
    assert agency.outbox("desk")[-1].subject == "alarm-2"
    agency.wait(600)
    agency.wait(3600)
    told = [notice for notice in agency.outbox("desk") if notice.subject == "alarm-1"]
    assert [(notice.time_s - NOON_S, notice.type) for notice in told] == [
        (0, "alarm.opened"),
        (0, "alarm.acknowledged"),
        (30, "alarm.located"),
        (630, "alarm.updated"),
        (1470, "alarm.updated"),
    ]
    assert "Seen by 30 views" in told[-1].text
    assert [notice.data["sequence"] for notice in told] == [1, 2, 3, 4, 5]


def test_a_rough_position_is_followed_by_the_better_one(agency):
    agency.change(alarm(position=position(error_m=4000)))
    agency.change(alarm(position=position()))
    agency.wait(120)
    assert [notice.lines[0].split()[-2] for notice in agency.outbox("desk")] == ["4000", "150"]


def test_a_position_that_moves_far_and_a_note_are_passed_on(agency):
    agency.change(alarm(**CONFIRMED, position=position()))
    agency.change(alarm(**CONFIRMED, position=position(2000)))
    agency.wait(120)
    assert agency.outbox("crew")[-1].lines[0].startswith("At 34.018")
    note = Change(action="ACTION_NOTED", operator="ana", note="use the east gate")
    agency.change(alarm(**CONFIRMED, position=position(2000), history=[note]))
    assert agency.types("crew") == ["confirmed", "updated", "updated"]
    assert "use the east gate" in agency.outbox("crew")[-1].text
