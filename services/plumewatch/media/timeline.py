"""Gives compressed frames their number and time, without decoding them."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from plumewatch.v1.media_pb2 import Codec, Packet

MAX_CLOCK_DRIFT_S = 10.0
_MAX_WAIT_PACKETS = 64
_TICK_S = 0.001


@dataclass(eq=False)
class Entry:
    """A packet, and what is known of the frame in it."""

    packet: Packet
    codec: Codec
    stamp_s: float | None
    """The stream's own timestamp, which may be missing or wrong."""
    hidden: bool = False
    """Trimmed away by an editor, but still needed as a reference."""
    damaged: bool = False
    index: int = -1
    time_s: float = math.inf
    """Infinite until the frame's turn comes; minus infinity if it is never shown."""
    anchor: int = -1
    """The serial of the intra frame at which decoding must start."""


class Timeline:
    """Numbers the frames of one source. Its time only moves forward, even across reconnects.

    A file's time starts at 0. A camera's starts at `clock()` and follows the stream's
    timestamps while they stay near it.
    """

    def __init__(self, clock: Callable[[], float] | None = None) -> None:
        self.clock = clock or (lambda: 0.0)
        self.live = clock is not None
        self._count = 0
        self.time_s = -math.inf

    def place(self, entries: Iterable[Entry], step_s: float, depth: int) -> Iterator[Entry]:
        """Takes entries in decoding order, and yields those that are shown, as they are shown.

        `step_s` stands in for a useless timestamp. `depth` is how far packets may be out of order.
        """
        anchor = offset_s = None
        for entry, stamp_s in _in_presentation_order(entries, step_s, depth):
            if entry.packet.intra:
                anchor = entry.packet.serial
            if anchor is None or entry.hidden:
                entry.time_s = -math.inf
                continue
            if offset_s is None:
                time_s = self.clock()
            else:
                time_s = stamp_s + offset_s
                if time_s < self.time_s + _TICK_S / 2:
                    time_s = self.time_s + step_s
                if self.live and abs(time_s - self.clock()) > MAX_CLOCK_DRIFT_S:
                    time_s = self.clock()
            entry.index, entry.time_s = self.advance(time_s)
            entry.anchor, offset_s = anchor, self.time_s - stamp_s
            yield entry

    def advance(self, time_s: float) -> tuple[int, float]:
        """The next frame's index and time."""
        self.time_s = max(time_s, self.time_s + _TICK_S)
        self._count += 1
        return self._count - 1, round(self.time_s, 6)


def _in_presentation_order(
    entries: Iterable[Entry], step_s: float, depth: int
) -> Iterator[tuple[Entry, float]]:
    waiting: list[tuple[Entry, float]] = []
    stamp_s, shown_s = -step_s, -math.inf
    for entry in entries:
        stamp_s = stamp_s + step_s if entry.stamp_s is None else entry.stamp_s
        if stamp_s < shown_s:  # the stream's clock went back: what waits is from before
            yield from sorted(waiting, key=_stamp)
            waiting, shown_s = [], -math.inf
        waiting.append((entry, stamp_s))
        if entry.packet.serial - waiting[0][0].packet.serial > _MAX_WAIT_PACKETS:
            waiting[0] = waiting[0][0], shown_s  # one wild timestamp
        if len(waiting) > depth:
            earliest = min(waiting, key=_stamp)
            waiting.remove(earliest)
            shown_s = earliest[1]
            yield earliest
    yield from sorted(waiting, key=_stamp)


def _stamp(stamped: tuple[Entry, float]) -> float:
    return stamped[1]
