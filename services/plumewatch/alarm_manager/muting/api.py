"""The part of the gRPC API that deals with exclusions and silences."""

from collections.abc import Sized

import grpc
import shapely

from plumewatch.alarm_manager.checks import check_point, checked_seconds, checked_text
from plumewatch.alarm_manager.ledger import Ledger, next_revision
from plumewatch.alarm_manager.muting import records
from plumewatch.alarm_manager.muting.hiding import map_polygon, picture_polygon
from plumewatch.alarm_manager.muting.records import M
from plumewatch.alarm_manager.muting.suggestions import LOOK_BACK_S, suggest
from plumewatch.alarm_manager.records import is_seen_by, read_alarms
from plumewatch.alarm_manager.tables import alarms, mutes
from plumewatch.errors import InputError
from plumewatch.runtime.access import Permission, current_caller, needs
from plumewatch.runtime.messages import timestamp
from plumewatch.runtime.rpc import page_size, page_start
from plumewatch.v1 import alarms_pb2 as api
from plumewatch.v1.alarms_pb2 import Exclusion, Silence

Context = grpc.ServicerContext | None
_LONGEST_SILENCE_DAYS = 31
_MOST_CORNERS = 200
_MOST_ALARMS_TO_WEIGH = 2000


class MutingApi:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @needs(Permission.READ)
    def ListExclusions(
        self, request: api.ListExclusionsRequest, context: Context = None
    ) -> api.ListExclusionsResponse:
        found, token = self._page(Exclusion, request, checked_text("view", request.view, 200))
        return api.ListExclusionsResponse(exclusions=found, next_page_token=token)

    @needs(Permission.CONFIGURE)
    def CreateExclusion(
        self, request: api.CreateExclusionRequest, context: Context = None
    ) -> api.CreateExclusionResponse:
        given = request.exclusion
        if not all(0 <= corner.x <= 1 and 0 <= corner.y <= 1 for corner in given.polygon):
            raise InputError("polygon: x and y are shares of the picture, from 0 to 1")
        _check_count("polygon", given.polygon)
        _check_shape("polygon", picture_polygon(given.polygon))
        made = Exclusion(view=self._view(given.view), polygon=given.polygon, note=given.note)
        made.start_time.CopyFrom(timestamp(self._ledger.clock()))
        return api.CreateExclusionResponse(exclusion=self._add(made))

    @needs(Permission.CONFIGURE)
    def DeleteExclusion(
        self, request: api.DeleteExclusionRequest, context: Context = None
    ) -> api.DeleteExclusionResponse:
        return api.DeleteExclusionResponse(exclusion=self._end(Exclusion, request.id))

    @needs(Permission.READ)
    def SuggestExclusions(
        self, request: api.SuggestExclusionsRequest, context: Context = None
    ) -> api.SuggestExclusionsResponse:
        now_s, view = self._ledger.clock(), checked_text("view", request.view, 200)
        wanted = [alarms.c.changed_s >= now_s - LOOK_BACK_S, *([is_seen_by(view)] if view else [])]
        with self._ledger.database.transaction(writes=False) as connection:
            recent = [
                alarm
                for judged in (alarms.c.state == "dismissed", alarms.c.label == "wildfire")
                for alarm in read_alarms(connection, judged, *wanted, most=_MOST_ALARMS_TO_WEIGH)
            ]
            in_force = records.read(connection, Exclusion, records.ends_after(now_s))
        found = [each for each in suggest(recent, in_force) if view in ("", each.view)]
        found = [each for each in found if each.view in self._ledger.site.views]
        return api.SuggestExclusionsResponse(suggestions=found)

    @needs(Permission.READ)
    def ListSilences(
        self, request: api.ListSilencesRequest, context: Context = None
    ) -> api.ListSilencesResponse:
        found, token = self._page(Silence, request, "")
        return api.ListSilencesResponse(silences=found, next_page_token=token)

    @needs(Permission.OPERATE)
    def CreateSilence(
        self, request: api.CreateSilenceRequest, context: Context = None
    ) -> api.CreateSilenceResponse:
        given, now_s = request.silence, self._ledger.clock()
        if bool(given.view) + given.HasField("sector") + bool(given.area) != 1:
            raise InputError("give exactly one of view, sector and area")
        start_s = max(now_s, checked_seconds("start_time", given.start_time))
        end_s = checked_seconds("end_time", given.end_time)
        if not start_s < end_s <= start_s + _LONGEST_SILENCE_DAYS * 86400:
            raise InputError(
                f"end_time must be in the future, and within {_LONGEST_SILENCE_DAYS} days"
                " after the start"
            )
        made = Silence(note=given.note, start_time=timestamp(start_s), end_time=given.end_time)
        if given.view:
            made.view = self._view(given.view)
        elif given.area:
            for corner in given.area:
                check_point("area", corner)
            _check_count("area", given.area)
            _check_shape("area", map_polygon(given.area))
            made.area.extend(given.area)
        else:
            made.sector.CopyFrom(self._sector(given.sector))
        return api.CreateSilenceResponse(silence=self._add(made))

    @needs(Permission.OPERATE)
    def DeleteSilence(
        self, request: api.DeleteSilenceRequest, context: Context = None
    ) -> api.DeleteSilenceResponse:
        return api.DeleteSilenceResponse(silence=self._end(Silence, request.id))

    def _page(
        self, kind: type[M], request: api.ListExclusionsRequest | api.ListSilencesRequest, view: str
    ) -> tuple[list[M], str]:
        size, before = page_size(request.page_size), page_start(request.page_token)
        wanted = [] if request.show_ended else [records.ends_after(self._ledger.clock())]
        wanted += [mutes.c.serial < before] if before else []
        wanted += [mutes.c.view == view] if view else []
        with self._ledger.database.transaction(writes=False) as connection:
            found = records.read(connection, kind, *wanted, most=size + 1)
        return found[:size], records.serial_of(found[size - 1]) if len(found) > size else ""

    def _add(self, mute: M) -> M:
        checked_text("note", mute.note, 500)
        mute.operator = current_caller().name
        with self._ledger.changing() as draft:
            records.add(draft.connection, mute, next_revision(draft.connection))
        return mute

    def _end(self, kind: type[M], mute_id: str) -> M:
        with self._ledger.changing() as draft:
            return records.end(draft.connection, kind, mute_id, current_caller().name, draft.now_s)

    def _view(self, view: str) -> str:
        if view not in self._ledger.site.views:
            raise InputError(f"view: the site file has no {view[:130]!r}; write CAMERA/VIEW")
        return view

    def _sector(self, given: api.Sector) -> api.Sector:
        cameras = self._ledger.site.cameras
        towers = {c.name: c.tower for c in cameras} | {c.tower: c.tower for c in cameras}
        if given.tower not in towers:
            raise InputError(f"sector: the site file has no tower or camera {given.tower[:80]!r}")
        ends = given.from_deg, given.to_deg
        if ends[0] == ends[1] or not all(0 <= end <= 360 for end in ends):
            raise InputError("sector: from_deg and to_deg must differ, and be from 0 to 360")
        views = (view for c in cameras if c.tower == towers[given.tower] for view in c.views)
        if not any(view.azimuth_deg is not None and view.fov_deg for view in views):
            raise InputError(f"sector: no view of {given.tower} has azimuth_deg and fov_deg")
        return api.Sector(tower=towers[given.tower], from_deg=ends[0], to_deg=ends[1])


def _check_count(field: str, corners: Sized) -> None:
    if not 3 <= len(corners) <= _MOST_CORNERS:
        raise InputError(f"{field} must have from 3 to {_MOST_CORNERS} corners")


def _check_shape(field: str, polygon: shapely.Polygon) -> None:
    if not polygon.is_valid:
        raise InputError(f"{field}: its edges must enclose an area, and not cross")
