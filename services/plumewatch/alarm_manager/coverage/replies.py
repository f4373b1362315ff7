"""What the routes of coverage answer."""

from datetime import datetime

from pydantic import BaseModel

from plumewatch.alarm_manager.coverage.states import Level


class Outage(BaseModel):
    cause: str
    since_time: datetime


class CoverageSummary(BaseModel):
    update_time: datetime | None
    stale: bool
    """Nothing has been worked out for a minute, so the states may be out of date."""
    views: int
    levels: dict[Level, int]
    states: dict[str, int]
    outage: Outage | None


class ViewCoverage(BaseModel):
    id: str
    camera: str
    tower: str
    district: str
    state: str
    level: Level
    cause: str
    since_time: datetime
    frame_time: datetime | None
    frame_age_s: float | None
    frame_url: str | None


class ViewCoveragePage(BaseModel):
    views: list[ViewCoverage]
    next_page_token: str


class Period(BaseModel):
    state: str
    level: Level
    cause: str
    start_time: datetime
    end_time: datetime | None


class PeriodPage(BaseModel):
    periods: list[Period]
    next_page_token: str
