"""The ways to reach a receiver."""

from typing import Protocol

from plumewatch.alarm_manager.notices.notice import Notice
from plumewatch.errors import InputError
from plumewatch.runtime.receivers import Receiver
from plumewatch.runtime.site_fields import read_secret


class Channel(Protocol):
    takes_pictures: bool

    def send(self, notice_id: str, notice: Notice, jpeg: bytes | None) -> str:
        """Why the receiver did not take it, in words that hold no secret. Empty if it did."""


def open_channel(receiver: Receiver) -> Channel:
    """Reads and checks the receiver's secrets, and sends nothing."""
    try:
        if receiver.is_webhook:
            from plumewatch.alarm_manager.notices.webhook import WebhookChannel

            url = read_secret("webhook", receiver.webhook_env, receiver.webhook_file)
            secret = read_secret("secret", receiver.secret_env, receiver.secret_file)
            return WebhookChannel(receiver.webhook or url.strip(), secret.strip())
        from plumewatch.alarm_manager.notices.messaging import AppriseChannel

        url = read_secret("apprise", receiver.apprise_env, receiver.apprise_file)
        return AppriseChannel(url.strip())
    except InputError as error:
        raise InputError(f"receiver {receiver.name}: {error}") from None


def try_to_send(channel: Channel, notice_id: str, notice: Notice, jpeg: bytes | None) -> str:
    try:
        return channel.send(notice_id, notice, jpeg)
    except Exception as error:
        # Its message could quote a secret.
        return f"sending failed ({type(error).__name__})"
