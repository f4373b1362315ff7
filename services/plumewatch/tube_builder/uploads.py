"""The footage of a `Verify` request, as frames."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

import av

from plumewatch.errors import InputError
from plumewatch.inference.caller import time_left
from plumewatch.media.decoder import MAX_VIDEO_PIXELS
from plumewatch.media.frames import Frame, Report
from plumewatch.media.pictures import decode_preview
from plumewatch.media.sources import open_video
from plumewatch.media.stills import check_size, decode_still, open_still
from plumewatch.runtime.messages import seconds
from plumewatch.v1.tubes_pb2 import VerifyRequest
from plumewatch.vision.encoding import jpeg

MOST_FRAMES = 300
MOST_VIDEO_BYTES = 256 * 2**20
"""For frames that are encoded again as video, which can swell a small file a thousandfold."""
LONGEST_VIDEO_S, MOST_VIDEO_FRAMES = 3600, 250_000
_DEFAULT_INTERVAL_S = 60.0
_MILLISECOND = Fraction(1, 1000)
# Stills closer than this show motion, as video does, and get a fast tube.
_VIDEO_INTERVAL_S = 1.0


@contextmanager
def uploaded_frames(request: VerifyRequest, report: Report) -> Iterator[Iterable[Frame]]:
    video, stills = request.video, request.frames
    if bool(video) == bool(stills):
        raise InputError("give either video or frames")
    if stills:
        interval_s = _DEFAULT_INTERVAL_S
        if request.HasField("interval"):
            interval_s = seconds(request.interval)
        if not 0.001 <= interval_s <= 3600:
            raise InputError("interval must be from a millisecond to an hour")
        size_wh = _common_size(stills)
        if interval_s >= _VIDEO_INTERVAL_S:
            yield [Frame(n, n * interval_s, still) for n, still in enumerate(stills)]
            return
        video = _as_video(stills, size_wh, interval_s)
    with open_video(video, report) as source:
        _check_length(source.duration_s or 0, source.frame_count)
        yield (frame for frame in source if _check_length(frame.time_s, frame.index))


def _check_length(time_s: float, frames: int) -> bool:
    time_left()
    if frames > MOST_VIDEO_FRAMES:
        raise InputError(f"the video is over the limit of {MOST_VIDEO_FRAMES:,} frames")
    if time_s > LONGEST_VIDEO_S + 1:
        raise InputError(f"the video is over the limit of {LONGEST_VIDEO_S // 60} minutes")
    return True


def _common_size(stills: Sequence[bytes]) -> tuple[int, int]:
    if len(stills) > MOST_FRAMES:
        raise InputError(f"{len(stills)} frames are over the limit of {MOST_FRAMES}")
    sizes = []
    for number, still in enumerate(stills):
        time_left()
        try:
            with open_still(still) as header:
                check_size(*header.size, limit=MAX_VIDEO_PIXELS)
            sizes.append(decode_preview(still)[1])
        except InputError as error:
            raise InputError(f"frames[{number}]: {error}") from None
        if sizes[-1] != sizes[0]:
            raise InputError(f"frames[{number}] differs in size from frames[0]")
    return sizes[0]


def _as_video(stills: Sequence[bytes], size_wh: tuple[int, int], interval_s: float) -> bytes:
    file, size = io.BytesIO(), 0
    with av.open(file, "w", format="matroska") as container:
        stream = container.add_stream("mjpeg", rate=Fraction(1 / interval_s).limit_denominator(100))
        stream.width, stream.height = size_wh
        stream.pix_fmt = "yuvj420p"
        for number, still in enumerate(stills):
            time_left()
            packet = av.Packet(jpeg(decode_still(still), quality=97))
            packet.stream, packet.time_base, packet.is_keyframe = stream, _MILLISECOND, True
            packet.pts = packet.dts = round(number * interval_s / _MILLISECOND)
            if (size := size + packet.size) > MOST_VIDEO_BYTES:
                raise InputError(
                    f"the frames come to over {MOST_VIDEO_BYTES >> 20} MiB as video:"
                    " send fewer or smaller ones"
                )
            container.mux(packet)
    return file.getvalue()
