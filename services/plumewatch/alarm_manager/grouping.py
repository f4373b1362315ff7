"""Finds the alarm that a new plume belongs to among other views' alarms."""

import math

from plumewatch.alarm_manager.ledger import Draft
from plumewatch.alarm_manager.locating import crossing
from plumewatch.alarm_manager.locating.joining import Fit, fit, is_same_thing
from plumewatch.alarm_manager.locating.sights import (
    TOGETHER_S,
    Sight,
    one_a_tower,
    sight_of,
    sights_of,
)
from plumewatch.alarm_manager.merging import is_pinned, merge, split
from plumewatch.alarm_manager.settling import is_written_off, settle
from plumewatch.alarm_manager.tables import alarms
from plumewatch.v1.alarms_pb2 import ALARM_STATE_HIDDEN, Alarm, Position

_MOST_HINTS = 5


class Grouping:
    """The alarms that were in sight at one moment of capture."""

    def __init__(self, draft: Draft, at_s: float) -> None:
        self._draft, self._at_s = draft, at_s
        self._nearby = draft.where(
            alarms.c.seen_s >= at_s - TOGETHER_S,
            alarms.c.captured_s <= at_s + TOGETHER_S,
            # A chimney must not lend its bearing to a fire.
            ~alarms.c.hidden_by.startswith("exclusion"),
            alarms.c.state != "merged",
        )

    def take(self, alarm: Alarm) -> None:
        """Merge an alarm of one view, which nobody has seen yet, or else raise it."""
        new = sight_of(alarm.plumes[0], self._draft.site, self._at_s)
        whole = new and (self._known_fire(new) or self._crossed_fire(new))
        if new and whole:
            merge(self._draft, whole, alarm)
            self._gather(whole)
            return
        if new:
            crossed = (
                id_
                for id_, sights in self._unplaced().items()
                if all(crossing.size_ratio(new, sight) < math.inf for sight in sights)
            )
            alarm.maybe_same_as[:] = list(crossed)[-_MOST_HINTS:]
        settle(self._draft, alarm)

    def _known_fire(self, new: Sight) -> Alarm | None:
        fits = [(found, alarm) for alarm in self._watched() if (found := self._fit(new, alarm))]
        if fits:
            best, alarm = min(fits, key=lambda each: each[0])
            new.plume.drifted = best.drifted
            return alarm
        written_off = filter(is_written_off, self._nearby)
        return next((a for a in written_off if is_same_thing(new, self._sights(a))), None)

    def _crossed_fire(self, new: Sight) -> Alarm | None:
        if not new.bearing.HasField("origin"):
            return None
        for alarm in self._watched():
            pair = one_a_tower(self._sights(alarm))
            is_loose = len(pair) == alarm.position.towers == 2 and not is_pinned(alarm)
            if is_loose and crossing.casts_doubt(new, *pair):
                own = alarm.plumes[0].bearing.tower
                leaving = {plume.id for plume in alarm.plumes if plume.bearing.tower != own}
                part = split(self._draft, alarm, leaving)
                part.maybe_same_as.append(alarm.id)
                alarm.maybe_same_as.append(part.id)
                self._nearby.append(part)
                self._draft.store()
        partners = list(map(self._draft.get, crossing.partners(new, self._unplaced())))
        return self._unite(*partners) if len(partners) == 2 else next(iter(partners), None)

    def _gather(self, whole: Alarm) -> None:
        """A new plume may be the link to alarms that stood apart until now."""
        for other in [] if is_written_off(whole) else self._watched():
            leads = one_a_tower(self._sights(other)) if other is not whole else []
            fits = [found for lead in leads if (found := self._fit(lead, whole))]
            if leads and len(fits) == len(leads) and not (is_pinned(whole) and is_pinned(other)):
                for lead, found in zip(leads, fits, strict=True):
                    lead.plume.drifted = found.drifted and _precedes(whole, other)
                whole = self._unite(whole, other)

    def _unite(self, one: Alarm, other: Alarm) -> Alarm:
        whole, part = (one, other) if _precedes(one, other) else (other, one)
        if not (is_pinned(whole) and is_pinned(part)):
            merge(self._draft, whole, part)
        return whole

    def _watched(self) -> list[Alarm]:
        return [a for a in self._nearby if not (a.merged_into or is_written_off(a))]

    def _unplaced(self) -> crossing.Fires:
        unplaced = (alarm for alarm in self._watched() if not alarm.HasField("position"))
        return {a.id: leads for a in unplaced if (leads := one_a_tower(self._sights(a)))}

    def _fit(self, sight: Sight, alarm: Alarm) -> Fit | None:
        position: Position | None = alarm.position if alarm.HasField("position") else None
        return fit(sight, self._sights(alarm), position)

    def _sights(self, alarm: Alarm) -> list[Sight]:
        return sights_of(alarm, self._draft.site, self._at_s)


def _precedes(one: Alarm, other: Alarm) -> bool:
    """Of two that become one, the one that people have known for longer keeps its name."""
    ranks = [(alarm.state == ALARM_STATE_HIDDEN, alarm.number) for alarm in (one, other)]
    return ranks[0] < ranks[1]
