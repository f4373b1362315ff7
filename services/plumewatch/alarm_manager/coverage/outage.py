"""Tells a fault of the platform from the faults of towers, so that it gets one notice."""

from dataclasses import dataclass

from plumewatch.alarm_manager.coverage.diagnosis import Moment
from plumewatch.alarm_manager.coverage.standing import SETTLED_AFTER_S, Standing
from plumewatch.alarm_manager.coverage.states import PLATFORM_STATES

_TELL_AFTER_S, _TELL_AGAIN_AFTER_S = 60, 900
_FAULT_AFTER_S = 15
# A failing store also holds events up, so it is named first.
_CHECKS = {
    "media": "the media store (S3, or the disk) cannot be used",
    "inference": "Triton cannot be used",
    "events": "events do not flow (Kafka, in a cluster)",
}


@dataclass
class Platform:
    swept_s: float = 0
    resumed_s: float = 0
    failing_s: float | None = None
    """Since when one of the alarm manager's checks of readiness has failed."""
    cause: str = ""
    """Empty unless there is an outage."""
    since_s: float = 0
    """When the outage began, or the last one ended."""
    told_s: float | None = None
    told_views: int = 0

    def resume(self, now_s: float) -> None:
        """After a time in which nothing swept, which was an outage too."""
        if self.swept_s and not self.cause:
            self.since_s = now_s
        self.resumed_s, self.failing_s = now_s, None

    def moment(self, failing_checks: set[str], now_s: float) -> Moment:
        fault = next((words for check, words in _CHECKS.items() if check in failing_checks), "")
        self.failing_s = (self.failing_s or now_s) if fault else None
        if self.failing_s is None or now_s - self.failing_s < _FAULT_AFTER_S:
            return Moment(now_s, self.resumed_s)
        return Moment(now_s, self.resumed_s, fault, self.failing_s)

    def assess(self, views: list[Standing], moment: Moment) -> list[Standing]:
        """Start or end the outage, and return the views that the platform has blinded."""
        struck = [view for view in views if view.state in PLATFORM_STATES]
        is_wide = len({view.tower for view in struck}) > 1 or 0 < len(struck) == len(views)
        cause = moment.fault or (_common_cause(struck) if is_wide else "")
        if bool(cause) != bool(self.cause):
            self.since_s = moment.now_s
        self.cause = f"{cause[0].upper()}{cause[1:]}." if cause else ""
        return struck

    def is_recent(self, now_s: float) -> bool:
        """While it is, the towers that the platform blinded get no notices of their own."""
        return bool(self.cause) or now_s - self.since_s < SETTLED_AFTER_S

    def wants_telling(self, struck: list[Standing], now_s: float) -> bool:
        if not self.cause:
            return False
        if self.told_s is None:
            # The views' spells add up, so an outage that comes and goes is told too.
            spells_s = (view.blind_total_s(now_s) for view in struck)
            return max(now_s - self.since_s, min(spells_s, default=0)) >= _TELL_AFTER_S
        # A lasting small outage must not hide a large one.
        has_spread = len(struck) > 2 * self.told_views
        return has_spread and now_s - self.told_s >= _TELL_AGAIN_AFTER_S

    def is_over(self, now_s: float) -> bool:
        return self.told_s is not None and not self.is_recent(now_s)


def _common_cause(struck: list[Standing]) -> str:
    unreported = [view for view in struck if view.state == "unreported"]
    if 2 * len(unreported) >= len(struck):
        return "ingest does not report: it is down, or cut off from Kafka"
    if held_up := next((view for view in struck if view.cause.startswith("ingest")), None):
        return held_up.cause
    return "frames are not being analysed: the tube builder or Triton is down, or overloaded"
