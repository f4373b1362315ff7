"""Chooses the video frames worth screening: intra frames, and others only when those are rare."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from plumewatch.media.backlog import MAX_BYTES, MAX_PACKETS, Backlog
from plumewatch.media.frames import Frame, Report
from plumewatch.media.timeline import Entry, Timeline

MIN_GAP_S = 0.9
MAX_GAP_S = 10.0
OPENING_S = 10.0
OPENING_MAX_GAP_S = 2.0
SHORT_CLIP_S = 4.0
_WAIT_FOR_INTRA_S = 0.25


def screened_frames(
    entries: Iterable[Entry], timeline: Timeline, step_s: float, depth: int, report: Report
) -> Iterator[Frame]:
    """Takes a stream's packets in decoding order. See `Timeline.place` for the arguments."""
    backlog = Backlog()
    shown = timeline.place(backlog.record(entries), step_s, depth)
    head, extra = ([], set()) if timeline.live else _look_for_short_clip(shown)
    start_s = last_s = -math.inf
    damaged = False
    for entry, following in pairwise(chain(head, shown, [None])):
        assert entry is not None
        backlog.advance_to(entry)
        if entry.index not in extra and not _is_due(entry, following, start_s, last_s):
            continue
        picture = backlog.picture()
        if picture is None and not damaged:
            report(f"skipping damaged video at frame {entry.index}")
        damaged = picture is None
        if picture is not None:
            last_s = entry.time_s
            start_s = start_s if math.isfinite(start_s) else last_s
            yield Frame(entry.index, entry.time_s, picture, backlog.lead_in(following))


def _is_due(entry: Entry, following: Entry | None, start_s: float, last_s: float) -> bool:
    gap_s = entry.time_s - last_s
    if gap_s < MIN_GAP_S:
        return False
    if entry.packet.intra or math.isinf(gap_s):
        return True
    if following is None:
        return gap_s >= OPENING_MAX_GAP_S
    opening = last_s - start_s < OPENING_S - MIN_GAP_S
    grace_s = _WAIT_FOR_INTRA_S if following.packet.intra else 0.001
    return following.time_s - last_s > (OPENING_MAX_GAP_S if opening else MAX_GAP_S) + grace_s


def _look_for_short_clip(shown: Iterator[Entry]) -> tuple[list[Entry], set[int]]:
    """The frames read ahead, and the middle and last index if they are the whole clip."""
    head, size = [], 0
    for entry in shown:
        head.append(entry)
        size += len(entry.packet.data)
        if entry.time_s >= SHORT_CLIP_S or len(head) > MAX_PACKETS / 2 or size > MAX_BYTES / 2:
            return head, set()
    return head, {len(head) // 2, len(head) - 1}
