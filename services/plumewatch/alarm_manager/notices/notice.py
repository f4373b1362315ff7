"""One message, in a form that every kind of receiver can take."""

from datetime import UTC, datetime, tzinfo
from typing import Any

from pydantic import BaseModel

from plumewatch.vision.arrays import Box


class Picture(BaseModel):
    """Where a notice's picture comes from. It is drawn on sending, so that nothing waits for it."""

    frame_key: str = ""
    box_xyxy: Box = (0, 0, 0, 0)
    label: str = ""
    evidence_key: str = ""
    """For when the frame has expired, or there never was one."""


class Notice(BaseModel):
    type: str
    subject: str
    """An alarm's id, `tower:NAME`, or `platform`."""
    time_s: float
    title: str
    lines: list[str]
    """What matters most comes first, since a text message is cut short."""
    link: str = ""
    data: dict[str, Any] = {}
    picture: Picture | None = None

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def moment(unix_s: float) -> datetime:
    return datetime.fromtimestamp(unix_s, UTC)


def local_time(unix_s: float, zone: tzinfo) -> str:
    time = moment(unix_s).astimezone(zone)
    return f"{time:%H:%M %Z}, {time.day} {time:%b}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(items: list[str], most: int) -> list[str]:
    return items if len(items) <= most + 1 else [*items[:most], f"and {len(items) - most:,} more"]
