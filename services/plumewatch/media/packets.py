"""Reads a container's video stream as packets that can outlive it."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from threading import Event

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from plumewatch.errors import InputError
from plumewatch.media.decoder import MAX_VIDEO_PIXELS, decode_alone, for_ffmpeg
from plumewatch.media.stills import check_size
from plumewatch.media.timeline import Entry
from plumewatch.v1.media_pb2 import Codec, Packet

_USUAL_RATE, _FASTEST_RATE = 25, 240
_INTRA_FRAMES_TO_TRUST = 2
# The signs of a display matrix's upper left corner, and the EXIF orientation that they mean.
_ORIENTATIONS: dict[tuple[int, ...], int] = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}


class PacketReader:
    def __init__(self, container: InputContainer) -> None:
        self._container = container
        self.stream = _video_stream(container)
        context = self.stream.codec_context
        check_size(context.width, context.height, MAX_VIDEO_PIXELS)
        self._codec = Codec(
            name=context.name,
            extradata=context.extradata,
            width=context.width,
            height=context.height,
            pixel_format=context.pix_fmt,
            bits_per_sample=context.bits_per_coded_sample,
            reorder_depth=context.reorder_depth,
            order_unknown=context.reorder_depth > 0
            and context.name in ("h264", "hevc")
            and container.format.name in ("avi", "h264", "hevc"),
        )
        rate = self.stream.guessed_rate
        self.step_s = float(1 / (rate if rate and rate <= _FASTEST_RATE else _USUAL_RATE))
        # More than the stream declares, because B-frames may only begin later.
        self.depth = max(4, context.reorder_depth + 1)

    def read(self, stop: Event) -> Iterator[Entry]:
        """In decoding order, from the first intra frame."""
        serial = proven = 0
        tick = self.stream.time_base or Fraction(1)
        for raw in self._container.demux(self.stream):
            if stop.is_set():
                return
            if not raw.size:
                continue
            if raw.has_sidedata("new_extradata"):
                self._codec = Codec.FromString(self._codec.SerializeToString())
                self._codec.extradata = bytes(raw.get_sidedata("new_extradata"))
            intra = raw.is_keyframe and not raw.is_corrupt
            packet = Packet(serial=serial, data=bytes(raw), intra=intra)
            # Encoders that refresh gradually flag frames that cannot in fact be decoded alone.
            if intra and proven < _INTRA_FRAMES_TO_TRUST:
                packet.intra = decode_alone(self._codec, packet, rough=True) is not None
                proven += packet.intra
            if not proven:
                continue
            if serial == 0 and self._container.format.name != "rtsp":
                self._codec.orientation = self._orientation(packet)
            stamp = raw.dts if raw.pts is None or self._codec.order_unknown else raw.pts
            stamp_s = None if stamp is None else stamp * tick.numerator / tick.denominator
            yield Entry(packet, self._codec, stamp_s, hidden=raw.is_discard, damaged=raw.is_corrupt)
            serial += 1

    def _orientation(self, intra: Packet) -> int:
        """PyAV shows a phone's rotation only on frames from the container's own decoder.

        That decoder then holds megabytes for good, so a camera, which turns itself, is not asked.
        """
        context = self.stream.codec_context
        context.thread_count = 1
        with suppress(av.FFmpegError):
            for frame in context.decode(for_ffmpeg(intra)) or context.decode(None):
                if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
                    corner = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]]
                    signs = np.round(corner / max(np.abs(corner).max(), 1)).astype(int)
                    return _ORIENTATIONS.get(tuple(signs.tolist()), 1)
        return 1


def _video_stream(container: InputContainer) -> VideoStream:
    cover_art = av.stream.Disposition.attached_pic
    streams = [stream for stream in container.streams.video if not stream.disposition & cover_art]
    if not streams:
        raise InputError("it holds no video")
    known = [stream for stream in streams if stream.codec_context is not None]
    if not known:
        raise InputError("its video codec is not supported")
    return max(known, key=lambda stream: stream.codec_context.width)
