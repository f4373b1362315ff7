"""Finds the places where operators keep dismissing alarms."""

from collections.abc import Iterable, Iterator, Sequence

import shapely

from plumewatch.alarm_manager.adjacency import likeness
from plumewatch.alarm_manager.muting.hiding import is_covered
from plumewatch.runtime.messages import box_tuple
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.alarms_pb2 import Alarm, Corner, Exclusion, ExclusionSuggestion, Plume
from plumewatch.vision.arrays import Box
from plumewatch.vision.boxes import area, grown, hull, intersection, overlap, scaled

LOOK_BACK_S = 30 * 86400
_DISMISSALS = 3
_MARGIN = 0.005
_LARGEST_SHARE = 0.05  # of the picture: fog over a valley is no reason to go blind there


def suggest(alarms: Iterable[Alarm], exclusions: Sequence[Exclusion]) -> list[ExclusionSuggestion]:
    """From recent alarms, newest first. None is made where a wildfire was seen."""
    dismissed: dict[str, dict[str, Box]] = {}
    wildfires: dict[str, list[Box]] = {}
    for alarm in alarms:
        for plume in filter(lambda plume: plume.view and not plume.drifted, alarm.plumes):
            if alarm.label == api.LABEL_WILDFIRE:
                wildfires.setdefault(plume.view, []).append(_place(plume))
            elif alarm.state == api.ALARM_STATE_DISMISSED and alarm.label != api.LABEL_PLANNED_BURN:
                dismissed.setdefault(plume.view, {}).setdefault(alarm.id, _place(plume))

    found = []
    for view, places in dismissed.items():
        own = [exclusion for exclusion in exclusions if exclusion.view == view]
        for ids in _clusters(places):
            x1, y1, x2, y2 = box = intersection(hull(places[id_] for id_ in ids), (0, 0, 1, 1))
            has_burned = any(overlap(box, fire) for fire in wildfires.get(view, []))
            if area(box) > _LARGEST_SHARE or has_burned or is_covered(shapely.box(*box), own):
                continue
            corners = (x1, y1), (x2, y1), (x2, y2), (x1, y2)
            polygon = [Corner(x=round(x, 4), y=round(y, 4)) for x, y in corners]
            found.append(ExclusionSuggestion(view=view, polygon=polygon, alarm_ids=ids))
    return sorted(found, key=lambda suggestion: -len(suggestion.alarm_ids))


def _place(plume: Plume) -> Box:
    return grown(scaled(box_tuple(plume.box), 1 / plume.width, 1 / plume.height), _MARGIN)


def _clusters(places: dict[str, Box]) -> Iterator[list[str]]:
    left = dict(places)
    for seed, box in places.items():
        ids = [id_ for id_ in left if likeness(box, left[id_]) > 0.2] if seed in left else []
        if len(ids) >= _DISMISSALS:
            left = {id_: place for id_, place in left.items() if id_ not in ids}
            yield ids
