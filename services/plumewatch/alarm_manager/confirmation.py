"""Confirms one view's verdicts into fires. The same verdicts always give the same fires."""

import math
from collections import deque
from dataclasses import dataclass, field
from statistics import fmean

from plumewatch.alarm_manager.adjacency import SLACK, coincides, continues, likeness, touches
from plumewatch.alarm_manager.rules import Rule
from plumewatch.runtime.messages import box_tuple
from plumewatch.v1.events_pb2 import KIND_FIRE, VerdictEvent
from plumewatch.vision.arrays import Box
from plumewatch.vision.background import LEAST_BACKGROUND_AGE_S
from plumewatch.vision.tubes import is_near

# Verdicts further apart than this are not "in a row".
_LONGEST_GAP_S = 20 * 60
# A fire claims the places where it was seen this recently, and its origin.
_TRAIL_S = 15 * 60
FORGOTTEN_AFTER_S = 60 * 60
# A camera that moves this soon after seeing a fire, and sees smoke close by, is following it.
_FOLLOWED_S = 30
# One black frame looks like two moves, so a fire outlives this many verdicts after one.
_GRACE_VERDICTS = 3
_DISTANT_SPACING_S = 55
_REMEMBERED_VERDICTS = 40
# A fire that has been out of sight for this long sheds no smoke beside it.
_QUIET_S, _QUIET_VERDICTS = 10 * 60, 5


@dataclass(frozen=True, eq=False)
class Sighting:
    verdict: VerdictEvent = field(repr=False)
    box_xyxy: Box
    kind: str
    """`smoke` or `fire`."""
    score: float

    @property
    def time_s(self) -> float:
        return self.verdict.keyframe.picture.time_s


@dataclass(eq=False)
class Fire:
    id: str
    first: Sighting
    """The sighting that raised the alarm."""
    latest: Sighting
    trail: list[Sighting] = field(repr=False)
    """Its origin, then its recent sightings."""
    lead_up: list[Sighting] = field(repr=False)
    """What was seen at its place just before it was confirmed, oldest first."""
    beside: "Fire | None" = None
    """The fire whose smoke this seems to be. It is followed apart, in case it is not."""
    missed: int = 0
    """How many verdicts in a row have not seen it."""
    unseen_since_move: int | None = None
    """How many verdicts have missed it since the camera moved. None if it has not moved."""


class Confirmer:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._recent: deque[tuple[float, list[Sighting]]] = deque(maxlen=_REMEMBERED_VERDICTS)
        self._last_s = -math.inf
        self.fires: list[Fire] = []
        """Those still being followed. Each one's `latest` changes as the plume does."""

    def add(self, verdict: VerdictEvent) -> list[Fire]:
        """Take the next verdict in capture order, and return the new fires that it confirms."""
        now_s = verdict.keyframe.picture.time_s
        if now_s <= self._last_s:
            return []
        is_after_gap = bool(self._recent) and now_s - self._last_s > _LONGEST_GAP_S
        if is_after_gap:
            self._recent.clear()
        self._last_s = now_s
        sightings = sightings_in(verdict, self._rule.use_verifier)
        self._recent.append((now_s, sightings))
        for fire in self.fires:
            fire.missed += 1
            if _is_quiet(fire, now_s):
                # A fire may start on the path that a cloud took.
                fire.trail = [fire.trail[0], fire.latest]
            self._track_camera(fire, verdict, sightings)
        self.fires = [fire for fire in self.fires if _is_remembered(fire, now_s)]
        if is_after_gap:
            # The next frame may be as long in coming, so this one stands alone.
            return self.finish()
        return self._raise(sightings, [s for s in sightings if self._is_confirmed(s)])

    def finish(self) -> list[Fire]:
        """At the end of a source too short to confirm anything, the fires that are plain enough."""
        if len(self._recent) >= self._rule.in_a_row:
            return []
        sightings = [sighting for _, seen in self._recent for sighting in seen]
        return self._raise(sightings, [s for s in sightings if s.score >= self._rule.alarm_alone])

    def _is_confirmed(self, sighting: Sighting) -> bool:
        rule, verdict = self._rule, sighting.verdict
        in_a_row = self._run_score(sighting, spacing_s=0)
        history = verdict.keyframe.history
        if not history or sighting.time_s - history[0].time_s < LEAST_BACKGROUND_AGE_S:
            return in_a_row >= rule.alarm_without_past
        if is_near(sighting.box_xyxy, (verdict.width, verdict.height)):
            return in_a_row >= rule.alarm
        # Far away, little changes in seconds: keyframes that close only repeat one another.
        is_plain = in_a_row >= (1 + rule.alarm) / 2
        return is_plain or self._run_score(sighting, _DISTANT_SPACING_S) >= rule.alarm

    def _run_score(self, sighting: Sighting, spacing_s: float) -> float:
        """The mean score at its place over the last verdicts, or 0 if any of them saw nothing."""
        # In video from a moving camera, the plume is only roughly where it was.
        slack = 0.03 if sighting.verdict.keyframe.moved else SLACK
        scores, later_s = [sighting.score], sighting.time_s
        for time_s, seen in list(self._recent)[-2::-1]:
            if len(scores) < self._rule.in_a_row and later_s - time_s >= spacing_s:
                same = (other.score for other in seen if _coincides(sighting, other, slack))
                scores.append(max(same, default=0))
                later_s = time_s
        return fmean(scores) if len(scores) == self._rule.in_a_row and all(scores) else 0

    def _raise(self, sightings: list[Sighting], confirmed: list[Sighting]) -> list[Fire]:
        unclaimed = [s for s in sightings if s.score >= self._rule.follow or s in confirmed]
        started: list[Fire] = []
        while True:
            unclaimed = [sighting for sighting in unclaimed if not self._claim(sighting)]
            # A cloud that merely passes by must not stretch a fire's reach to a second fire.
            news = [(s, self._neighbour(s)) for s in unclaimed if s in confirmed]
            if not news:
                return [fire for fire in started if not fire.beside]
            seen, beside = min(news, key=lambda new: new[1] is None)
            unclaimed.remove(seen)
            name = f"{seen.verdict.keyframe.id}-{len(started)}"
            started.append(Fire(name, seen, seen, [seen], self._lead_up(seen), beside))
            self.fires.append(started[-1])

    def _claim(self, sighting: Sighting) -> bool:
        """Give it to the fire that it continues best, if there is one."""
        box, width = sighting.box_xyxy, sighting.verdict.width
        fires = [f for f in self.fires if any(continues(box, p.box_xyxy, width) for p in f.trail)]
        if not fires:
            return False
        fire = max(fires, key=lambda fire: likeness(box, fire.latest.box_xyxy))
        if sighting.time_s > fire.latest.time_s:
            fire.latest, fire.missed, fire.unseen_since_move = sighting, 0, None
        recent = [part for part in fire.trail[1:] if sighting.time_s - part.time_s <= _TRAIL_S]
        fire.trail = [fire.trail[0], *recent, sighting]
        return True

    def _neighbour(self, sighting: Sighting) -> Fire | None:
        side = max(sighting.verdict.width, sighting.verdict.height)
        for fire in self.fires:
            is_close = coincides if _is_quiet(fire, sighting.time_s) else touches
            if any(is_close(sighting.box_xyxy, part.box_xyxy, side) for part in fire.trail):
                return fire
        return None

    def _lead_up(self, sighting: Sighting) -> list[Sighting]:
        run = [sighting]
        for time_s, seen in reversed(self._recent):
            if time_s < sighting.time_s:
                same = [other for other in seen if _coincides(run[-1], other)]
                if not same or run[-1].verdict.keyframe.moved:
                    break
                run.append(same[0])
        return run[:0:-1]

    def _track_camera(self, fire: Fire, verdict: VerdictEvent, sightings: list[Sighting]) -> None:
        if fire.unseen_since_move is not None:
            fire.unseen_since_move += 1
        elif verdict.keyframe.moved:
            fire.unseen_since_move = 0
        if verdict.keyframe.moved and self._last_s - fire.latest.time_s <= _FOLLOWED_S:
            last, side = fire.latest.box_xyxy, max(verdict.width, verdict.height)
            close = [s for s in sightings if touches(s.box_xyxy, last, side)]
            fire.trail = [fire.latest, *(s for s in close[:1] if s.score >= self._rule.follow)]


def _is_quiet(fire: Fire, now_s: float) -> bool:
    return fire.missed > _QUIET_VERDICTS and now_s - fire.latest.time_s > _QUIET_S


def _is_remembered(fire: Fire, now_s: float) -> bool:
    unseen_s = now_s - fire.latest.time_s
    # Old places mean nothing after a move, and must not hide a new fire that lands on one.
    is_lost = (fire.unseen_since_move or 0) > _GRACE_VERDICTS and unseen_s > _FOLLOWED_S
    return not is_lost and unseen_s <= FORGOTTEN_AFTER_S


def sightings_in(verdict: VerdictEvent, use_verifier: bool = True) -> list[Sighting]:
    """Best first. A score is the geometric mean of the detector's and the verifier's."""
    sightings = []
    for candidate in verdict.candidates:
        score = candidate.detector_score
        if use_verifier:
            score = math.sqrt(score * candidate.verifier_score)
        kind = "fire" if candidate.kind == KIND_FIRE else "smoke"
        sightings.append(Sighting(verdict, box_tuple(candidate.box), kind, score))
    return sorted(sightings, key=lambda sighting: -sighting.score)


def _coincides(a: Sighting, b: Sighting, slack: float = SLACK) -> bool:
    return coincides(a.box_xyxy, b.box_xyxy, a.verdict.width, slack)
