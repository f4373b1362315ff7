"""Turns changes to alarms into notices: routes them, sums small ones up, and escalates."""

from sqlalchemy import Connection, or_, select

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices import changes
from plumewatch.alarm_manager.notices.notice import Picture
from plumewatch.alarm_manager.notices.outbox import Clock, Outbox
from plumewatch.alarm_manager.notices.story import Story, load_story, save_story
from plumewatch.alarm_manager.notices.tables import stories
from plumewatch.alarm_manager.notices.wording import Wording
from plumewatch.runtime.messages import KIND_NAMES, box_tuple
from plumewatch.runtime.site import Site
from plumewatch.runtime.store import evidence_key
from plumewatch.v1.alarms_pb2 import ALARM_STATE_HIDDEN, ALARM_STATE_OPEN, Alarm
from plumewatch.v1.events_pb2 import VerdictEvent

_MOVE_WAITS_S = 120


class Announcer:
    def __init__(self, site: Site, database: Database, outbox: Outbox, clock: Clock) -> None:
        self._rules, self._wording = site.notices, Wording(site.notices.console_url, site.zone)
        self._database, self._outbox, self._clock = database, outbox, clock

    def alarm_changed(
        self, connection: Connection, alarm: Alarm, verdict: VerdictEvent | None = None
    ) -> None:
        """Call it in the transaction that changes the alarm. A repeat sends nothing.

        `verdict` is given when the alarm has a new frame.
        """
        story = load_story(connection, alarm.id) if self._rules.receivers else None
        if story is None and (alarm.state == ALARM_STATE_HIDDEN or not self._rules.receivers):
            return
        story = story or Story(alarm, _picture(alarm, verdict))
        if verdict:
            story.picture = _picture(alarm, verdict)
        story.latest, now_s = _slim(alarm), self._clock()
        if alarm.state != ALARM_STATE_OPEN:
            story.escalate_s = None
        elif story.told.state != ALARM_STATE_OPEN:
            story.escalate_s = now_s + self._rules.escalate_after_s

        if kind := changes.news(story.told, story.latest):
            self._tell_followers(connection, story, kind)
        else:
            story.summarise_s = self._summary_time_s(story)
        self._tell(connection, story, changes.introduction(alarm), self._newcomers(story))
        save_story(connection, story)

    def send_due(self) -> None:
        """The escalations and summaries whose time has come."""
        now_s = self._clock()
        is_due = or_(stories.c.escalate_s <= now_s, stories.c.summarise_s <= now_s)
        with self._database.transaction(writes=False) as connection:
            due = connection.scalars(select(stories.c.alarm_id).where(is_due)).all()
        for alarm_id in due:
            with self._database.transaction() as connection:
                # Another replica, or an operator, may have come first.
                if story := load_story(connection, alarm_id):
                    if story.escalate_s is not None and story.escalate_s <= now_s:
                        story.escalate_s = None
                        story.followers |= self._newcomers(story)
                        self._tell_followers(connection, story, "escalated")
                    elif story.summarise_s is not None and story.summarise_s <= now_s:
                        self._tell_followers(connection, story, "updated")
                    save_story(connection, story)

    def _summary_time_s(self, story: Story) -> float | None:
        if changes.has_moved(story.told, story.latest):
            return story.told_s + min(_MOVE_WAITS_S, self._rules.summary_every_s)
        if changes.has_spread(story.told, story.latest):
            return story.told_s + self._rules.summary_every_s
        return None

    def _newcomers(self, story: Story) -> set[str]:
        reached = changes.stages(story.latest, is_escalated=story.escalate_s is None)
        return {
            each.name
            for each in self._rules.receivers
            if reached.intersection(each.states) and each.covers(set(story.latest.districts))
        } - story.followers

    def _tell_followers(self, connection: Connection, story: Story, kind: str) -> None:
        whole = load_story(connection, story.latest.merged_into) if kind == "merged" else None
        while whole and whole.latest.merged_into:  # one plume can link three alarms at once
            whole = load_story(connection, whole.latest.merged_into)
        if whole:
            whole.followers |= story.followers
            save_story(connection, whole)
        self._tell(connection, story, kind, story.followers, whole.latest if whole else None)
        story.told, story.told_s, story.summarise_s = story.latest, self._clock(), None

    def _tell(
        self,
        connection: Connection,
        story: Story,
        kind: str,
        names: set[str],
        merged_into: Alarm | None = None,
    ) -> None:
        story.followers = story.followers | names
        if names := names & {each.name for each in self._rules.receivers}:
            story.sequence += 1
            alarm, now_s = story.latest, self._clock()
            notice = self._wording.notice(kind, alarm, story.sequence, now_s, merged_into)
            if kind not in ("resolved", "dismissed", "merged"):
                notice.picture = story.picture
            self._outbox.add(connection, notice, names)


def _slim(alarm: Alarm) -> Alarm:
    slim = Alarm()
    slim.CopyFrom(alarm)
    slim.ClearField("segmentation")
    for plume in slim.plumes:
        plume.ClearField("looks")
    return slim


def _picture(alarm: Alarm, verdict: VerdictEvent | None) -> Picture:
    # A hidden alarm may come to light through another view, in whose frame its box means nothing.
    keyframe = (verdict or VerdictEvent()).keyframe
    is_own = keyframe.view == alarm.view and keyframe.frame == alarm.frame
    return Picture(
        frame_key=keyframe.picture.key if is_own else "",
        box_xyxy=box_tuple(alarm.box),
        label=KIND_NAMES.get(alarm.kind, ""),
        evidence_key=evidence_key(alarm.id, "annotated.jpg"),
    )
