"""One receiver's part of the outbox, and the record of each try."""

import uuid
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, or_, select, update

from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.notices.notice import Notice
from plumewatch.alarm_manager.notices.outbox import Clock
from plumewatch.alarm_manager.notices.tables import notices, receivers

# Longer than any one send. A dead replica's receivers wait this long.
HOLD_S = 45
_LONGEST_PAUSE_S = 30
_FIRST_REFUSAL_S, _LONGEST_REFUSAL_S = 10, 3600
# After an outage, fires go before news of cameras.
_IN_ORDER = notices.c.type.not_like("alarm.%"), notices.c.serial


class Letter(NamedTuple):
    serial: int
    id: str
    refusals: int
    created_s: float
    notice: Notice


def is_worth_trying(now_s: float) -> ColumnElement[bool]:
    """Of a notice joined to its receiver. A new one does not wait out the receiver's pause."""
    is_ready = or_(receivers.c.next_try_s <= now_s, notices.c.tries == 0)
    return (notices.c.due_s <= now_s) & is_ready


class Mailbox:
    def __init__(self, database: Database, receiver: str, clock: Clock) -> None:
        self._database, self._name, self._clock = database, receiver, clock
        self._holder = uuid.uuid4().hex

    def hold(self) -> bool:
        """Take or keep the sole right to deliver. False while another replica has it."""
        now_s = self._clock()
        is_free = or_(receivers.c.holder == self._holder, receivers.c.held_until_s <= now_s)
        claim = update(receivers).where(receivers.c.name == self._name, is_free)
        with self._database.transaction() as connection:
            values = {"holder": self._holder, "held_until_s": now_s + HOLD_S}
            return bool(connection.execute(claim.values(values)).rowcount)

    def let_go(self) -> None:
        held = update(receivers).where(receivers.c.holder == self._holder)
        with self._database.transaction() as connection:
            connection.execute(held.values(held_until_s=0))

    def first(self) -> Letter | None:
        return self._letter(order=_IN_ORDER)

    def another(self, failed: Letter) -> Letter | None:
        """The best with which to find out whether the fault is the notice's or the receiver's."""
        order = notices.c.tries, notices.c.subject == failed.notice.subject, *_IN_ORDER
        return self._letter(notices.c.serial != failed.serial, order=order)

    def record(self, letter: Letter, problem: str) -> None:
        now_s = self._clock()
        outcome: dict[str, Any] = {"tries": notices.c.tries + 1, "problem": problem}
        with self._database.transaction() as connection:
            if not problem:
                outcome |= {"state": "delivered", "due_s": None, "delivered_s": now_s}
                working = update(receivers).where(receivers.c.name == self._name)
                connection.execute(
                    working.values(failures=0, next_try_s=0, problem="", delivered_s=now_s)
                )
            connection.execute(
                update(notices).where(notices.c.serial == letter.serial).values(outcome)
            )

    def set_aside(self, letter: Letter) -> None:
        """It is tried ever more seldom, and nothing waits behind it."""
        pause_s = min(_FIRST_REFUSAL_S * 2**letter.refusals, _LONGEST_REFUSAL_S)
        refused = update(notices).where(notices.c.serial == letter.serial)
        values = {"refusals": letter.refusals + 1, "due_s": self._clock() + pause_s}
        with self._database.transaction() as connection:
            connection.execute(refused.values(state="set_aside", **values))

    def pause(self, problem: str) -> int:
        """Leave the receiver alone for a while. Returns how many times in a row it has failed."""
        own = receivers.c.name == self._name
        with self._database.transaction() as connection:
            before: int = connection.execute(select(receivers.c.failures).where(own)).scalar_one()
            next_try_s = self._clock() + min(2**before, _LONGEST_PAUSE_S)
            values = {"failures": before + 1, "next_try_s": next_try_s, "problem": problem}
            connection.execute(update(receivers).where(own).values(values))
        return before + 1

    def _letter(
        self, *conditions: ColumnElement[bool], order: tuple[ColumnElement[Any], ...]
    ) -> Letter | None:
        is_due = notices.c.receiver == self._name, notices.c.due_s <= self._clock()
        query = select(notices).where(*is_due, *conditions).order_by(*order).limit(1)
        with self._database.transaction(writes=False) as connection:
            row = connection.execute(query).first()
        if row is None:
            return None
        notice = Notice.model_validate(row.content)
        return Letter(row.serial, row.id, row.refusals, row.created_s, notice)
