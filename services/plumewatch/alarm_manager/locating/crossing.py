"""Whether plumes from different towers are one fire, where no position is known yet.

Any two bearings may cross by chance, at a ghost. So two towers are believed only when the plumes
began together, are of one size at the crossing, and no other pairing is nearly as good. Three
bearings through one place need only agree in size.
"""

import math
from collections.abc import Mapping
from itertools import combinations

import numpy as np

from plumewatch.alarm_manager.locating.positions import heading, locate, ray
from plumewatch.alarm_manager.locating.sights import Sight

Fires = Mapping[str, list[Sight]]
"""By alarm id, with one sight for each tower."""

_LONGEST_LAG_S = 20 * 60
_SIZE_RATIO = 3
# A mismatch of 1 is five minutes between the onsets, or twice the size.
_LAG_UNIT_S = 5 * 60
_CLEARLY_BETTER = 1


def partners(new: Sight, unplaced: Fires) -> list[str]:
    """The alarms that are the same fire as `new`: two, one or none."""
    others = {id_: sights for id_, sights in unplaced.items() if _is_other_tower(new, sights)}
    triples = [
        (_size_spread([new, *others[a], *others[b]]), [a, b]) for a, b in combinations(others, 2)
    ]
    spread, ids = min(triples, default=(math.inf, []))
    if spread <= _SIZE_RATIO:
        return ids
    costs = {id_: mismatch([new], sights) for id_, sights in others.items()}
    best = min(costs, key=costs.__getitem__, default=None)
    if best is None or costs[best] == math.inf:
        return []
    rivals = [cost for id_, cost in costs.items() if id_ != best]
    rivals += [mismatch(others[best], sights) for id_, sights in unplaced.items() if id_ != best]
    return [best] if costs[best] + _CLEARLY_BETTER < min(rivals, default=math.inf) else []


def casts_doubt(new: Sight, one: Sight, other: Sight) -> bool:
    """Whether either of two paired sights goes about as well with the new one."""
    rival = min(mismatch([new], [one]), mismatch([new], [other]))
    return rival <= mismatch([one], [other]) + _CLEARLY_BETTER and rival < math.inf


def mismatch(these: list[Sight], those: list[Sight]) -> float:
    """How badly two sets of sights go together as one fire. Infinite if they cannot."""
    worst = 0.0
    for a in these:
        for b in those:
            lag_s, ratio = abs(a.onset_s - b.onset_s), size_ratio(a, b)
            if lag_s > _LONGEST_LAG_S or ratio > _SIZE_RATIO:
                return math.inf
            worst = max(worst, lag_s / _LAG_UNIT_S + math.log2(ratio))
    return worst


def size_ratio(a: Sight, b: Sight) -> float:
    """The larger over the smaller, at the best place where their cones meet. Infinite if none."""
    if a.tower == b.tower or not (a.bearing.HasField("origin") and b.bearing.HasField("origin")):
        return math.inf
    return min(_ratio_along(a, b), _ratio_along(b, a))


def _ratio_along(a: Sight, b: Sight) -> float:
    start, way = ray(b.bearing.origin, a.bearing)
    from_a_m = np.geomspace(200, a.bearing.range_m, 600)
    east, north = (start + from_a_m[:, None] * way).T
    from_b_m = np.hypot(east, north)
    off_deg = (np.degrees(np.arctan2(east, north)) - b.bearing.azimuth_deg + 180) % 360 - 180
    meets = (np.abs(off_deg) <= b.bearing.error_deg) & (from_b_m <= b.bearing.range_m)
    ratios = b.size_deg * from_b_m[meets] / (a.size_deg * from_a_m[meets])
    return float(np.maximum(ratios, 1 / ratios).min(initial=math.inf))


def _size_spread(sights: list[Sight]) -> float:
    """The largest over the smallest where all their bearings meet. Infinite if they do not."""
    if len({sight.tower for sight in sights}) < len(sights):
        return math.inf
    position = locate([sight.bearing for sight in sights])
    if not position or position.towers < len(sights):
        return math.inf
    sizes = [s.size_deg * max(heading(s.bearing.origin, position)[1], 1) for s in sights]
    return max(sizes) / min(sizes)


def _is_other_tower(new: Sight, sights: list[Sight]) -> bool:
    return all(sight.tower != new.tower for sight in sights)
