"""Replicas that share SQLite or PostgreSQL say each thing once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from plumewatch.alarm_manager.database import Database
from plumewatch.runtime.store import FolderStore
from tests.notices.agency import Agency, alarm, webhook
from tests.notices.receivers import SECRET, Hook
from tests.notices.towers import CAMERAS, Towers


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path}/alarms.sqlite"


def test_replicas_send_each_notice_once_and_in_order(url, tmp_path, monkeypatch, request):
    monkeypatch.setenv("HOOK_SECRET", SECRET)
    with Hook() as hook, ThreadPoolExecutor(3) as pool:
        parts = FolderStore(tmp_path), [webhook("cad", hook.url)], CAMERAS
        first = Agency(Database(url), *parts)
        replicas = [first, *(Agency(Database(url), *parts, first.time) for _ in range(2))]
        for replica in replicas:
            request.addfinalizer(replica.database.close)

        def work(replica):
            replica.coverage.sweep()
            replica.wait(0)
            replica.deliver()

        towers = Towers(first)
        towers.faults["ridge/east"] = "frozen"
        for number in range(5):
            replicas[number % 3].change(alarm(number))
        for _ in range(6):
            first.time.now_s += 60
            towers.report()
            list(pool.map(work, replicas))
        first.deliver()

    assert hook.types() == ["alarm.opened"] * 5 + ["coverage.lost"] + ["alarm.escalated"] * 5
    assert [event["data"]["alarm"]["number"] for event in hook.taken[:5]] == list(range(5))
    assert first.get("receivers")["receivers"][0]["pending"] == 0
    assert len(first.get("notices", receiver="cad")["notices"]) == 11
    page = replicas[1].get("coverage/views", page_size=1)
    assert page["views"][0]["state"] == "frozen"
    assert len(first.get("coverage/views", page_token=page["next_page_token"])["views"]) == 5
    assert len(first.get("coverage/views/ridge/east/history")["periods"]) == 1
    assert first.get("coverage")["levels"]["full"] == 5
