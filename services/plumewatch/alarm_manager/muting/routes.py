"""The REST routes of exclusions and silences."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from plumewatch.alarm_manager import bodies
from plumewatch.alarm_manager.muting.api import MutingApi
from plumewatch.runtime.access import Permission, needs
from plumewatch.runtime.schemas import REFUSALS, schema_of
from plumewatch.runtime.web import as_json
from plumewatch.v1 import alarms_pb2 as pb


def exclusion_routes(api: MutingApi) -> APIRouter:
    router = APIRouter(tags=["exclusions"], responses=REFUSALS)

    @router.get("/exclusions", response_model=schema_of(pb.ListExclusionsResponse))
    @needs(Permission.READ)
    def list_exclusions(wanted: Annotated[bodies.ExclusionFilter, Query()]) -> Response:
        """Newest first, each with the number of alarms that it has hidden."""
        return as_json(api.ListExclusions(pb.ListExclusionsRequest(**wanted.fields())))

    @router.post("/exclusions", response_model=schema_of(pb.Exclusion))
    @needs(Permission.CONFIGURE)
    def create_exclusion(body: bodies.NewExclusion) -> Response:
        """Corners are shares of the picture, from its top left."""
        request = pb.CreateExclusionRequest(exclusion=body.fields())
        return as_json(api.CreateExclusion(request).exclusion)

    @router.delete("/exclusions/{exclusion_id}", response_model=schema_of(pb.Exclusion))
    @needs(Permission.CONFIGURE)
    def delete_exclusion(exclusion_id: str) -> Response:
        """It ends now. Its record is kept."""
        return as_json(api.DeleteExclusion(pb.DeleteExclusionRequest(id=exclusion_id)).exclusion)

    @router.get("/exclusion-suggestions", response_model=schema_of(pb.SuggestExclusionsResponse))
    @needs(Permission.READ)
    def suggest_exclusions(view: str = "") -> Response:
        """Places where alarms keep being dismissed. To approve one, create it."""
        return as_json(api.SuggestExclusions(pb.SuggestExclusionsRequest(view=view)))

    return router


def silence_routes(api: MutingApi) -> APIRouter:
    router = APIRouter(prefix="/silences", tags=["silences"], responses=REFUSALS)

    @router.get("", response_model=schema_of(pb.ListSilencesResponse))
    @needs(Permission.READ)
    def list_silences(wanted: Annotated[bodies.SilenceFilter, Query()]) -> Response:
        """Newest first, each with the number of alarms that it has hidden."""
        return as_json(api.ListSilences(pb.ListSilencesRequest(**wanted.fields())))

    @router.post("", response_model=schema_of(pb.Silence))
    @needs(Permission.OPERATE)
    def create_silence(body: bodies.NewSilence) -> Response:
        """It hides new alarms until `end_time`. Those already raised stay."""
        return as_json(api.CreateSilence(pb.CreateSilenceRequest(silence=body.fields())).silence)

    @router.delete("/{silence_id}", response_model=schema_of(pb.Silence))
    @needs(Permission.OPERATE)
    def delete_silence(silence_id: str) -> Response:
        """It ends now. Its record is kept."""
        return as_json(api.DeleteSilence(pb.DeleteSilenceRequest(id=silence_id)).silence)

    return router
