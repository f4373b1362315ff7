"""One alarm a fire across views and towers, and where it is."""

import math
import random
from dataclasses import replace

import pytest

from plumewatch.v1 import alarms_pb2 as pb
from tests.alarms.region import Burn, actions, camera, point, views

SOUTH, WEST, NORTH_EAST = camera("s", (0, -10)), camera("w", (-10, 0)), camera("ne", (7, 7))
FIRE = Burn()


def test_three_towers_place_a_leaning_plume_10_km_away_within_200_m(region_of):
    region, fire = region_of(SOUTH, WEST, NORTH_EAST), Burn(size_m=150, growth_m=150)
    region.watch(range(12), fire)
    [alarm] = region.alarms()
    assert (views(alarm), alarm.position.towers) == (["ne", "s", "w"], 3)
    assert fire.missed_by_m(alarm) < min(200, alarm.position.error_m)
    assert actions(alarm)[:4] == ["raised", "joined", "located", "joined"]
    assert actions(alarm).count("raised") == 1


def test_the_error_allows_for_azimuths_that_were_typed_wrong(region_of):
    region = region_of(SOUTH, WEST, NORTH_EAST)
    wrong = zip(region.cameras, (1.9, -1.9, 1.9), strict=True)
    region.cameras = [entry | {"azimuth_deg": entry["azimuth_deg"] + off} for entry, off in wrong]
    region.watch(range(4), FIRE)
    [alarm] = region.alarms()
    assert 100 < FIRE.missed_by_m(alarm) < alarm.position.error_m < 1000


def test_two_cameras_on_one_mast_give_one_alarm_with_a_bearing_and_no_position(region_of):
    region = region_of(camera("a", (0, -10), turn_deg=-20), camera("b", (0.01, -10), turn_deg=20))
    region.watch(range(6), FIRE)
    [alarm] = region.alarms()
    assert [plume.bearing.tower for plume in alarm.plumes] == ["a", "a"]
    assert not alarm.HasField("position")


def test_overlapping_views_keep_two_fires_apart(region_of):
    region = region_of(camera("a", (0, -10), turn_deg=-10), camera("b", (0, -10), turn_deg=10))
    region.watch(range(6), Burn((-1.5, 0)), Burn((1.5, 0)))
    assert [views(alarm) for alarm in region.alarms()] == [["a", "b"]] * 2


@pytest.mark.parametrize(("east_km", "expected_deg"), [(-0.1, 359.4), (0.1, 0.6)])
def test_bearings_wrap_at_north(region_of, east_km, expected_deg):
    region = region_of(
        camera("a", (0, -10), turn_deg=-20), camera("b", (0, -10), turn_deg=20), WEST
    )
    fire = Burn((east_km, 0))
    region.watch(range(4), fire)
    [alarm] = region.alarms()
    bearings = [plume.bearing.azimuth_deg for plume in alarm.plumes[:2]]
    assert bearings == pytest.approx([expected_deg] * 2, abs=0.1)
    assert fire.missed_by_m(alarm) < 30


@pytest.mark.parametrize("other_km", [(1, -12), (0.5, 10), (0, -20)], ids=str)
def test_near_parallel_bearings_give_one_alarm_and_no_position(region_of, other_km):
    region = region_of(SOUTH, camera("other", other_km))
    region.watch(range(4), FIRE)
    [alarm] = region.alarms()
    assert (views(alarm), alarm.HasField("position")) == (["other", "s"], False)


def test_a_backlog_is_grouped_by_capture_time_and_not_by_arrival(region_of):
    region = region_of(SOUTH, WEST)
    earlier, later = Burn(seen_by=["w"]), Burn(start=300)
    frames = region.verdicts(range(5), earlier) + region.verdicts(range(10, 300, 15))
    frames += region.verdicts(range(300, 305), later)
    region.take(each for each in frames if each.keyframe.view == "s/main")
    region.minute = 600
    region.take(each for each in frames if each.keyframe.view == "w/main")
    assert [views(alarm) for alarm in region.alarms()] == [["s", "w"], ["w"]]


# The bearing from s to the one crosses the bearing from w to the other, at (0, 0).
NORTHERN, EASTERN = Burn((0, 4), seen_by=["s"]), Burn((4, 0), seen_by=["w"])


@pytest.mark.parametrize("other", [{"start": 25}, {"size_m": 1500}], ids=str)
def test_plumes_of_different_age_or_size_are_not_merged_where_their_bearings_cross(
    region_of, other
):
    region = region_of(SOUTH, WEST)
    region.watch(range(29), NORTHERN, replace(EASTERN, **other))
    first, second = region.alarms()
    assert not any(alarm.HasField("position") for alarm in (first, second))
    assert second.maybe_same_as == [first.id]


def test_a_ghost_is_withdrawn_when_in_doubt_and_a_third_tower_sorts_the_fires_out(region_of):
    region = region_of(SOUTH, WEST, camera("far", (12, 9)))
    fires = Burn((0, 4)), Burn((4, 0))
    region.watch(range(3), NORTHERN, EASTERN)
    [ghost] = region.alarms()
    assert ghost.position.towers == 2
    region.set(ghost, "acknowledged", note="crew sent")

    region.watch(range(3, 6), *(replace(fire, seen_by=["s", "w"]) for fire in fires))
    kept, part = region.alarms()[:2]
    assert part.id in kept.maybe_same_as and kept.id in part.maybe_same_as
    assert not any(alarm.HasField("position") for alarm in region.alarms())

    region.watch(range(6, 9), *fires)
    first, second = region.alarms()
    assert (first.id, first.acknowledgement.note) == (ghost.id, "crew sent")
    assert region.states() == ["acknowledged", "open"]
    assert max(fires[0].missed_by_m(first), fires[1].missed_by_m(second)) < 50


def test_a_later_fire_leaves_a_two_tower_position_alone(region_of):
    region, second = region_of(SOUTH, WEST), Burn((3, 3), start=12)
    region.watch(range(16), FIRE, second)
    one, other = region.alarms()
    assert max(FIRE.missed_by_m(one), second.missed_by_m(other)) < 50
    assert "split" not in actions(one)


def test_towers_that_see_it_much_later_are_joined_to_the_first_alarm(region_of):
    region = region_of(SOUTH, WEST, NORTH_EAST)
    region.watch(range(0, 40, 2), replace(FIRE, seen_by=["s"]))
    [first] = region.alarms()
    region.watch(range(40, 44), FIRE)
    [alarm] = region.alarms()
    assert (alarm.id, alarm.position.towers) == (first.id, 3)
    [merged] = region.alarms("merged")
    assert region.set(merged, "acknowledged").id == first.id
    assert region.states() == ["acknowledged"]


def ring_of_30_views():
    """Ten towers, with three overlapping presets each."""
    spots = [(0.63 * n + 0.2, 11 + n % 4 * 2) for n in range(10)]
    return [
        camera(
            f"t{n}-{side}", (km * math.sin(angle), km * math.cos(angle)), turn_deg=35 * (side - 1)
        )
        for n, (angle, km) in enumerate(spots)
        for side in range(3)
    ]


@pytest.mark.parametrize(
    ("huge", "seed"),
    [(Burn(growth_m=2000), 0), (Burn(size_m=9000), 1)],
    ids=["growing", "already huge"],
)
def test_one_huge_plume_in_30_views_is_one_alarm_and_a_second_ignition_is_another(
    region_of, huge, seed
):
    region = region_of(*random.Random(seed).sample(ring_of_30_views(), 30))
    region.watch(range(11), huge)
    [alarm] = region.alarms()
    assert len(set(views(alarm))) >= 26
    assert huge.missed_by_m(alarm) < alarm.position.error_m
    assert len({told.id for told in region.told}) <= 3
    region.set(alarm, "acknowledged", "wildfire")

    second = Burn((-7, 5), start=11)
    region.watch(range(11, 15), huge, second)
    assert region.states() == ["acknowledged", "open"]
    assert second.missed_by_m(region.alarms()[1]) < 200


def test_districts_are_those_of_the_cameras_and_of_the_position(region_of):
    square = [point(-1, -1), point(1, -1), point(1, 1), point(-1, 1)]
    elsewhere = [point(5, 5), point(6, 5), point(6, 6)]
    districts = [{"name": "middle", "area": square}, {"name": "far", "area": elsewhere}]
    region = region_of(SOUTH | {"district": "south"}, WEST, districts=districts)
    region.watch(range(3), FIRE)
    assert [list(told.districts) for told in region.told] == [["south"], ["middle", "south"]]


def test_an_operators_place_merge_and_split_stand_and_are_passed_on(region_of):
    region = region_of(SOUTH, WEST, NORTH_EAST)
    region.watch(range(3), NORTHERN, EASTERN)
    [ghost] = region.alarms()
    request = pb.SplitAlarmRequest(id=ghost.id, plume=ghost.plumes[1].id)
    part = region.api.SplitAlarm(request).alarm
    assert region.api.SplitAlarm(request).alarm == part
    assert [told.HasField("position") for told in region.told[-2:]] == [False, False]

    region.set(ghost, position=pb.Position(**point(0, 4.2), error_m=100))
    assert NORTHERN.missed_by_m(region.told[-1]) == pytest.approx(200, abs=1)
    region.watch(range(3, 7), replace(NORTHERN, seen_by=["s", "ne"]), EASTERN)
    placed, part = region.alarms()
    assert (views(placed), views(part)) == (["ne", "s"], ["w"])
    assert placed.position.source == pb.POSITION_SOURCE_OPERATOR

    region.set(placed, "acknowledged", "wildfire")
    whole = region.api.MergeAlarms(pb.MergeAlarmsRequest(id=part.id, other_id=placed.id)).alarm
    assert (whole.position, whole.label) == (placed.position, pb.LABEL_WILDFIRE)
    assert region.states() == ["acknowledged"]
    assert [told.merged_into for told in region.told[-2:]] == ["", part.id]
