"""Delivers one receiver's notices, at least once and in order.

A failure rarely says whose fault it is, so another notice is tried. If that fails too, the receiver
is down and all its notices wait. If it passes and the first fails again, the first is set aside.
"""

from threading import Event

import structlog

from plumewatch.alarm_manager.notices.channels import Channel, try_to_send
from plumewatch.alarm_manager.notices.mailbox import Letter, Mailbox
from plumewatch.alarm_manager.notices.outbox import TRIES, Clock
from plumewatch.alarm_manager.notices.pictures import Pictures
from plumewatch.runtime.metrics import start_at_zero, timer

log = structlog.get_logger(__name__)
_DELAY = timer("notice_delay_seconds", "From a notice's cause to its delivery.")


class _HeldElsewhere(Exception):
    """Another replica is delivering to this receiver."""


class Delivery:
    def __init__(
        self, name: str, channel: Channel, mailbox: Mailbox, pictures: Pictures, clock: Clock
    ) -> None:
        self._name, self._channel, self._mailbox = name, channel, mailbox
        self._pictures, self._clock = pictures, clock
        start_at_zero(TRIES, [name], ("delivered", "retried", "abandoned"))

    def run(self, stop: Event) -> None:
        """Until nothing is due, or the receiver is found to be down."""
        if not self._mailbox.hold():
            return
        try:
            while not stop.is_set() and (letter := self._mailbox.first()):
                if problem := self._deliver(letter):
                    if self._mailbox.pause(problem) == 1:
                        log.warning("receiver is failing", receiver=self._name, cause=problem)
                    return
        except _HeldElsewhere:
            return
        finally:
            self._mailbox.let_go()

    def _deliver(self, letter: Letter) -> str:
        """What is wrong with the receiver, if anything is."""
        if not (problem := self._send(letter)):
            return ""
        if not letter.refusals:
            other = self._mailbox.another(letter)
            if other is None or self._send(other):
                return problem
            if not (problem := self._send(letter)):
                return ""
            log.error("notice set aside", receiver=self._name, id=letter.id, cause=problem)
        self._mailbox.set_aside(letter)
        return ""

    def _send(self, letter: Letter) -> str:
        picture = letter.notice.picture if self._channel.takes_pictures else None
        jpeg = self._pictures.jpeg(picture) if picture else None
        if not self._mailbox.hold():
            raise _HeldElsewhere
        problem = try_to_send(self._channel, letter.id, letter.notice, jpeg)
        self._mailbox.record(letter, problem)
        TRIES.labels(self._name, "retried" if problem else "delivered").inc()
        if not problem:
            _DELAY.observe(self._clock() - letter.created_s)
        return problem
