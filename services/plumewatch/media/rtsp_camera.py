"""RTSP cameras, over TCP: with UDP, lost packets smear the picture."""

import math
import time
from collections.abc import Iterable, Iterator
from threading import Event

import av

from plumewatch.errors import InputError
from plumewatch.media.decoder import MAX_VIDEO_PIXELS
from plumewatch.media.frames import Frame, Report
from plumewatch.media.packets import PacketReader
from plumewatch.media.screening import screened_frames
from plumewatch.media.timeline import Entry, Timeline
from plumewatch.media.urls import LOGIN_REFUSED, CameraUrl

SILENCE_S = 15.0
_NAP_S, _WAITED_S, _ON_TIME_S = 0.2, 0.01, 0.06
_OPTIONS = {
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "analyzeduration": "2000000",
    "max_pixels": str(MAX_VIDEO_PIXELS),
}


class RtspCamera:
    deadline_s = 90.0  # a stream that is joined midway may have no intra frame for a minute

    def __init__(self, url: CameraUrl) -> None:
        self._url = url

    def frames(self, timeline: Timeline, report: Report, hang_up: Event) -> Iterator[Frame]:
        url = self._url.with_login()
        try:
            with av.open(
                url, "r", "rtsp", _OPTIONS, timeout=SILENCE_S, metadata_errors="replace"
            ) as container:
                reader = PacketReader(container)
                entries = _in_bursts(reader.read(hang_up), hang_up)
                yield from screened_frames(entries, timeline, reader.step_s, reader.depth, report)
        except av.error.ExitError:
            raise InputError(f"the camera did not answer for {SILENCE_S:g} s") from None
        except av.InvalidDataError:
            raise InputError("the camera did not answer, or not with valid RTSP") from None
        except av.error.HTTPUnauthorizedError:
            raise InputError(LOGIN_REFUSED) from None
        except av.FFmpegError as error:
            # Only `strerror`: the whole message quotes the URL.
            raise InputError(f"cannot read the camera: {error.strerror}") from None


def _in_bursts(entries: Iterable[Entry], hang_up: Event) -> Iterator[Entry]:
    """Naps whenever it has caught up: waking for every packet would be most of a camera's cost."""
    least_delay_s, asked_s = math.inf, time.monotonic()
    for entry in entries:
        came_s = time.monotonic()
        yield entry
        if entry.stamp_s is not None:
            delay_s = came_s - entry.stamp_s
            # It creeps up, or a camera with a slow clock would never again seem on time.
            least_delay_s = min(least_delay_s + 1e-5, delay_s)
            # A wait alone may be a busy machine, and being on time alone may hide a backlog.
            if came_s - asked_s > _WAITED_S and delay_s < least_delay_s + _ON_TIME_S:
                hang_up.wait(_NAP_S)
        asked_s = time.monotonic()
