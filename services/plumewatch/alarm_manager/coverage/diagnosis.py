"""A view's state at one moment, from what is known of it."""

from dataclasses import dataclass
from typing import NamedTuple

from plumewatch.alarm_manager.coverage.reports import Evidence

# Ingest reports every 30 s, and a dead replica's cameras take 30 s to move.
REPORT_OVERDUE_S = 120
VERDICT_OVERDUE_S = 90
_NIGHT_DEG = -6
"""The end of civil twilight."""
_CAMERA_FAULTS = {
    "unreachable": "the camera cannot be read",
    "frozen": "the camera sends the same picture again and again",
    "stuck": "the turret stays at another preset",
    "blacked_out": "the picture is black or blank",
    "silent": "no frame has come lately",
}


class Finding(NamedTuple):
    state: str
    cause: str = ""
    proves_sight: bool = False
    """A black picture by night is no fault, but neither does it show that a fault is mended."""


@dataclass(frozen=True)
class Moment:
    now_s: float
    resumed_s: float
    """When the alarm manager last started to listen. Nothing is overdue from before then."""
    fault: str = ""
    """What is wrong with one of its own back ends."""
    fault_s: float = 0


def diagnose(known: Evidence | None, sun_deg: float | None, moment: Moment) -> Finding:
    """`sun_deg` is the sun's height above the horizon, if the camera's place is known."""
    if known is None or moment.now_s - known.reported_s > REPORT_OVERDUE_S:
        if moment.now_s - moment.resumed_s <= REPORT_OVERDUE_S:
            return Finding("waiting", "ingest has not reported on it yet")
        return Finding("unreported", moment.fault or "ingest does not report on it")

    is_sun_down = sun_deg is not None and sun_deg < 0
    if known.reported == "blacked_out" and is_sun_down:
        return Finding("night", "it is too dark to see anything but flame")
    holdup = _holdup(known, moment)
    # Frames that the platform drops make a camera seem silent.
    if known.reported in _CAMERA_FAULTS and not (known.reported == "silent" and holdup):
        return Finding(known.reported, known.problem or _CAMERA_FAULTS[known.reported])
    if holdup:
        return Finding("not_analysed", holdup)
    if known.reported != "live":
        return Finding("waiting", "its first frame has not come yet")
    if known.awaits_verdict:
        if moment.now_s - max(known.awaited_s, moment.resumed_s) > VERDICT_OVERDUE_S:
            return Finding("not_analysed", "frames come, but no verdicts")
        if known.analysed_s is None or known.awaited_s < moment.resumed_s:
            return Finding("waiting", "its frames have not been analysed yet")

    if (sun_deg is not None and sun_deg < _NIGHT_DEG) or (is_sun_down and known.low_visibility):
        return Finding("night", "smoke is hard to see in the dark", True)
    if known.low_visibility:
        return Finding("low_visibility", "fog, rain or dirt hides the land", True)
    return Finding("watching", "", True)


def _holdup(known: Evidence, moment: Moment) -> str:
    if known.holdup:
        return f"ingest cannot pass its frames on: {known.holdup}"
    # A verdict from after the fault began shows that it does not touch this view.
    return moment.fault if (known.analysed_s or 0) < moment.fault_s else ""
