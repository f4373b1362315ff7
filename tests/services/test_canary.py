"""The canary from its sender, through the shipped models, to its confirmation."""

import time
from contextlib import closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Event, Thread

import pytest
import structlog

from plumewatch.alarm_manager.canary import Canary
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.rules import Rule
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.ingest import canary as sender
from plumewatch.pipeline import MemoryStore, alarms
from plumewatch.runtime.canary import is_canary
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.metrics import REGISTRY
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.site import Camera
from plumewatch.tube_builder.judge import Judge
from tests.services.footage import Published
from tests.stack.processes import eventually

RULE = Rule.of(Bundle())


@pytest.fixture(scope="module")
def judged():
    inference = OnnxInference(Bundle(), 1)

    def run(now_s):
        store, bus = MemoryStore(), Published()
        sender.send_canary(store, bus, now_s)
        return [Judge(inference, store, Bundle()).judge(event) for event in bus.events]

    return run


@pytest.fixture
def database(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path}/alarms.sqlite")) as database:
        yield database


def passes(canary, verdicts):
    before = REGISTRY.get_sample_value("plumewatch_canary_passed_timestamp_seconds")
    for verdict in verdicts:
        canary.take_verdict(verdict)
    return REGISTRY.get_sample_value("plumewatch_canary_passed_timestamp_seconds") != before


@pytest.mark.parametrize("now_s", range(1_800_000_000, 1_800_000_180, 45))
def test_the_shipped_models_confirm_it_with_room_to_spare_whichever_background(judged, now_s):
    stricter = replace(RULE, alarm=RULE.alarm + 0.1, in_a_row=5)
    assert len(list(alarms(judged(now_s), stricter))) == 1


def test_it_passes_across_a_change_of_replica_and_only_once(judged, database):
    verdicts = judged(time.time())
    first, second = (Canary(database, RULE, Settings()) for _ in range(2))
    assert not passes(first, verdicts[: RULE.in_a_row - 1])
    assert passes(second, verdicts[RULE.in_a_row - 1 :][:1])
    assert not passes(second, verdicts)


def test_it_fails_when_the_models_see_nothing(judged, database):
    verdicts = judged(time.time())
    for verdict in verdicts:
        del verdict.candidates[:]
    assert not passes(Canary(database, RULE, Settings()), verdicts)


def test_it_fails_when_it_comes_late(judged, database):
    assert not passes(Canary(database, RULE, Settings()), judged(time.time() - 130))


def test_no_camera_can_pass_for_it(judged):
    view = judged(time.time())[0].keyframe.view
    assert is_canary(view)
    assert not is_canary(Camera(name="canary", push=True).view_id("main"))
    with pytest.raises(ValueError, match="letters"):
        Camera(name=view.partition("/")[0], push=True)


@pytest.mark.parametrize(("status", "outcome"), [(200, "ok"), (500, "failed")])
def test_a_pass_pings_the_dead_man_url_which_is_never_logged(judged, database, status, outcome):
    class Monitor(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_response(status)
            self.end_headers()

    def pings():
        return REGISTRY.get_sample_value("plumewatch_canary_pings_total", {"outcome": outcome})

    paths, stop = [], Event()
    with HTTPServer(("127.0.0.1", 0), Monitor) as monitor, structlog.testing.capture_logs() as logs:
        url = f"http://127.0.0.1:{monitor.server_port}/token-secret"
        canary = Canary(database, RULE, Settings(canary_ping_url=url))
        before = pings()
        Thread(target=monitor.handle_request, daemon=True).start()
        Thread(target=canary.ping, args=(stop,), daemon=True).start()
        assert passes(canary, judged(time.time()))
        eventually(lambda: pings() > before)
        stop.set()
    assert paths == ["/token-secret"]
    assert "token-secret" not in str(logs)


def test_only_the_owner_sends_and_it_tries_again_after_an_outage():
    class Outage(MemoryStore):
        failures = 2

        def put(self, key, data):
            self.failures -= 1
            if self.failures >= 0:
                raise Unavailable("down")

    class Looks(Event):
        left = 10

        def wait(self, _):
            self.left -= 1
            return self.left < 0

    def runs(interval_s, owns):
        bus = Published()
        sender.canary_sender(interval_s, Outage(), bus, lambda _: owns)(Looks())
        return len({event.view for event in bus.events})

    assert (runs(3600, owns=True), runs(3600, owns=False), runs(0, owns=True)) == (1, 0, 0)
