"""What every source yields."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Frame:
    """A frame that is worth screening, still compressed."""

    index: int
    """Its number among all the frames of its source, from 0."""
    time_s: float
    picture: bytes
    """For `decode_picture`."""
    lead_in: Callable[[], bytes] | None = None
    """Video only: packs the 3 s that end with this frame, for `decode_lead_in`."""
