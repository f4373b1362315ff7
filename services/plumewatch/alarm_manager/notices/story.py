"""What has been said about one alarm, and to whom."""

from dataclasses import dataclass, field

from sqlalchemy import Connection, insert, select, update

from plumewatch.alarm_manager.notices.notice import Picture
from plumewatch.alarm_manager.notices.tables import stories
from plumewatch.v1.alarms_pb2 import Alarm


@dataclass
class Story:
    latest: Alarm
    picture: Picture
    told: Alarm = field(default_factory=Alarm)
    """As its followers last heard of it."""
    followers: set[str] = field(default_factory=set)
    """Whoever has heard of an alarm hears the rest, so no crew is left with old news."""
    sequence: int = 0
    told_s: float = 0
    escalate_s: float | None = None
    summarise_s: float | None = None


def load_story(connection: Connection, alarm_id: str) -> Story | None:
    """Locks it until the transaction ends."""
    query = select(stories).where(stories.c.alarm_id == alarm_id).with_for_update()
    if (row := connection.execute(query).first()) is None:
        return None
    return Story(
        Alarm.FromString(row.latest),
        Picture.model_validate(row.picture),
        Alarm.FromString(row.told),
        set(row.followers),
        row.sequence,
        row.told_s,
        row.escalate_s,
        row.summarise_s,
    )


def save_story(connection: Connection, story: Story) -> None:
    row = vars(story) | {
        "alarm_id": story.latest.id,
        "latest": story.latest.SerializeToString(),
        "told": story.told.SerializeToString(),
        "followers": sorted(story.followers),
        "picture": story.picture.model_dump(),
    }
    own = stories.c.alarm_id == story.latest.id
    if not connection.execute(update(stories).where(own).values(row)).rowcount:
        connection.execute(insert(stories), row)
