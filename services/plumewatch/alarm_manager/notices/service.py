"""What notices add to the alarm manager."""

import time

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices.announcer import Announcer
from plumewatch.alarm_manager.notices.backlog import report_backlogs
from plumewatch.alarm_manager.notices.dispatcher import Dispatcher
from plumewatch.alarm_manager.notices.outbox import Clock, Outbox
from plumewatch.alarm_manager.notices.routes import notice_routes
from plumewatch.runtime.service import Worker, every
from plumewatch.runtime.site import Site
from plumewatch.runtime.store import MediaStore


class Notices:
    def __init__(
        self,
        site: Site,
        database: Database,
        store: MediaStore,
        clock: Clock = time.time,
    ) -> None:
        """Raises InputError for a receiver whose secret is missing or malformed."""
        receivers = site.notices.receivers
        names = [each.name for each in receivers]
        self.outbox = Outbox(database, clock)
        self.announcer = Announcer(site, database, self.outbox, clock)
        self.alarm_changed = self.announcer.alarm_changed
        self.dispatcher = Dispatcher(receivers, database, self.outbox, store, clock)
        self.routes = notice_routes(database, receivers)
        self.workers: dict[str, Worker] = {
            "notices": self.dispatcher.run,
            "escalation": every(1, lambda _: self.announcer.send_due()),
            "outbox metrics": every(5, lambda _: report_backlogs(database, names, clock())),
            "outbox retention": every(600, lambda _: self.outbox.expire()),
        }
