"""What the REST routes take. Each becomes the request of the matching gRPC method."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from plumewatch.alarm_manager.names import LABELS, STATES
from plumewatch.runtime.messages import timestamp

_LAST_S = 250e9  # a zone can push a date out of protobuf's calendar
Note = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]
Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
Label = Literal["wildfire", "planned_burn", "chimney", "cloud_or_fog", "other"]
State = Literal["open", "acknowledged", "resolved", "dismissed"]
Degrees = Annotated[float, Field(ge=0, le=360)]
Share = Annotated[float, Field(ge=0, le=1)]


class Body(BaseModel):
    # A misspelt field or filter must not pass for one that was left out.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    def fields(self) -> dict[str, Any]:
        """As the gRPC message's constructor takes them."""
        given = self.model_dump(exclude_none=True)
        for name, value in given.items():
            if isinstance(value, datetime):
                given[name] = timestamp(min(max(value.timestamp(), 0), _LAST_S))
            elif name in ("label", "state") and isinstance(value, str):
                given[name] = (LABELS if name == "label" else STATES)[value]
        return given


class Paging(Body):
    page_size: int = Field(0, ge=0, lt=2**31, description="100 by default, and at most 1,000.")
    page_token: Name = Field("", description="The previous reply's `next_page_token`.")


class AlarmFilter(Paging):
    state: list[Literal[State, "hidden", "merged"]] = Field(
        [], description="Repeat it for several. The default is all but hidden and merged."
    )
    label: Label | None = None
    view: Name = Field("", description="CAMERA/VIEW: alarms that this view saw.")
    district: Name = ""
    hidden_by: Name = Field("", description="The id of an exclusion or a silence.")
    since: AwareDatetime | None = Field(None, description="First captured at or after this.")
    until: AwareDatetime | None = Field(None, description="First captured before this.")

    def fields(self) -> dict[str, Any]:
        given = super().fields()
        given["states"] = [STATES[name] for name in given.pop("state")]
        return given


class SilenceFilter(Paging):
    show_ended: bool = False


class ExclusionFilter(SilenceFilter):
    view: Name = ""


class MapPoint(Body):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


class Place(MapPoint):
    error_m: float = Field(0, ge=0, le=100_000)


class Remark(Body):
    note: Note = ""


class AlarmAcknowledgement(Remark):
    label: Label | None = None


class AlarmUpdate(AlarmAcknowledgement):
    state: State | None = None
    position: Place | None = None


class AlarmMerge(Remark):
    other_id: Name = Field(description="The alarm that becomes part of this one.")


class AlarmSplit(Remark):
    plume: Name = Field(description="The id of any of the alarm's plumes but the first.")


class PicturePoint(Body):
    x: Share
    y: Share


class NewExclusion(Remark):
    view: Name
    polygon: list[PicturePoint] = Field(min_length=3, max_length=200)


class NewSector(Body):
    tower: Name
    from_deg: Degrees
    to_deg: Degrees


class NewSilence(Remark):
    """It takes exactly one of view, sector and area."""

    view: Name | None = None
    sector: NewSector | None = None
    area: list[MapPoint] | None = Field(None, min_length=3, max_length=200)
    start_time: AwareDatetime | None = None
    end_time: AwareDatetime
