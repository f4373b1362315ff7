"""Timelines of coverage: three towers of two views, from one minute past noon."""

import io

import PIL.Image
import pytest

from plumewatch.alarm_manager.coverage import sweep
from plumewatch.errors import InputError
from plumewatch.runtime.faults import NotFound
from plumewatch.runtime.metrics import REGISTRY
from plumewatch.v1.ingest_pb2 import View, ViewReport
from tests.notices.towers import CAMERAS, RECEIVERS, Towers
from tests.services.footage import CLEAR, stills

EAST, WEST = "ridge/east", "ridge/west"
OUTAGE, OVER = "Plumewatch outage: fires may be missed", "The Plumewatch outage is over"


@pytest.fixture
def towers(open_agency):
    towers = Towers(open_agency(RECEIVERS, CAMERAS))
    towers.run(1)
    assert set(towers.states().values()) == {"watching"}
    return towers


def history(towers, **query):
    return towers.agency.get(f"coverage/views/{EAST}/history", **query)


def past_states(towers):
    return [period["state"] for period in history(towers)["periods"]][::-1]


@pytest.mark.parametrize("fault", ["unreachable", "silent", "frozen", "stuck", "blacked_out"])
def test_a_blind_tower_gets_one_notice_and_one_when_it_is_back(towers, fault):
    towers.faults[EAST] = fault
    towers.run(0.5)
    assert next(iter(towers.states().items())) == (EAST, fault)
    towers.faults[WEST] = fault
    towers.run(8.5)
    del towers.faults[EAST]
    towers.run(1)
    del towers.faults[WEST]
    towers.run(8)
    assert towers.told() == [
        (2.5, "Tower ridge: 2 of 2 views blind"),
        (16.5, "Tower ridge: 2 views back"),
    ]
    assert towers.told("north") == towers.told("crew") == []
    assert past_states(towers) == ["watching", fault, "watching"]


def test_a_blip_is_kept_but_not_told_and_flapping_is_told_once(towers):
    def blip(then_minutes):
        towers.faults[EAST] = "unreachable"
        towers.run(0.5)
        towers.faults.clear()
        towers.run(then_minutes)

    blip(6)
    blip(6)
    assert towers.told() == [] and past_states(towers).count("unreachable") == 2
    for _ in range(12):
        blip(1)
    assert [title for _, title in towers.told()] == ["Tower ridge: 1 of 2 views blind"]
    towers.run(5)
    assert [title for _, title in towers.told()][1:] == ["Tower ridge: 1 view back"]


def test_a_view_whose_frames_get_no_verdicts_is_blind(towers):
    towers.unanalysed.add(EAST)
    towers.run(2)
    assert towers.states()[EAST] == "watching"
    towers.run(6)
    assert towers.states()[EAST] == "not_analysed"
    assert towers.agency.get("coverage")["outage"] is None
    (notice,) = towers.agency.outbox("desk")
    assert notice.lines == [
        "ridge/east: not being analysed since 12:03 PDT, 1 Jul (frames come, but no verdicts)"
    ]


def test_night_and_fog_reduce_coverage_and_raise_no_notice(towers):
    towers.foggy.add(WEST)
    towers.run(10)
    assert towers.states()[WEST] == "low_visibility"
    assert towers.agency.get("coverage")["levels"] == {
        "blind": 0,
        "unknown": 0,
        "reduced": 1,
        "full": 5,
    }
    towers.agency.time.now_s += 8 * 3600 + 5 * 60  # 20:16, and the sun set at 20:02
    towers.faults[EAST] = "blacked_out"
    towers.run(5)
    states = towers.states()
    assert (states[EAST], states[WEST], states["peak/east"]) == ("night", "night", "watching")
    towers.run(15)
    assert set(towers.states().values()) == {"night"}
    assert towers.told() == []


def test_dusk_does_not_mend_a_blacked_out_view(towers):
    towers.agency.time.now_s += 7 * 3600 + 50 * 60
    towers.faults[EAST] = "blacked_out"
    towers.run(25, step_s=60)
    assert towers.states()[EAST] == "night"
    assert [title for _, title in towers.told()] == ["Tower ridge: 1 of 2 views blind"]


@pytest.mark.parametrize(
    ("down", "state", "cause"),
    [
        ("triton", "not_analysed", "Triton"),
        ("ingest", "unreported", "Ingest does not report"),
        ("kafka", "unreported", "Kafka"),
        ("s3", "not_analysed", "S3"),
        ("ingest's s3", "not_analysed", "the bucket refuses"),
    ],
)
def test_a_platform_outage_shows_while_it_lasts_and_gets_one_notice(towers, down, state, cause):
    agency = towers.agency
    towers.unanalysed = set(towers.states()) if down == "triton" else set()
    towers.ingest_is_up = down not in ("ingest", "kafka")
    agency.failing_checks = {"kafka": {"events"}, "s3": {"media", "events"}}.get(down, set())
    if down.endswith("s3"):
        towers.holdup, towers.faults = "the bucket refuses", {EAST: "silent"}
    towers.run(12)
    assert set(towers.states().values()) == {state}
    assert cause in agency.get("coverage")["outage"]["cause"]
    assert REGISTRY.get_sample_value("plumewatch_coverage_views", {"state": "not_analysed"}) == 6

    towers = Towers(agency)
    agency.failing_checks = set()
    towers.unanalysed = {EAST}  # the last to catch up
    towers.faults = {"peak/east": "silent"}  # until its patrol comes round
    towers.run(2)
    assert agency.get("coverage")["outage"] is None
    towers.unanalysed, towers.faults = set(), {}
    towers.run(8)
    for receiver in ("desk", "north"):
        assert [title for _, title in towers.told(receiver)] == [OUTAGE, OVER]
    assert towers.told()[0][0] <= 1 + 3.5


def test_a_lasting_small_outage_hides_neither_a_blind_tower_nor_a_large_outage(towers):
    towers.unanalysed = {EAST, "peak/east"}
    towers.run(5)
    towers.faults["mesa/east"] = "silent"
    towers.run(15, step_s=60)
    towers.ingest_is_up = False
    towers.run(5)
    titles = [title for _, title in towers.told()]
    assert titles == [OUTAGE, "Tower mesa: 1 of 2 views blind", OUTAGE]


def test_a_restart_raises_no_notice_and_the_history_owns_up_to_it(towers, open_agency):
    towers.agency.time.now_s += 3600
    assert towers.agency.get("coverage")["stale"]
    towers = Towers(open_agency(RECEIVERS, CAMERAS, towers.agency.time))
    towers.ingest_is_up = False
    towers.run(1)
    towers.ingest_is_up = True
    towers.run(6)
    assert past_states(towers) == ["watching", "not_analysed", "waiting", "watching"]
    gap = history(towers)["periods"][2]
    assert (gap["start_time"], gap["end_time"]) == ("2026-07-01T19:01:00Z", "2026-07-01T20:01:30Z")
    assert towers.told() == []


def test_reports_from_a_backlog_or_of_unknown_views_change_nothing(towers):
    now_s, take = towers.agency.clock(), towers.agency.coverage.reports.take
    take(ViewReport(time_s=now_s - 3600, views=[View(id=EAST, state="VIEW_STATE_FROZEN")]))
    take(ViewReport(time_s=now_s, views=[View(id="ridge/other-1", state="VIEW_STATE_SILENT")]))
    towers.ingest_is_up = False
    towers.run(0.5)
    assert list(towers.states().values()) == ["watching"] * 6


def test_a_view_that_leaves_the_site_file_leaves_the_wall_and_keeps_its_past(towers, open_agency):
    towers = Towers(open_agency(RECEIVERS, CAMERAS[1:], towers.agency.time))
    towers.run(4)
    assert len(towers.states()) == towers.agency.get("coverage")["views"] == 4
    assert past_states(towers) == ["watching", "removed"] and towers.told() == []


def test_history_is_bounded_and_paged(towers, monkeypatch):
    monkeypatch.setattr(sweep, "PERIODS_KEPT", 5)
    for _ in range(9):
        towers.foggy ^= {EAST}
        towers.run(0.5)
    whole, first = history(towers)["periods"], history(towers, page_size=3)
    rest = history(towers, page_size=3, page_token=first["next_page_token"])
    assert len(whole) == 5 and first["periods"] + rest["periods"] == whole
    assert rest["next_page_token"] == ""
    assert [p["end_time"] for p in whole] == [None] + [p["start_time"] for p in whole[:-1]]


def test_the_wall_is_filtered_and_paged_and_has_last_frames(towers):
    agency = towers.agency
    towers.faults[WEST] = "frozen"
    towers.run(1)
    first = agency.get("coverage/views", page_size=4)
    rest = agency.get("coverage/views", page_token=first["next_page_token"])
    assert [view["id"] for view in first["views"] + rest["views"]] == list(towers.states())
    (blind,) = agency.get("coverage/views", level="blind", district="south")["views"]
    assert (blind["id"], blind["frame_age_s"]) == (WEST, 60)
    assert len(agency.get("coverage/views", tower="peak", state="watching")["views"]) == 2

    with pytest.raises(NotFound, match="expired"):
        agency.client.get(blind["frame_url"])
    agency.store.put(f"working/{WEST}", stills(CLEAR, 1)[0])
    for query, size in [("", (640, 360)), ("&width=320", (320, 180)), ("&width=999", (640, 360))]:
        reply = agency.client.get(blind["frame_url"] + query)
        assert PIL.Image.open(io.BytesIO(reply.content)).size == size
    with pytest.raises(NotFound):
        agency.get("coverage/views/ridge/%00")
    for mistake in ({"page_token": "x"}, {"state": "asleep"}):
        with pytest.raises(InputError):
            agency.get("coverage/views", **mistake)
