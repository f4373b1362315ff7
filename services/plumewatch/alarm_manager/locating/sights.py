"""Plumes as angles from their towers, which is how different views can be compared."""

from dataclasses import dataclass, replace

from plumewatch.alarm_manager.adjacency import coincides
from plumewatch.alarm_manager.locating.bearings import Lens
from plumewatch.runtime.messages import box_tuple, seconds
from plumewatch.runtime.site import Site
from plumewatch.v1.alarms_pb2 import Alarm, Bearing, Plume, Point

TOGETHER_S = 15 * 60
"""Plumes that are seen within this long of each other may be one fire."""
_SOURCE_LOOKS, _SOURCE_S = 12, 10 * 60


@dataclass(frozen=True)
class Sight:
    plume: Plume
    centre_deg: float
    """The middle of its smoke, at the moment of interest."""
    half_width_deg: float
    size_deg: float
    is_cut: bool
    """It runs out of the picture, so there is more of it."""

    @property
    def bearing(self) -> Bearing:
        return self.plume.bearing

    @property
    def tower(self) -> str:
        return self.plume.bearing.tower

    @property
    def onset_s(self) -> float:
        return seconds(self.plume.looks[0].time)


def lens_of(plume: Plume, site: Site) -> Lens | None:
    _, view = site.views.get(plume.view, (None, None))
    if not view or view.azimuth_deg is None or view.fov_deg is None:
        return None
    return Lens(view.azimuth_deg, view.azimuth_error_deg, view.fov_deg, plume.width)


def take_bearing(plume: Plume, site: Site) -> None:
    """From its first minutes, before the wind has carried it far."""
    if not (lens := lens_of(plume, site)):
        return
    camera, onset_s = site.views[plume.view][0], seconds(plume.looks[0].time)
    early = [k for k in plume.looks[:_SOURCE_LOOKS] if seconds(k.time) - onset_s <= _SOURCE_S]
    boxes, shown = [box_tuple(look.box) for look in early], box_tuple(plume.box)
    is_shown_later = seconds(plume.capture_time) - onset_s > _SOURCE_S
    if is_shown_later and not coincides(boxes[0], shown, plume.width):
        boxes = [shown]  # what began there, such as a cloud, is not what has raised the alarm
    azimuth_deg, error_deg = lens.source(boxes)
    bearing = Bearing(
        azimuth_deg=round(azimuth_deg, 2) % 360,
        error_deg=max(round(error_deg, 2), 0.01),
        tower=camera.tower,
        range_m=1000 * camera.range_km,
    )
    if camera.latitude is not None:
        bearing.origin.CopyFrom(Point(latitude=camera.latitude, longitude=camera.longitude))
    plume.bearing.CopyFrom(bearing)


def sight_of(plume: Plume, site: Site, at_s: float) -> Sight | None:
    """None if the plume has no bearing, or was not in sight around then."""
    lens = lens_of(plume, site)
    if not (lens and plume.HasField("bearing") and is_in_sight(plume, at_s)):
        return None
    box = box_tuple(min(plume.looks, key=lambda look: abs(seconds(look.time) - at_s)).box)
    half_width_deg, size_deg = lens.span_deg(box) / 2, lens.size_deg(box)
    centre_deg = lens.bearing(box[0]) + half_width_deg
    return Sight(plume, centre_deg, half_width_deg, size_deg, lens.is_cut(box))


def sights_of(alarm: Alarm, site: Site, at_s: float) -> list[Sight]:
    return [sight for plume in alarm.plumes if (sight := sight_of(plume, site, at_s))]


def one_a_tower(sights: list[Sight]) -> list[Sight]:
    """Each tower's best sight of the source, with the size of the most that the tower sees."""
    leads = {id(plume) for plume in source_plumes([sight.plume for sight in sights])}
    return [
        replace(lead, size_deg=max(s.size_deg for s in sights if s.tower == lead.tower))
        for lead in sights
        if id(lead.plume) in leads
    ]


def source_plumes(plumes: list[Plume]) -> list[Plume]:
    """For each tower, the plume with the narrowest cone. One mast gives one bearing."""
    towers: dict[str, list[Plume]] = {}
    for plume in plumes:
        if plume.HasField("bearing") and not plume.drifted:
            towers.setdefault(plume.bearing.tower, []).append(plume)
    return [min(each, key=lambda plume: plume.bearing.error_deg) for each in towers.values()]


def is_in_sight(plume: Plume, at_s: float) -> bool:
    first_s, last_s = seconds(plume.looks[0].time), seconds(plume.looks[-1].time)
    return first_s - TOGETHER_S <= at_s <= last_s + TOGETHER_S
