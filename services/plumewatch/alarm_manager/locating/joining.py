"""Whether a plume is a known fire, seen again from the same tower or where it is known to be."""

import math
from statistics import median
from typing import NamedTuple

from plumewatch.alarm_manager.locating.bearings import turn
from plumewatch.alarm_manager.locating.positions import heading
from plumewatch.alarm_manager.locating.sights import Sight, one_a_tower
from plumewatch.v1.alarms_pb2 import Position

# A plume this many times smaller than a fire in the same direction is the next fire.
_SIZE_RATIO = 4
# Smoke that fills this angle is no new ignition.
_BIG_DEG = 5


class Fit(NamedTuple):
    """The least is the best."""

    drifted: bool
    miss: float
    """How far the bearing is from the source, as a share of what is allowed."""


def fit(new: Sight, known: list[Sight], position: Position | None) -> Fit | None:
    """How a plume belongs to the fire that is seen as `known`. None if it does not."""
    fits = [_from_one_tower(new, old) for old in _comparable(new, known)]
    if position and new.bearing.HasField("origin"):
        fits.append(_at_position(new, known, position))
    return min(filter(None, fits), default=None)


def is_same_thing(new: Sight, known: list[Sight]) -> bool:
    """The stricter test for a fire that nobody is watching, where a wrong join hides a plume."""
    return any(
        _apart_deg(new, old) <= min(new.bearing.error_deg, old.bearing.error_deg)
        and 1 / _SIZE_RATIO <= new.size_deg / old.size_deg <= _SIZE_RATIO
        for old in _comparable(new, known)
    )


def _comparable(new: Sight, known: list[Sight]) -> list[Sight]:
    # A view that sees both, and apart, knows better than any bearing.
    if any(old.plume.view == new.plume.view for old in known):
        return []
    return [old for old in known if old.tower == new.tower]


def _from_one_tower(new: Sight, old: Sight) -> Fit | None:
    if not _sizes_agree(new.size_deg / old.size_deg, new.is_cut, old.is_cut):
        return None
    miss = _apart_deg(new, old) / (new.bearing.error_deg + old.bearing.error_deg)
    if miss <= 1:
        return Fit(old.plume.drifted, miss)
    gap_deg = abs(turn(new.centre_deg, old.centre_deg)) - new.half_width_deg - old.half_width_deg
    return Fit(True, miss) if gap_deg <= min(new.size_deg, old.size_deg) / 2 else None


def _at_position(new: Sight, known: list[Sight], position: Position) -> Fit | None:
    bearing_deg, distance_m = heading(new.bearing.origin, position)
    placed = [sight for sight in known if sight.bearing.HasField("origin")]
    if distance_m > new.bearing.range_m:
        return None
    if leads := one_a_tower(placed):
        size_m = median(_metres(sight, sight.size_deg, position) for sight in leads)
        ratio = _metres(new, new.size_deg, position) / max(size_m, 1)
        if not _sizes_agree(
            ratio, new.is_cut and new.size_deg >= _BIG_DEG, new.size_deg >= _BIG_DEG
        ):
            return None

    blur_deg = math.degrees(math.atan2(position.error_m, distance_m))
    allowed_deg = math.hypot(new.bearing.error_deg, blur_deg)
    miss = abs(turn(new.bearing.azimuth_deg, bearing_deg)) / allowed_deg
    if miss <= 1 and all(old.tower != new.tower for old in known):
        return Fit(False, miss)

    reach_m = max((_reach_m(sight, position) for sight in placed), default=0)
    reach_deg = math.degrees(math.asin(reach_m / distance_m)) if reach_m < distance_m else 180
    is_within = abs(turn(new.centre_deg, bearing_deg)) <= reach_deg + new.half_width_deg
    return Fit(True, miss) if is_within and new.size_deg >= _BIG_DEG else None


def _sizes_agree(ratio: float, may_be_smaller: bool, may_be_larger: bool) -> bool:
    return (may_be_smaller or ratio >= 1 / _SIZE_RATIO) and (may_be_larger or ratio <= _SIZE_RATIO)


def _apart_deg(a: Sight, b: Sight) -> float:
    return abs(turn(a.bearing.azimuth_deg, b.bearing.azimuth_deg))


def _reach_m(sight: Sight, position: Position) -> float:
    """How far from the fire this view sees its smoke."""
    off_deg = abs(turn(sight.centre_deg, heading(sight.bearing.origin, position)[0]))
    return _metres(sight, off_deg + sight.half_width_deg, position)


def _metres(sight: Sight, angle_deg: float, position: Position) -> float:
    return math.radians(angle_deg) * heading(sight.bearing.origin, position)[1]
