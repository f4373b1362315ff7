"""Turns the time that a camera puts on a file into true time.

Cameras stamp local time with no zone, or run years off. But no file arrives before it was taken,
and most arrive at once, so the files' arrivals tell how far off the clock is.
"""

_SLACK_S = 60.0
# A backlog's delay shrinks as it uploads. One that holds steady this long is a clock set back.
_STEADY_S = 600.0
# No backlog is this old: the clock has lost its date, as after a power cut.
_RESET_S = 30 * 86400.0


class CameraClock:
    def __init__(self, offset_s: float | None) -> None:
        self.offset_s = offset_s
        self._steady: tuple[float, float] | None = None

    def observe(self, stamped_s: float, arrived_s: float) -> None:
        """Give it the promptest file of each batch."""
        gap_s = arrived_s - stamped_s
        if self.offset_s is None or not -_SLACK_S <= gap_s - self.offset_s <= _RESET_S:
            self.offset_s = gap_s if abs(gap_s) > _SLACK_S else 0.0
        if gap_s <= self.offset_s + _SLACK_S:
            self._steady = None
        elif self._steady is None or abs(gap_s - self._steady[0]) > _SLACK_S:
            self._steady = gap_s, arrived_s
        elif arrived_s - self._steady[1] >= _STEADY_S:
            self.offset_s = gap_s

    def true_time(self, stamped_s: float) -> float:
        return stamped_s + (self.offset_s or 0.0)
