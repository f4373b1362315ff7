"""A bundle's networks, with thresholds that are not written down."""

from dataclasses import dataclass
from typing import Any

from plumewatch.inference.bundle import Bundle


@dataclass(frozen=True)
class Trial(Bundle):
    candidate: float = 0
    glance: float = 0

    def thresholds(self, job: str) -> dict[str, Any]:
        return {"candidate": self.candidate, "glance": self.glance}
