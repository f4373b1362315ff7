"""Posts notices as JSON, signed as Standard Webhooks specifies."""

import asyncio
import base64
import json
import logging
import time
from contextlib import suppress
from functools import cache

import httpx2 as httpx
from standardwebhooks.webhooks import Webhook

from plumewatch.alarm_manager.notices.notice import Notice, moment
from plumewatch.errors import InputError

DEADLINE_S = 15.0
_LEAST_SECRET_BYTES = 24
_trusted_authorities = cache(httpx.create_ssl_context)

# These log URLs, and a webhook's path is often its password.
for _library in ("httpx2", "httpcore2"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class WebhookChannel:
    takes_pictures = False

    def __init__(self, url: str, secret: str) -> None:
        self._url, self._signer = _checked_url(url), Webhook(_key(secret))
        self._authorities = _trusted_authorities()
        # Making one loads the HTTP stack, for which the first alarm would otherwise wait.
        httpx.AsyncHTTPTransport(verify=self._authorities)

    def send(self, notice_id: str, notice: Notice, jpeg: bytes | None) -> str:
        data = {"title": notice.title, "text": notice.text, "link": notice.link or None}
        event = {"type": notice.type, "timestamp": moment(notice.time_s).isoformat()}
        body = json.dumps(event | {"data": data | notice.data})
        # Each try is signed afresh: receivers refuse an old signature as a replay.
        now_s = int(time.time())
        headers = {
            "content-type": "application/json",
            "user-agent": "Plumewatch",
            "webhook-id": notice_id,
            "webhook-timestamp": str(now_s),
            "webhook-signature": self._signer.sign(notice_id, moment(now_s), body),
        }
        # The library's own time limits start again with each byte, so a trickle would beat them.
        try:
            status = asyncio.run(asyncio.wait_for(self._post(body, headers), DEADLINE_S))
        except TimeoutError:
            return f"no answer in {DEADLINE_S:g} s"
        except httpx.ConnectError as error:
            is_untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            return "its certificate is not trusted" if is_untrusted else "cannot connect"
        except httpx.HTTPError as error:
            return f"the exchange broke off ({type(error).__name__})"
        if httpx.codes.is_success(status):
            return ""
        return f"it answered HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()

    async def _post(self, body: str, headers: dict[str, str]) -> int:
        async with (
            httpx.AsyncClient(verify=self._authorities, timeout=None) as client,
            client.stream("POST", self._url, content=body, headers=headers) as reply,
        ):
            return reply.status_code


def _checked_url(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    raise InputError("the webhook is not a valid http:// or https:// URL")


def _key(secret: str) -> bytes:
    digits = secret.removeprefix("whsec_").rstrip("=")
    with suppress(ValueError):
        key = base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
        if len(key) >= _LEAST_SECRET_BYTES:
            return key
    raise InputError(
        f"the secret must be {_LEAST_SECRET_BYTES} or more random bytes in base64, such as"
        " `echo whsec_$(openssl rand -base64 32)` prints"
    )
