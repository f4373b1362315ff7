"""The console and the alarm list, with years of alarms stored."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from sqlalchemy import insert, update

from benchmarks.deployment import service
from benchmarks.growth import growth
from benchmarks.run import Row, Run, milliseconds
from plumewatch.alarm_manager import tables
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.ledger import row_of
from plumewatch.runtime.messages import timestamp
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.events_pb2 import KIND_SMOKE
from tests.stack.deployments import Plumewatch, write_site

_CAMERAS, _OPEN, _APART_S = 100, 20, 600
_QUEUE = "/api/v1/alarms?state=open&state=acknowledged"
_PATHS = (
    "/",
    "/api/v1/console",
    "/api/v1/coverage/views",
    "/api/v1/exclusion-suggestions",
    "/api/v1/alarms",
    _QUEUE,
    "/api/v1/alarms?state=dismissed&view=camera-7/main",
    # Matches nothing, so every alarm is looked at.
    "/api/v1/alarms?label=wildfire",
)


def with_many_alarms(run: Run) -> Iterator[Row]:
    counts, slowest = (run.scaled(10_000), run.scaled(100_000)), []
    for count in counts:
        folder = run.scratch / str(count)
        _store_alarms(folder / "plumewatch-data/alarms.sqlite", count)
        cameras = [{"name": f"camera-{number}", "push": True} for number in range(_CAMERAS)]
        with service(folder, "up", write_site(folder, cameras)) as up:
            assert len(up.json(_QUEUE)["alarms"]) == _OPEN
            waits_s = {path: _median_wait(up, path) for path in _PATHS}
        slowest.append(max(waits_s.values()))
    pages = {"the console's page": "/", "the alarm list": "/api/v1/alarms"}
    worst = max(waits_s, key=waits_s.get)
    for name, path in (
        pages | {f"the slowest of {len(_PATHS)} requests, `{worst}`": worst}
    ).items():
        wait_s = waits_s[path]
        yield Row(f"{name}, with {count:,} alarms", milliseconds(wait_s), "100 ms", wait_s <= 0.1)
    yield growth(f"the slowest request, from {counts[0]:,} alarms to {count:,}", *slowest)


def _median_wait(up: Plumewatch, path: str) -> float:
    waits_s = []
    for _ in range(15):
        started_s = time.monotonic()
        status, body = up.http(path)
        waits_s.append(time.monotonic() - started_s)
        assert status == 200, body
    return float(np.median(waits_s))


def _store_alarms(file: Path, count: int) -> None:
    """In bulk: raising each from its verdicts would take an hour."""
    file.parent.mkdir(parents=True)
    now_s = time.time()
    rows = {tables.alarms: [], tables.alarm_messages: [], tables.plumes: []}
    for number in range(1, count + 1):
        time_s = now_s - (count - number) * _APART_S
        alarm = _alarm(number, time_s, is_open=number > count - _OPEN)
        rows[tables.alarms].append(row_of(alarm, now_s) | {"id": alarm.id})
        rows[tables.alarm_messages].append({"id": alarm.id, "message": alarm.SerializeToString()})
        no_evidence = {"picture_bytes": 0, "sequence_bytes": 0}
        plume = {"id": alarm.id, "alarm_id": alarm.id, "created_s": time_s, **no_evidence}
        rows[tables.plumes].append(plume)
    with closing(Database(f"sqlite:///{file}")) as database, database.transaction() as connection:
        for table, values in rows.items():
            connection.execute(insert(table), values)
        connection.execute(update(tables.revisions).values(latest=count, last_number=count))


def _alarm(number: int, time_s: float, is_open: bool) -> api.Alarm:
    when, name = timestamp(time_s), f"{number * 0x9E3779B97F4A7C15 % 2**64:032x}"
    seen = {"id": name, "view": f"camera-{number % _CAMERAS}/main", "kind": KIND_SMOKE}
    seen |= {"score": 0.9, "capture_time": when}
    seen |= {"box": {"x1": 10, "y1": 10, "x2": 90, "y2": 60}, "width": 1920, "height": 1080}
    return api.Alarm(
        **seen,
        number=number,
        revision=number,
        raise_time=when,
        last_seen_time=when,
        state=api.ALARM_STATE_OPEN if is_open else api.ALARM_STATE_DISMISSED,
        plumes=[seen | {"looks": [{"score": 0.9}] * 30}],
        history=[{"time": when, "action": api.ACTION_RAISED}],
    )
