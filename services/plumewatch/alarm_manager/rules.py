"""The thresholds at which verdicts become alarms. They are chosen with the weights."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from plumewatch.errors import InputError
from plumewatch.inference.bundle import Bundle

Sensitivity = Literal["low", "normal", "high"]
RuleName = Literal[Sensitivity, "no_verifier"]
_FOLLOW = 0.7  # of the alarm threshold
_SUREST = 0.999


@dataclass(frozen=True)
class Rule:
    in_a_row: int
    """How many verdicts in a row must show something at one place."""
    alarm: float
    """The mean score that those must reach."""
    alarm_without_past: float
    """The same, while the view has no background yet."""
    alarm_alone: float
    """The score that one verdict must reach, in a source too short to confirm it."""
    follow: float
    """The score that keeps a known fire alive."""
    use_verifier: bool = True
    slope: float = 1
    offset: float = 0
    """With `slope`, the line that calibrates a score's log-odds."""

    @classmethod
    def of(cls, bundle: Bundle, name: RuleName = "normal") -> "Rule":
        try:
            return cls(**bundle.thresholds(bundle.detection_job)[name])
        except (KeyError, TypeError):
            raise InputError(f"{bundle.path}: its thresholds have no complete {name!r}") from None

    def at(self, level: float) -> "Rule":
        """The same rule with another alarm threshold."""
        return replace(self, alarm=round(level, 2), follow=round(level * _FOLLOW, 2))

    def confidence(self, score: float) -> float:
        """What people are shown: the share of candidates with this score that were wildfire."""
        return 1 / (1 + math.exp(-self.slope * log_odds(score) - self.offset))


def log_odds(score: float) -> float:
    score = min(max(score, 1 - _SUREST), _SUREST)
    return math.log(score / (1 - score))
