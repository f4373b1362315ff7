"""The site file's `notices:` section: who is told of what. docs/notices.md describes it."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from plumewatch.media.urls import parse_url
from plumewatch.runtime.site_fields import Name, NearbyPath, Strict, check_unique

Stage = Literal["open", "escalated", "acknowledged", "confirmed", "resolved", "dismissed"]
"""An alarm's states, and two more: nobody took it up in time, and it was labelled a wildfire."""


class Receiver(Strict):
    name: Name
    webhook: str = ""
    webhook_env: str = ""
    webhook_file: NearbyPath | None = None
    secret_env: str = ""
    secret_file: NearbyPath | None = None
    apprise_env: str = ""
    apprise_file: NearbyPath | None = None
    districts: list[str] = Field([])
    states: list[Stage] = Field(["open"])
    coverage: bool | None = None

    @property
    def is_webhook(self) -> bool:
        return not (self.apprise_env or self.apprise_file)

    @property
    def hears_coverage(self) -> bool:
        """By default, those who take unconfirmed alarms also hear when there can be none."""
        return "open" in self.states if self.coverage is None else self.coverage

    def covers(self, districts: set[str]) -> bool:
        """What lies in no district goes to everyone rather than to no one."""
        return not self.districts or not districts or not districts.isdisjoint(self.districts)

    @field_validator("webhook")
    @classmethod
    def _holds_no_secret(cls, text: str) -> str:
        url = parse_url(_web_address(text))
        if url and (url.user or url.password or "***" in url.name):
            raise ValueError("holds a login or a token: use webhook_env or webhook_file")
        return text.strip()

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        ways = self.webhook, self.webhook_env, self.webhook_file
        if sum(map(bool, (*ways, self.apprise_env, self.apprise_file))) != 1:
            raise ValueError(
                "give exactly one of webhook, webhook_env, webhook_file, apprise_env"
                " and apprise_file"
            )
        if sum(map(bool, (self.secret_env, self.secret_file))) != self.is_webhook:
            raise ValueError("a webhook, and nothing else, needs one of secret_env and secret_file")
        if not self.states and not self.coverage:
            raise ValueError("would hear nothing: give states, or coverage: true")
        return self


class NoticeRules(Strict):
    console_url: str = ""
    escalate_after_s: float = Field(300, gt=0)
    summary_every_s: float = Field(600, gt=0)
    receivers: list[Receiver] = Field([])

    @field_validator("console_url")
    @classmethod
    def _link_start(cls, text: str) -> str:
        return _web_address(text).rstrip("/")

    @field_validator("receivers")
    @classmethod
    def _told_apart(cls, receivers: list[Receiver]) -> list[Receiver]:
        check_unique([receiver.name for receiver in receivers])
        return receivers


def _web_address(text: str) -> str:
    url = parse_url(text)
    if not url or url.scheme not in ("http", "https"):
        raise ValueError("must start with http:// or https://")
    return text
