"""Decides when lost coverage is worth a notice, and words it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from plumewatch.alarm_manager.coverage.outage import Platform
from plumewatch.alarm_manager.coverage.standing import Standing
from plumewatch.alarm_manager.coverage.states import PLATFORM_STATES, in_words
from plumewatch.alarm_manager.notices.notice import Notice, counted, first_few, local_time, moment
from plumewatch.runtime.site import Site

# The platform's states wait longer, to see whether other towers follow.
_TELL_AFTER_S, _TELL_PLATFORM_STATE_AFTER_S = 60, 180
_TELL_SILENCE_IN_OUTAGE_AFTER_S = 300
_BETWEEN_NOTICES_S = 300
_MOST_LINES = 12


class News(NamedTuple):
    notice: Notice
    districts: set[str]


class Teller:
    def __init__(self, site: Site) -> None:
        self._zone, console = site.zone, site.notices.console_url
        self._link = f"{console}/cameras" if console else ""

    def of_platform(
        self, platform: Platform, struck: list[Standing], listed: int, now_s: float
    ) -> Iterator[News]:
        """Marks as told what it yields."""
        data = {"cause": platform.cause, "blind_views": len(struck), "views": listed}
        data["since_time"] = moment(platform.since_s).isoformat()
        since = local_time(platform.since_s, self._zone)
        if platform.wants_telling(struck, now_s):
            platform.told_s, platform.told_views = now_s, len(struck)
            kind, title = "platform.outage", "Plumewatch outage: fires may be missed"
            lines = [platform.cause, f"Blind: {len(struck):,} of {counted(listed, 'view')}."]
            lines.append(f"Since {since}.")
        elif platform.is_over(now_s):
            platform.told_s = None
            kind, title = "platform.restored", "The Plumewatch outage is over"
            lines = [f"It ended at {since}."]
        else:
            return
        yield News(self._notice(kind, "platform", title, lines, data, now_s), set())

    def of_towers(self, views: list[Standing], in_outage: bool, now_s: float) -> Iterator[News]:
        """Marks as told what it yields."""
        towers = defaultdict[str, list[Standing]](list)
        for view in views:
            towers[view.tower].append(view)
        for tower, own in towers.items():
            blind = [view for view in own if view.is_blind]
            told = [view for view in own if view.told_s is not None]
            fresh = [
                view
                for view in blind
                if view.told_s is None and not (in_outage and view.state in PLATFORM_STATES)
            ]
            back = [view for view in told if view.has_settled(now_s)]
            is_rested = all(now_s - (view.told_s or 0) >= _BETWEEN_NOTICES_S for view in told)
            if is_rested and any(_is_overdue(view, in_outage, now_s) for view in fresh):
                for view in fresh:
                    view.told_s = now_s
                title = f"Tower {tower}: {len(blind)} of {counted(len(own), 'view')} blind"
                yield self._of_tower("coverage.lost", title, fresh, blind, now_s)
            elif back and not any(_is_close_behind(view, back, now_s) for view in told):
                for view in back:
                    view.told_s = None
                title = f"Tower {tower}: {counted(len(back), 'view')} back"
                yield self._of_tower("coverage.restored", title, back, blind, now_s)

    def _of_tower(
        self, kind: str, title: str, changed: list[Standing], blind: list[Standing], now_s: float
    ) -> News:
        tower, views = changed[0].tower, changed + [v for v in blind if v not in changed]
        lines = first_few([self._line(view) for view in views], _MOST_LINES)
        data = {"tower": tower, "views": [_described(view) for view in views]}
        notice = self._notice(kind, f"tower:{tower}", title, lines, data, now_s)
        districts = {view.district for view in changed}
        return News(notice, set() if "" in districts else districts)

    def _line(self, view: Standing) -> str:
        since = local_time(view.sighted_s or view.since_s, self._zone)
        if view.is_blind:
            return f"{view.id}: {in_words(view.state)} since {since} ({view.cause})"
        return f"{view.id}: back since {since}"

    def _notice(
        self, kind: str, subject: str, title: str, lines: list[str], data: object, now_s: float
    ) -> Notice:
        return Notice(
            type=kind,
            subject=subject,
            time_s=now_s,
            title=title,
            lines=lines,
            link=self._link,
            data={"coverage": data},
        )


def _is_overdue(view: Standing, in_outage: bool, now_s: float) -> bool:
    if in_outage:
        # Its earlier spells may be the platform's, which leaves every camera's last frame old.
        limit_s = _TELL_SILENCE_IN_OUTAGE_AFTER_S if view.state == "silent" else _TELL_AFTER_S
        return now_s - view.since_s >= limit_s
    limit_s = _TELL_PLATFORM_STATE_AFTER_S if view.state in PLATFORM_STATES else _TELL_AFTER_S
    return view.blind_total_s(now_s) >= limit_s


def _is_close_behind(view: Standing, back: list[Standing], now_s: float) -> bool:
    """A patrol's presets come back one by one, and should be told together."""
    first_s = min(each.sighted_s or now_s for each in back)
    is_settling = view.sighted_s is not None and not view.has_settled(now_s)
    return is_settling and (view.sighted_s or 0) - first_s <= _BETWEEN_NOTICES_S


def _described(view: Standing) -> dict[str, str]:
    since = moment(view.since_s).isoformat()
    return {"id": view.id, "state": view.state, "cause": view.cause, "since_time": since}
