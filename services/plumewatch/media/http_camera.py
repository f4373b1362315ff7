"""HTTP cameras. The reply shows whether the URL is an MJPEG stream or a snapshot to poll."""

import logging
import time
from collections.abc import Generator, Iterable, Iterator
from email.message import Message
from itertools import count, takewhile
from threading import Event

import httpx2 as httpx

from plumewatch.errors import InputError
from plumewatch.media.frames import Frame, Report
from plumewatch.media.pictures import decode_preview
from plumewatch.media.screening import screened_frames
from plumewatch.media.timeline import Entry, Timeline
from plumewatch.media.urls import LOGIN_REFUSED, CameraUrl
from plumewatch.v1.media_pb2 import Codec, Packet

DEFAULT_POLL_S = 30.0
SILENCE_S = 15.0
DEADLINE_S = 45.0
MAX_PICTURE_BYTES = 64 * 2**20
_JPEG_START = b"\xff\xd8\xff"

# These log URLs and headers, and some cameras take their password in the query.
for _library in ("httpx2", "httpcore2"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class HttpCamera:
    def __init__(self, url: CameraUrl, poll_s: float | None) -> None:
        self._url, self._poll_s = url, poll_s or DEFAULT_POLL_S
        self.deadline_s = DEADLINE_S

    def frames(self, timeline: Timeline, report: Report, hang_up: Event) -> Iterator[Frame]:
        self.deadline_s = DEADLINE_S
        login = _Login(self._url.user, self._url.password) if self._url.user else None
        try:
            with httpx.Client(auth=login, timeout=SILENCE_S, follow_redirects=True) as client:
                yield from self._poll(client, timeline, report, hang_up)
        except httpx.TimeoutException:
            raise InputError(f"the camera did not answer for {SILENCE_S:g} s") from None
        except httpx.InvalidURL:
            raise InputError("the URL is not valid") from None
        except httpx.HTTPError as error:
            raise InputError(f"cannot read the camera: {error}") from None

    def _poll(
        self, client: httpx.Client, timeline: Timeline, report: Report, hang_up: Event
    ) -> Iterator[Frame]:
        due_s = time.monotonic()
        while not hang_up.wait(due_s - time.monotonic()):
            due_s = time.monotonic() + self._poll_s
            with client.stream("GET", self._url.without_login()) as reply:
                _check_status(reply)
                chunks = takewhile(lambda _: not hang_up.is_set(), reply.iter_bytes())
                if boundary := _boundary(reply):
                    entries = _mjpeg_entries(_split(chunks, boundary))
                    yield from screened_frames(entries, timeline, 0.001, 0, report)
                    return
                picture = b"".join(_split(chunks, None))
            preview = decode_preview(picture)
            self.deadline_s = self._poll_s + DEADLINE_S
            yield Frame(*timeline.advance(timeline.clock()), picture, preview=preview)


class _Login(httpx.Auth):
    """Waits to be asked, so that a Digest camera's password never crosses the network."""

    def __init__(self, user: str, password: str) -> None:
        self._basic = httpx.BasicAuth(user, password)
        self._digest = httpx.DigestAuth(user, password)

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        digest = self._digest.auth_flow(request)
        reply = yield next(digest)
        if reply.status_code != httpx.codes.UNAUTHORIZED or reply.url.host != request.url.host:
            return
        try:
            yield digest.send(reply)
        except StopIteration:  # Digest was not on offer
            yield next(self._basic.auth_flow(request))


def _check_status(reply: httpx.Response) -> None:
    if reply.status_code == httpx.codes.UNAUTHORIZED:
        raise InputError(LOGIN_REFUSED)
    if not reply.is_success:
        raise InputError(f"the camera answered HTTP {reply.status_code} {reply.reason_phrase}")
    if reply.headers.get("Content-Type", "").startswith("video/"):
        raise InputError("the URL gives a video file, not snapshots or MJPEG: download it first")


def _boundary(reply: httpx.Response) -> bytes | None:
    header = Message()
    header["Content-Type"] = reply.headers.get("Content-Type", "")
    boundary = header.get_boundary()
    # Cameras disagree on whether the two leading dashes belong in the header.
    return b"--" + boundary.lstrip("-").encode() if boundary else None


def _split(chunks: Iterable[bytes], boundary: bytes | None) -> Iterator[bytes]:
    """The parts between boundaries, or the whole body as one part."""
    part = bytearray()
    for chunk in chunks:
        searched = max(len(part) - len(boundary or b""), 0)
        part += chunk
        while boundary and (end := part.find(boundary, searched)) >= 0:
            yield bytes(part[:end])
            del part[: end + len(boundary)]
            searched = 0
        if len(part) > MAX_PICTURE_BYTES:
            raise InputError(f"a picture is over the limit of {MAX_PICTURE_BYTES // 2**20} MiB")
    yield bytes(part)


def _mjpeg_entries(parts: Iterable[bytes]) -> Iterator[Entry]:
    codec, serials = Codec(name="mjpeg"), count()
    for part in parts:
        if (start := part.find(_JPEG_START)) >= 0:
            packet = Packet(serial=next(serials), data=part[start:], intra=True)
            yield Entry(packet, codec, time.monotonic())
