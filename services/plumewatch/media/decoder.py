"""FFmpeg's video decoders, started from a `Codec` and not from an open file."""

from collections.abc import Iterable, Iterator
from typing import cast

import av
from av.video.codeccontext import VideoCodecContext

from plumewatch.media.stills import turn_upright
from plumewatch.v1.media_pb2 import Codec, Packet
from plumewatch.vision.arrays import Image

MAX_VIDEO_PIXELS = 70_000_000


class Decoder:
    """Turns packets into sound frames, each with its packet's serial as `pts`."""

    def __init__(self, codec: Codec, rough: bool = False) -> None:
        context = cast(VideoCodecContext, av.CodecContext.create(codec.name, "r"))
        context.extradata = codec.extradata or None
        context.width, context.height = codec.width, codec.height
        context.bits_per_coded_sample = codec.bits_per_sample
        context.reorder_depth = codec.reorder_depth
        if codec.pixel_format:
            context.pix_fmt = codec.pixel_format
        context.thread_count = 1
        context.options = {"max_pixels": str(MAX_VIDEO_PIXELS)}
        if rough:
            context.options["skip_loop_filter"] = "all"
        if codec.name == "mjpeg":
            # Otherwise half a JPEG comes back filled in with an earlier picture.
            context.options["err_detect"] = "explode"
        self._context = context
        self._counting = codec.order_unknown
        self._next_serial: int | None = None

    def feed(self, packet: Packet) -> list[av.VideoFrame]:
        if self._next_serial is None:
            self._next_serial = packet.serial
        # Copied, because decoders read into the padding that only FFmpeg's own buffers have.
        padded = av.Packet(len(packet.data))
        padded.update(packet.data)
        padded.pts, padded.is_keyframe = packet.serial, packet.intra
        return self._decode(padded)

    def drain(self) -> list[av.VideoFrame]:
        return self._decode(None)

    def run(self, packets: Iterable[Packet]) -> Iterator[av.VideoFrame]:
        for packet in packets:
            yield from self.feed(packet)
        yield from self.drain()

    def _decode(self, packet: "av.Packet[av.stream.Stream] | None") -> list[av.VideoFrame]:
        try:
            frames = self._context.decode(packet)
        except av.FFmpegError:
            return []
        if self._counting and self._next_serial is not None:
            for frame in frames:
                frame.pts = self._next_serial
                self._next_serial += 1
        return [frame for frame in frames if not frame.is_corrupt]


def decode_alone(codec: Codec, packet: Packet, rough: bool = False) -> av.VideoFrame | None:
    return next(Decoder(codec, rough).run([packet]), None)


def upright_rgb(frame: av.VideoFrame, codec: Codec) -> Image:
    # A copy, since a frame that is RGB already shares its memory with the decoder.
    pixels = frame.to_ndarray(format="rgb24", threads=1).copy()
    return turn_upright(pixels, codec.orientation)
