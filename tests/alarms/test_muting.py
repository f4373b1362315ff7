"""Exclusions, silences, and the exclusions that are suggested."""

import pytest

from plumewatch.alarm_manager.follow_up import FollowUp
from plumewatch.errors import InputError
from plumewatch.runtime.messages import timestamp
from plumewatch.v1 import alarms_pb2 as pb
from plumewatch.v1.events_pb2 import VerdictEvent
from tests.alarms.region import Burn, actions, camera, point, views
from tests.services.footage import LONG_AGO_S

SOUTH, WEST = camera("s", (0, -10)), camera("w", (-10, 0))
STACK, ELSEWHERE = (310, 230, 330, 250), (500, 200, 520, 220)
AROUND_STACK = [{"x": x, "y": y} for x, y in [(0.45, 0.6), (0.55, 0.6), (0.55, 0.72), (0.45, 0.72)]]
AREA = [point(-1, -1), point(1, -1), point(1, 1), point(-1, 1)]


@pytest.fixture
def region(region_of):
    return region_of(SOUTH, WEST)


def exclude(region, polygon=AROUND_STACK, view="s/main"):
    request = pb.CreateExclusionRequest(exclusion={"view": view, "polygon": polygon})
    return region.api.CreateExclusion(request).exclusion


def silence(region, until=60, **place):
    given = pb.Silence(end_time=timestamp(LONG_AGO_S + 60 * until), **place)
    return region.api.CreateSilence(pb.CreateSilenceRequest(silence=given)).silence


def suggested(region):
    return region.api.SuggestExclusions(pb.SuggestExclusionsRequest()).suggestions


def test_what_an_exclusion_hides_is_recorded_and_counted_until_it_is_deleted(region):
    exclusion = exclude(region)
    region.show(range(6), STACK, ELSEWHERE)
    [hidden], [shown] = region.alarms("hidden"), region.alarms()
    assert (hidden.hidden_by, [told.id for told in region.told]) == (exclusion.id, [shown.id])
    assert [alarm.id for alarm in region.records.changed_after(0)] == [shown.id]
    ended = region.api.DeleteExclusion(pb.DeleteExclusionRequest(id=exclusion.id)).exclusion
    assert (ended.hidden_count, ended.ended_by) == (1, "local")
    assert not region.api.ListExclusions(pb.ListExclusionsRequest()).exclusions
    region.show([6], STACK, ELSEWHERE)
    assert actions(region.records.get(hidden.id)) == ["hidden", "raised"]


def test_a_fire_that_grows_out_of_an_exclusion_alarms(region):
    exclude(region)
    for minute in range(12):
        region.show([minute], (310, 230 - 4 * minute, 330 + 4 * minute, 250))
        assert minute > 6 or region.states() == []
    [alarm] = region.alarms("open")
    # It is shown as it was on coming to light, and not as the speck that was hidden.
    assert (alarm.frame, alarm.box) == (alarm.plumes[0].frame, alarm.plumes[0].box)
    assert (alarm.frame, alarm.box.x2) == (9, 366)
    confirming = FollowUp(region.ledger, None, None).claim().verdict
    assert VerdictEvent.FromString(confirming).keyframe.frame == 9


def test_an_excluded_chimney_lends_no_bearing_to_a_fire(region):
    exclude(region)
    region.watch(range(4), Burn(seen_by=["s"]), Burn((3, 0), seen_by=["w"]))
    [alarm] = region.alarms()
    assert (views(alarm), alarm.HasField("position")) == (["w"], False)


def test_a_silence_of_a_view_ends_by_itself_and_what_still_burns_is_raised(region):
    silence(region, until=10, view="s/main")
    region.show(range(10), STACK)
    assert (region.states(), region.told) == ([], [])
    assert region.api.ListSilences(pb.ListSilencesRequest()).silences[0].hidden_count == 1
    region.show([10], STACK)
    assert region.states() == ["open"]
    assert not region.api.ListSilences(pb.ListSilencesRequest()).silences
    assert region.api.ListSilences(pb.ListSilencesRequest(show_ended=True)).silences


def test_a_silence_covers_neither_another_tower_nor_frames_from_before_it(region):
    region.minute = 10
    silence(region, view="s/main")
    region.show(range(3), ELSEWHERE)
    region.watch(range(40, 43), Burn())
    assert [views(alarm) for alarm in region.alarms()] == [["s"], ["s", "w"]]


def test_a_sector_may_span_north(region):
    silence(region, sector={"tower": "s", "from_deg": 350, "to_deg": 10})
    region.watch(range(3), *(Burn((east, 0), seen_by=["s"]) for east in (-4, -1, 1, 4)))
    bearings = {round(alarm.plumes[0].bearing.azimuth_deg) for alarm in region.alarms()}
    assert (bearings, len(region.alarms("hidden"))) == ({338, 22}, 2)


@pytest.mark.parametrize(
    ("burn", "at_once", "after_the_wait"),
    [
        (Burn(), [], []),
        (Burn((0, 3)), ["open"], ["open"]),
        (Burn(seen_by=["s"]), [], ["open"]),
        (Burn((4, 0), seen_by=["s"]), ["open"], ["open"]),
    ],
    ids=["inside", "behind it", "one bearing towards it", "one bearing past it"],
)
def test_an_area_hides_only_what_towers_place_inside_it(region, burn, at_once, after_the_wait):
    silence(region, area=AREA)
    region.watch(range(3), burn)
    for region.minute, expected in [(4, at_once), (5, after_the_wait)]:
        region.raiser.release_held()
        assert region.states() == expected
    assert len(region.alarms("hidden", "open")) == 1


@pytest.mark.parametrize(
    "place",
    [{"area": AREA}, {"sector": {"tower": "s", "from_deg": 358, "to_deg": 2}}],
    ids=["area", "sector"],
)
def test_a_fire_that_appears_beside_a_silenced_burn_has_its_own_alarm(region, place):
    silence(region, **place)
    burn = Burn(seen_by=["s", "w"] if "area" in place else ["s"])
    region.watch(range(10), burn, Burn((1.5, 15), start=4, size_m=600, seen_by=["s"]))
    [alarm], [_] = region.alarms(), region.alarms("hidden")
    assert [round(plume.bearing.azimuth_deg) for plume in alarm.plumes] == [3]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda r: exclude(r, view="s"), "CAMERA/VIEW"),
        (lambda r: exclude(r, AROUND_STACK[:2]), "from 3 to 200"),
        (lambda r: exclude(r, [AROUND_STACK[n] for n in (0, 2, 1, 3)]), "not cross"),
        (lambda r: exclude(r, [{"x": 300, "y": 200}] * 3), "from 0 to 1"),
        (lambda r: silence(r), "exactly one"),
        (lambda r: silence(r, view="s/main", area=AREA), "exactly one"),
        (lambda r: silence(r, until=0, view="s/main"), "in the future"),
        (lambda r: silence(r, until=10**6, view="s/main"), "31 days"),
        (lambda r: silence(r, sector={"tower": "x", "to_deg": 9}), "no tower"),
        (lambda r: silence(r, sector={"tower": "s"}), "must differ"),
        (lambda r: silence(r, area=[{"latitude": 117}] * 3), "latitude"),
    ],
)
def test_one_that_could_not_work_is_refused(region, make, cause):
    with pytest.raises(InputError, match=cause):
        make(region)


def recur(region, day, box, state, label=""):
    region.show(range(1440 * day, 1440 * day + 3), box)
    region.set(region.alarms()[-1], state, label)


def test_three_dismissals_at_one_place_suggest_an_exclusion_that_waits_for_approval(region):
    for day, box in enumerate([STACK, ELSEWHERE, (313, 228, 334, 250), STACK, STACK]):
        assert len(suggested(region)) == (day > 3)
        recur(region, day, box, "dismissed", "chimney")
    [suggestion] = suggested(region)
    assert (len(suggestion.alarm_ids), len(region.alarms())) == (4, 5)
    exclude(region, suggestion.polygon, suggestion.view)
    region.show(range(9000, 9003), STACK)
    assert (len(region.alarms("hidden")), list(suggested(region))) == (1, [])


def test_none_is_suggested_where_a_wildfire_burned(region):
    for day in range(3):
        recur(region, day, STACK, "dismissed")
    assert suggested(region)
    recur(region, 3, STACK, "resolved", "wildfire")
    assert not suggested(region)
