"""Sends notices by e-mail, chat or SMS, through Apprise."""

import logging
import re
from typing import Any

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType
from apprise.attachment.memory import AttachMemory
from cachetools import LRUCache

from plumewatch.alarm_manager.notices.notice import Notice
from plumewatch.errors import InputError

DEADLINE_S = 30.0
_URGENT = ("alarm.opened", "alarm.reopened", "alarm.escalated", "alarm.confirmed")
# Chat services act on these even in plain text. An invisible space leaves them as they look.
_MENTION = re.compile(r"<|@(?=everyone|here|channel|all)")
_BRAND: dict[str, Any] = {"app_id": "Plumewatch", "app_desc": "Plumewatch", "app_url": ""}
# Apprise's own icons would be fetched from another host.
_BRAND |= {"image_url_mask": "", "image_url_logo": "", "image_path_mask": ""}

# Their warnings quote tokens, and URLs that hold tokens.
for _library in ("apprise", "urllib3"):
    logging.getLogger(_library).propagate = False


class AppriseChannel:
    def __init__(self, url: str) -> None:
        if len(url.splitlines()) > 1:
            raise InputError("give one Apprise URL, and each further one a receiver of its own")
        service = Apprise.instantiate(url, AppriseAsset(async_mode=False, **_BRAND))
        if not service:
            raise InputError("Apprise does not accept the URL: check its scheme and its parts")
        self._service, self._apprise = service, Apprise(service)
        self._reached = LRUCache[str, set[str]](10_000)
        self.takes_pictures = bool(service.attachment_support)

    def send(self, notice_id: str, notice: Notice, jpeg: bytes | None) -> str:
        _spare(self._service, self._reached.setdefault(notice_id, set()))
        result = self._apprise.notify(
            self._body(notice),
            notice.title,
            NotifyType.WARNING if notice.type in _URGENT else NotifyType.INFO,
            # So that markup in an operator's note is shown, not obeyed.
            body_format=NotifyFormat.TEXT,
            attach=AttachMemory(jpeg, "picture.jpg", "image/jpeg") if jpeg else None,
            timeout=DEADLINE_S,
        )
        if not result:
            return f"{self._service.service_name} did not take it ({result.status.name.lower()})"
        del self._reached[notice_id]
        return ""

    def _body(self, notice: Notice) -> str:
        """Whole lines give way, last first, until the link fits in a text message."""
        room = self._service.body_maxlen
        if self._service.title_maxlen <= 0:
            room -= len(notice.title) + len("\r\n")
        lines = [_MENTION.sub("\\g<0>\N{ZERO WIDTH SPACE}", line) for line in notice.lines]
        link = [notice.link] if notice.link else []
        while len(lines) > 1 and len("\n".join(lines + link)) > room:
            lines.pop()
        return "\n".join(lines + link)


def _spare(service: NotifyBase, reached: set[str]) -> None:
    """One bad address fails a whole send. The others must not get a copy at each retry."""
    earlier = frozenset(reached)
    vars(service).update(
        is_delivered=lambda key, per_message=False: repr(key) in earlier,
        mark_delivered=lambda key, per_message=False: reached.add(repr(key)),
    )
