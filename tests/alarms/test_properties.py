"""What holds for any geometry, and for any order of events."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plumewatch.alarm_manager.locating.bearings import Lens, foot_x, turn
from plumewatch.alarm_manager.locating.positions import heading, locate
from plumewatch.v1 import alarms_pb2 as pb
from tests.alarms.region import EARTH, Burn, actions, camera

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
degrees = st.floats(0, 360)
places = st.builds(pb.Point, latitude=st.floats(-75, 75), longitude=st.floats(-180, 180))


def bearing_to(fire, direction_deg, distance_m, off_deg=0, error_deg=2):
    """From a tower that lies in that direction from the fire."""
    longitude, latitude, back = EARTH.fwd(fire.longitude, fire.latitude, direction_deg, distance_m)
    origin, azimuth_deg = pb.Point(latitude=latitude, longitude=longitude), (back + off_deg) % 360
    return pb.Bearing(origin=origin, azimuth_deg=azimuth_deg, error_deg=error_deg, range_m=40_000)


@seeded
@given(degrees, st.floats(1, 360), st.floats(0, 1999))
def test_bearings_stay_on_the_compass_and_grow_to_the_right(azimuth_deg, fov_deg, x):
    lens = Lens(azimuth_deg, 2, fov_deg, 2000)
    assert 0 <= lens.bearing(x) < 360
    assert turn(lens.bearing(x), lens.bearing(x + 1)) > 0
    for edge, side in ((0, -1), (1000, 0), (2000, 1)):
        assert turn(lens.bearing(edge), azimuth_deg + side * fov_deg / 2) == pytest.approx(
            0, abs=1e-6
        )


def test_the_lens_is_a_pinhole_and_not_a_ruler():
    assert Lens(0, 2, 90, 1000).bearing(750) == pytest.approx(math.degrees(math.atan(0.5)))


@seeded
@given(st.floats(0, 1), st.floats(10, 50), st.floats(10, 40))
def test_the_foot_of_a_growing_plume_is_found_however_it_leans(lean, width, growth):
    widths = [width + growth * step for step in range(5)]
    boxes = [(500 - lean * each, 0, 500 + (1 - lean) * each, 50) for each in widths]
    assert foot_x(boxes) == pytest.approx(500, abs=1)


@seeded
@given(places, degrees, st.floats(40, 140), st.tuples(*[st.floats(1000, 30_000)] * 2))
def test_true_bearings_give_the_true_place_anywhere_on_earth(fire, direction, apart, distances):
    bearings = [bearing_to(fire, direction + n * apart, each) for n, each in enumerate(distances)]
    for order in (bearings, bearings[::-1]):
        assert heading(fire, locate(order))[1] < 5


@seeded
@given(
    places,
    degrees,
    st.lists(st.tuples(st.floats(5000, 25_000), st.floats(-1.8, 1.8)), min_size=2, max_size=5),
)
def test_the_error_holds_the_fire_while_each_bearing_is_within_its_cone(fire, direction, towers):
    position = locate(
        [bearing_to(fire, direction + 70 * n, *each) for n, each in enumerate(towers)]
    )
    assert heading(fire, position)[1] <= position.error_m


@seeded
@given(places, degrees, st.floats(-14, 14), st.sampled_from([0, 180]))
def test_bearings_near_parallel_or_pointing_away_give_no_position(fire, direction, apart, side):
    one = bearing_to(fire, direction, 9000)
    assert locate([one]) is None
    assert locate([one, bearing_to(fire, direction + side + apart, 15_000)]) is None
    assert locate([one, bearing_to(fire, direction + 90, 15_000, off_deg=180)]) is None
    assert locate([one, bearing_to(fire, direction + 90, 41_000)]) is None


def test_one_wrong_bearing_among_four_is_left_out():
    fire = pb.Point(latitude=45, longitude=7)
    position = locate([bearing_to(fire, 70 * n, 10_000, off_deg=15 * (n == 1)) for n in range(4)])
    assert (position.towers, round(heading(fire, position)[1])) == (3, 0)


@pytest.mark.parametrize("seed", range(8))
def test_repeats_restarts_and_backlogs_give_one_alarm_a_fire_and_lose_no_acknowledgement(
    region_of, seed
):
    chance = random.Random(seed)
    region = region_of(camera("s", (0, -12)), camera("w", (-12, 0)), camera("ne", (10, 8)))
    fires = [
        Burn(
            (east + chance.uniform(-0.4, 0.4), north), chance.randrange(4), chance.uniform(200, 400)
        )
        for east, north in [(-2, 2), (2.5, -2)][: 1 + seed % 2]
    ]
    frames = region.verdicts(range(8), *fires)
    frames += chance.sample(frames, 6)
    frames.sort(key=lambda each: each.keyframe.frame + chance.choice([0, 0, 1.5, 6]))
    acknowledged = set()
    for each in frames:
        region.take([each])
        if chance.random() < 0.2:
            region.restart()
        if chance.random() < 0.2 and (alarms := region.alarms()):
            acknowledged.add(region.set(chance.choice(alarms), "acknowledged").id)

    alarms = region.alarms()
    assert [len(alarm.plumes) for alarm in alarms] == [3] * len(fires)
    assert all(min(map(fire.missed_by_m, alarms)) < 100 for fire in fires)
    for alarm in map(region.records.get, acknowledged):
        assert "acknowledged" in actions(alarm)
        while alarm.merged_into:
            alarm = region.records.get(alarm.merged_into)
        assert alarm.state == pb.ALARM_STATE_ACKNOWLEDGED
