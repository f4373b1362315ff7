"""What exclusions and silences hide."""

from collections.abc import Iterable, Sequence

import shapely

from plumewatch.alarm_manager.locating.positions import along
from plumewatch.runtime.messages import box_tuple, seconds
from plumewatch.v1.alarms_pb2 import Alarm, Bearing, Corner, Exclusion, Plume, Point, Silence
from plumewatch.vision.boxes import scaled

Mute = Exclusion | Silence

HOLD_S = 180
"""How long a lone bearing towards a silenced area waits for a second tower to place it."""


def hider(alarm: Alarm, mutes: Sequence[Mute], now_s: float) -> Mute | None:
    """What hides the whole alarm as it was last seen. One uncovered plume is enough to show it."""
    if not all(plume.view for plume in alarm.plumes):
        return None  # somebody reported it on purpose
    for silence in (mute for mute in mutes if isinstance(mute, Silence) and mute.area):
        is_on = _applies(silence, seconds(alarm.last_seen_time))
        if is_on and _lies_in(alarm, map_polygon(silence.area), now_s):
            return silence
    hiders = [_plume_hider(plume, mutes) for plume in alarm.plumes]
    return hiders[0] if all(hiders) else None


def picture_polygon(corners: Iterable[Corner]) -> shapely.Polygon:
    return shapely.Polygon([(corner.x, corner.y) for corner in corners])


def map_polygon(corners: Iterable[Point]) -> shapely.Polygon:
    return shapely.Polygon([(corner.longitude, corner.latitude) for corner in corners])


def is_covered(box: shapely.Polygon, exclusions: Iterable[Exclusion]) -> bool:
    """A fire that grows out of an exclusion is no longer hidden by it."""
    covered = shapely.union_all([picture_polygon(each.polygon) for each in exclusions])
    return box.intersection(covered).area > box.area / 2


def _plume_hider(plume: Plume, mutes: Sequence[Mute]) -> Mute | None:
    look = plume.looks[-1]
    box = shapely.box(*scaled(box_tuple(look.box), 1 / plume.width, 1 / plume.height))
    applying = [mute for mute in mutes if _applies(mute, seconds(look.time))]
    exclusions = [m for m in applying if isinstance(m, Exclusion) and m.view == plume.view]
    if exclusions and is_covered(box, exclusions):
        return max(exclusions, key=lambda m: picture_polygon(m.polygon).intersection(box).area)
    silences = (mute for mute in applying if isinstance(mute, Silence))
    return next((s for s in silences if s.view == plume.view or _in_sector(plume, s)), None)


def _applies(mute: Mute, at_s: float) -> bool:
    # What an exclusion covers was there before it was drawn, so it applies to a backlog too.
    has_begun = isinstance(mute, Exclusion) or seconds(mute.start_time) <= at_s
    return has_begun and (not mute.HasField("end_time") or at_s < seconds(mute.end_time))


def _in_sector(plume: Plume, silence: Silence) -> bool:
    sector = silence.sector
    if not (plume.HasField("bearing") and plume.bearing.tower == sector.tower):
        return False
    width_deg = (sector.to_deg - sector.from_deg) % 360 or 360
    return (plume.bearing.azimuth_deg - sector.from_deg) % 360 <= width_deg


def _lies_in(alarm: Alarm, area: shapely.Polygon, now_s: float) -> bool:
    if alarm.HasField("position"):
        return area.covers(shapely.Point(alarm.position.longitude, alarm.position.latitude))
    # One bearing cannot tell a burn in the area from a fire in front of it or behind it.
    is_held = now_s < seconds(alarm.raise_time) + HOLD_S
    return is_held and all(
        plume.bearing.HasField("origin") and area.intersects(_cone(plume.bearing))
        for plume in alarm.plumes
    )


def _cone(bearing: Bearing) -> shapely.Polygon:
    ends = (along(bearing, bearing.range_m, side * bearing.error_deg) for side in (-1, 0, 1))
    return map_polygon([bearing.origin, *ends])
