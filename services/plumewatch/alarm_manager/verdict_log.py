"""The stored verdicts, from which any replica can take up confirming a view."""

import time
from collections.abc import Callable

from sqlalchemy import delete, func, select

from plumewatch.alarm_manager.confirmation import FORGOTTEN_AFTER_S
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.tables import alarms, plumes, sightings, verdicts
from plumewatch.v1.events_pb2 import VerdictEvent


class VerdictLog:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database, self._clock = database, clock

    def add(self, verdict: VerdictEvent) -> tuple[VerdictEvent, list[str]]:
        """The verdict as first stored, and the ids of its view's two newest, newest first."""
        keyframe = verdict.keyframe
        row = {"id": keyframe.id, "view": keyframe.view, "captured_s": keyframe.picture.time_s}
        row |= {"received_s": self._clock(), "message": verdict.SerializeToString()}
        stored = select(verdicts.c.message).where(verdicts.c.id == keyframe.id)
        newest = select(verdicts.c.id).where(verdicts.c.view == keyframe.view)
        newest = newest.order_by(verdicts.c.captured_s.desc()).limit(2)
        with self._database.transaction() as connection:
            connection.execute(self._database.insert_new(verdicts), row)
            first = VerdictEvent.FromString(connection.execute(stored).scalar_one())
            return first, list(connection.scalars(newest))

    def around(self, view: str, time_s: float) -> list[VerdictEvent]:
        """In capture order, all that bear on a moment: back to before any fire then burning."""
        start_s, end_s = time_s - FORGOTTEN_AFTER_S, time_s + FORGOTTEN_AFTER_S
        of_view = verdicts.c.view == view
        earliest_alarm = (
            select(func.min(alarms.c.captured_s))
            .select_from(verdicts.join(sightings).join(plumes).join(alarms))
            .where(of_view, verdicts.c.captured_s.between(start_s, end_s))
        )
        with self._database.transaction(writes=False) as connection:
            if (alarm_s := connection.scalar(earliest_alarm)) is not None:
                start_s = min(start_s, alarm_s - FORGOTTEN_AFTER_S)
            # One more, however old: the gap before a verdict bears on it too.
            before = select(func.max(verdicts.c.captured_s)).where(of_view)
            previous_s = connection.scalar(before.where(verdicts.c.captured_s < start_s))
            start_s = start_s if previous_s is None else previous_s
            query = select(verdicts.c.message).order_by(verdicts.c.captured_s, verdicts.c.id)
            query = query.where(of_view, verdicts.c.captured_s.between(start_s, end_s))
            return [VerdictEvent.FromString(message) for message in connection.scalars(query)]

    def expire(self, longest_s: float) -> None:
        with self._database.transaction() as connection:
            old = verdicts.c.received_s < self._clock() - longest_s
            connection.execute(delete(verdicts).where(old))
