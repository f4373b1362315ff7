"""Gives each plume that a view confirms its alarm, and keeps that alarm up to date."""

from collections.abc import Sequence

from sqlalchemy import func, select

from plumewatch.alarm_manager.adjacency import coincides, continues, likeness
from plumewatch.alarm_manager.confirmation import FORGOTTEN_AFTER_S
from plumewatch.alarm_manager.grouping import Grouping
from plumewatch.alarm_manager.ledger import Draft
from plumewatch.alarm_manager.merging import merge
from plumewatch.alarm_manager.names import BURNING
from plumewatch.alarm_manager.plumes import add_looks, alarm_for, plume_of
from plumewatch.alarm_manager.records import is_seen_by
from plumewatch.alarm_manager.settling import is_written_off, mute_over, settle
from plumewatch.alarm_manager.tables import alarms, verdicts
from plumewatch.runtime.messages import box_tuple, seconds
from plumewatch.v1.alarms_pb2 import LABEL_PLANNED_BURN, Alarm, Exclusion, Look, Plume

_LONGEST_ABSENCE_S = 3 * 86400
_STEADY_S = 10 * 60
# A view with fewer verdicts than this since it last saw a plume has not been looking.
_LOOKING_VERDICTS = 10
# Further pieces of one fire's smoke in one view are counted with the last.
_PLUMES_A_VIEW = 3


def extend(draft: Draft, alarm: Alarm, plume_id: str, looks: Sequence[Look]) -> None:
    add_looks(plume_of(alarm, plume_id), looks, draft.site)
    if alarm.hidden_by.startswith("exclusion") and not mute_over(draft, alarm):
        Grouping(draft, seconds(alarm.plumes[0].looks[-1].time)).take(alarm)
    else:
        settle(draft, alarm)


def start(draft: Draft, plume: Plume, beside: str | None) -> str:
    """The id under which it is followed. `beside` is the plume that it seems to have come from."""
    neighbour = draft.of_plume(beside) if beside else None
    if neighbour and not _takes_in(neighbour, plume_of(neighbour, beside or ""), plume):
        neighbour = None
    pieces = [each for each in neighbour.plumes if each.view == plume.view] if neighbour else []
    if neighbour and len(pieces) >= _PLUMES_A_VIEW:
        extend(draft, neighbour, pieces[-1].id, plume.looks)
        return pieces[-1].id
    if not beside and (found := _seen_before(draft, plume)):
        extend(draft, *found, plume.looks)
        return found[1]

    alarm = draft.add(alarm_for(plume))
    alarm.last_seen_time.CopyFrom(plume.looks[-1].time)
    if neighbour:
        alarm.plumes[0].drifted = True
        merge(draft, neighbour, alarm)
    elif isinstance(mute_over(draft, alarm), Exclusion):
        settle(draft, alarm)
    else:
        Grouping(draft, seconds(plume.capture_time)).take(alarm)
    return plume.id


def _takes_in(alarm: Alarm, source: Plume, plume: Plume) -> bool:
    """Beside a false, hidden or closed alarm, or a burn, new smoke may be the fire that matters."""
    if alarm.hidden_by.startswith("exclusion"):
        return False
    is_inside = coincides(box_tuple(source.looks[-1].box), box_tuple(plume.box), plume.width)
    if alarm.hidden_by:
        return is_inside
    if is_written_off(alarm) or alarm.label == LABEL_PLANNED_BURN:
        return is_inside and alarm.label in BURNING
    return is_inside or alarm.label in BURNING or not _is_steady(source)


def _is_steady(plume: Plume) -> bool:
    """It has long stood as it began, like a chimney, so smoke beside it is something new."""
    first, last = plume.looks[0], plume.looks[-1]
    is_old = seconds(last.time) - seconds(first.time) >= _STEADY_S
    return is_old and likeness(box_tuple(first.box), box_tuple(last.box)) > 0.4


def _seen_before(draft: Draft, plume: Plume) -> tuple[Alarm, str] | None:
    """A live alarm at the same place, lost from sight by a blind camera or, if a fire, by night."""
    onset_s, box = seconds(plume.looks[0].time), box_tuple(plume.box)
    candidates = draft.where(
        alarms.c.seen_s >= onset_s - _LONGEST_ABSENCE_S,
        alarms.c.state.in_(("open", "acknowledged")),
        is_seen_by(plume.view),
    )
    for alarm in reversed(candidates):
        for old in (each for each in alarm.plumes if each.view == plume.view):
            absence = seconds(old.looks[-1].time), onset_s
            is_here = any(continues(box, box_tuple(look.box), plume.width) for look in old.looks)
            # A source stays where it is, but drifting smoke has moved on.
            has_passed = old.drifted and onset_s - absence[0] > FORGOTTEN_AFTER_S
            if not is_here or has_passed or is_written_off(alarm) or absence[0] >= onset_s:
                continue
            if alarm.label in BURNING or _verdicts(draft, plume.view, *absence) < _LOOKING_VERDICTS:
                return alarm, old.id
    return None


def _verdicts(draft: Draft, view: str, start_s: float, end_s: float) -> int:
    between = verdicts.c.view == view, verdicts.c.captured_s.between(start_s, end_s)
    return int(draft.connection.execute(select(func.count()).where(*between)).scalar_one())
