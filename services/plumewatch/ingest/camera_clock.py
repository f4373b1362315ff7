"""Turns the time that a camera puts on a file into true time.

Cameras stamp local time with no zone, or run years off. But no file arrives before it was taken,
and most arrive at once, so the files' arrivals tell how far off the clock is.
"""

import math
from collections import deque

_SLACK_S = 60.0
# A backlog's delay shrinks as it uploads. One that holds steady this long is a clock set back.
_STEADY_S = 600.0
# If the stamps have gone backwards as well, two files this far apart are proof enough.
_STEADY_AFTER_JUMP_S = 20.0
# No backlog is this old: the clock has lost its date, as after a power cut.
_RESET_S = 30 * 86400.0
# Daylight saving, or another time zone, moves a clock by whole half hours.
_ZONE_STEP_S = 1800.0
_OUTAGE_S = 300.0


class CameraClock:
    def __init__(self, offset_s: float | None, newest_s: float = -math.inf) -> None:
        """`newest_s` is the true time of the camera's newest frame so far."""
        self.offset_s, self._newest_s = offset_s, newest_s
        self._steady: tuple[float, float] | None = None
        self._outages: deque[tuple[float, float]] = deque(maxlen=100)

    def observe(self, stamped_s: float, arrived_s: float) -> None:
        """Give it the promptest file of each batch."""
        gap_s = arrived_s - stamped_s
        if self.offset_s is None or not -_SLACK_S <= gap_s - self.offset_s <= _RESET_S:
            self.offset_s = gap_s if abs(gap_s) > _SLACK_S else 0.0
        if gap_s <= self.offset_s + _SLACK_S:
            self._steady = None
        elif self._was_set_back(stamped_s, arrived_s):
            self.offset_s, self._steady = gap_s, None
        time_s = self.true_time(stamped_s)
        if _OUTAGE_S < time_s - self._newest_s < math.inf:
            self._outages.append((self._newest_s + _SLACK_S, time_s - _SLACK_S))
        self._newest_s = max(self._newest_s, time_s)

    def true_time(self, stamped_s: float) -> float:
        return stamped_s + (self.offset_s or 0.0)

    def _was_set_back(self, stamped_s: float, arrived_s: float) -> bool:
        """As against the file being late."""
        time_s = self.true_time(stamped_s)
        delay_s = arrived_s - time_s
        # Some cameras send the present first after an outage, and then what it left unsent.
        is_owed = any(start_s < time_s < end_s for start_s, end_s in self._outages)
        has_jumped = time_s <= self._newest_s and not is_owed
        if has_jumped and abs(math.remainder(delay_s, _ZONE_STEP_S)) <= _SLACK_S:
            return True
        if self._steady is None or abs(delay_s - self._steady[0]) > _SLACK_S:
            self._steady = delay_s, arrived_s
        drift_s, steady_s = abs(delay_s - self._steady[0]), arrived_s - self._steady[1]
        is_plain = has_jumped and steady_s >= max(_STEADY_AFTER_JUMP_S, 5 * drift_s)
        return is_plain or steady_s >= _STEADY_S
