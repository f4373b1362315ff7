"""The stored exclusions and silences."""

from collections.abc import Iterable
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, insert, or_, select, update

from plumewatch.alarm_manager.muting.hiding import Mute
from plumewatch.alarm_manager.tables import mutes
from plumewatch.runtime.faults import NotFound
from plumewatch.runtime.messages import seconds, timestamp
from plumewatch.v1.alarms_pb2 import Exclusion, Silence

M = TypeVar("M", Exclusion, Silence)


def add(connection: Connection, mute: Mute, serial: int) -> None:
    mute.id = f"{_name(type(mute))}-{serial}"
    row = {"serial": serial, "id": mute.id, "kind": _name(type(mute)), "view": mute.view}
    connection.execute(insert(mutes), row | {"hidden_count": 0} | _content(mute))


def end(connection: Connection, kind: type[M], mute_id: str, operator: str, now_s: float) -> M:
    found = [] if "\0" in mute_id else read(connection, kind, mutes.c.id == mute_id)
    if not found:
        raise NotFound(f"there is no {_name(kind)} {mute_id[:80]!r}")
    [mute] = found
    if not mute.HasField("end_time") or seconds(mute.end_time) > now_s:
        mute.end_time.CopyFrom(timestamp(now_s))
        mute.ended_by = operator
        connection.execute(update(mutes).where(mutes.c.id == mute_id), _content(mute))
    return mute


def read(
    connection: Connection, kind: type[M], *conditions: ColumnElement[bool], most: int | None = None
) -> list[M]:
    """Newest first."""
    query = select(mutes).where(mutes.c.kind == _name(kind), *conditions)
    found = []
    for row in connection.execute(query.order_by(mutes.c.serial.desc()).limit(most)):
        found.append(kind.FromString(row.message))
        found[-1].hidden_count = row.hidden_count
    return found


def mutes_since(connection: Connection, since_s: float, views: Iterable[str]) -> list[Mute]:
    conditions = ends_after(since_s), mutes.c.view.in_({"", *views})
    return [*read(connection, Exclusion, *conditions), *read(connection, Silence, *conditions)]


def ends_after(time_s: float) -> ColumnElement[bool]:
    return or_(mutes.c.end_s.is_(None), mutes.c.end_s > time_s)


def serial_of(mute: Mute) -> str:
    return mute.id.partition("-")[2]


def count_hidden(connection: Connection, mute_id: str) -> None:
    step = update(mutes).values(hidden_count=mutes.c.hidden_count + 1)
    connection.execute(step.where(mutes.c.id == mute_id))


def _name(kind: type[Mute]) -> str:
    return kind.__name__.lower()


def _content(mute: Mute) -> dict[str, object]:
    end_s = seconds(mute.end_time) if mute.HasField("end_time") else None
    return {"end_s": end_s, "message": mute.SerializeToString()}
