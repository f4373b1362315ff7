"""How a view stands: its state, and how much it has been blind lately."""

from dataclasses import dataclass

from plumewatch.alarm_manager.coverage.diagnosis import Finding
from plumewatch.alarm_manager.coverage.states import LEVELS, level_of

SETTLED_AFTER_S = 300
"""Trouble is over once there has been none for this long."""


@dataclass
class Standing:
    id: str
    tower: str = ""
    district: str = ""
    state: str = ""
    rank: int = 0
    cause: str = ""
    since_s: float = 0
    period: int = 0
    """The number of its present period in the history."""
    blind_for_s: float = 0
    """The sum of its ended spells of blindness, since it last settled."""
    sighted_s: float | None = None
    """Since when it has proved without a break that it sees."""
    told_s: float | None = None
    """When receivers were told that it is blind. None once they know that it is back."""

    @property
    def is_blind(self) -> bool:
        return level_of(self.state) == "blind"

    def blind_total_s(self, now_s: float) -> float:
        """Spells add up, or a camera that fails for 50 s of each minute would go unreported."""
        return self.blind_for_s + (now_s - self.since_s if self.is_blind else 0)

    def has_settled(self, now_s: float) -> bool:
        return self.sighted_s is not None and now_s - self.sighted_s >= SETTLED_AFTER_S

    def take(self, finding: Finding, now_s: float) -> bool:
        """Whether a new period starts."""
        if not finding.proves_sight:
            self.sighted_s = None
        elif self.sighted_s is None:
            self.sighted_s = now_s
        self.cause = finding.cause
        is_new = finding.state != self.state
        if is_new:
            self.blind_for_s = self.blind_total_s(now_s)
            self.state, self.since_s, self.period = finding.state, now_s, self.period + 1
            self.rank = LEVELS.index(level_of(self.state))
        if self.has_settled(now_s):
            self.blind_for_s = 0
        return is_new
