"""Starts a thread for each receiver that has notices due, so that none waits for another."""

import time
from threading import Event, Thread

import structlog
from sqlalchemy import select

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices.channels import open_channel
from plumewatch.alarm_manager.notices.delivery import Delivery
from plumewatch.alarm_manager.notices.mailbox import Mailbox, is_worth_trying
from plumewatch.alarm_manager.notices.outbox import Clock, Outbox
from plumewatch.alarm_manager.notices.pictures import Pictures
from plumewatch.alarm_manager.notices.tables import notices, receivers
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.receivers import Receiver
from plumewatch.runtime.store import MediaStore

# Retries and other replicas' notices are found by asking. So, more often, is a commit to come.
_IDLE_POLL_S, _EAGER_POLL_S, _EAGER_FOR_S = 0.5, 0.02, 1.0
_STOP_S = 10
log = structlog.get_logger(__name__)


class Dispatcher:
    def __init__(
        self,
        listed: list[Receiver],
        database: Database,
        outbox: Outbox,
        store: MediaStore,
        clock: Clock,
    ) -> None:
        self._database, self._outbox, self._clock = database, outbox, clock
        pictures = Pictures(store)
        self._deliveries = {
            each.name: Delivery(
                each.name, open_channel(each), Mailbox(database, each.name, clock), pictures, clock
            )
            for each in listed
        }
        self._threads: dict[str, Thread] = {}
        self._is_registered = False

    def run(self, stop: Event) -> None:
        eager_until_s = 0.0
        while self._deliveries and not stop.is_set():
            try:
                self.start_due(stop)
            except Unavailable:
                eager_until_s = 0  # the readiness check reports it
            is_eager = time.monotonic() < eager_until_s
            if self._outbox.has_news.wait(_EAGER_POLL_S if is_eager else _IDLE_POLL_S):
                self._outbox.has_news.clear()
                eager_until_s = time.monotonic() + _EAGER_FOR_S
        # A send that is cut off would be repeated by the next replica.
        deadline_s = time.monotonic() + _STOP_S
        for thread in self._threads.values():
            thread.join(deadline_s - time.monotonic())

    def start_due(self, stop: Event) -> list[Thread]:
        self._register()
        now_s, started = self._clock(), []
        # Chosen first: a thread that ends during the query may have just paused its receiver.
        idle = self._deliveries.keys() - {n for n, t in self._threads.items() if t.is_alive()}
        due = select(notices.c.receiver).distinct()
        due = due.join(receivers, receivers.c.name == notices.c.receiver)
        due = due.where(is_worth_trying(now_s), receivers.c.held_until_s <= now_s)
        with self._database.transaction(writes=False) as connection:
            names = idle.intersection(connection.scalars(due))
        for name in names:
            thread = Thread(target=self._deliver, args=(name, stop), name=name, daemon=True)
            self._threads[name] = thread
            thread.start()
            started.append(thread)
        return started

    def _register(self) -> None:
        if not self._is_registered and self._deliveries:
            rows = [{"name": name} for name in sorted(self._deliveries)]
            with self._database.transaction() as connection:
                connection.execute(self._database.insert_new(receivers), rows)
            self._is_registered = True

    def _deliver(self, name: str, stop: Event) -> None:
        try:
            self._deliveries[name].run(stop)
        except Unavailable as error:
            log.warning("delivery held up", receiver=name, cause=str(error))
            stop.wait(1)
