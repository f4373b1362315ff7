"""FFmpeg's video decoders, started from a `Codec` and not from an open file."""

from collections.abc import Iterable, Iterator
from typing import cast

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.plane import VideoPlane

from plumewatch.media.stills import JPEG_END, turn_upright
from plumewatch.v1.media_pb2 import Codec, Packet
from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.resizing import resize

MAX_VIDEO_PIXELS = 70_000_000
PLANAR_FORMATS = ("yuv420p", "yuvj420p", "yuvj422p")
_JPEG_SCAN = b"\xff\xda"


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
            context.options["err_detect"] = "explode"
        self._context = context
        self._codec = codec
        self._next_serial: int | None = None

    def feed(self, packet: Packet) -> list[av.VideoFrame]:
        if is_half_a_jpeg(self._codec, packet):
            return []
        if self._next_serial is None:
            self._next_serial = packet.serial
        return self._decode(for_ffmpeg(packet))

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
        if self._codec.order_unknown and self._next_serial is not None:
            for frame in frames:
                frame.pts = self._next_serial
                self._next_serial += 1
        return [frame for frame in frames if not frame.is_corrupt]


def for_ffmpeg(packet: Packet) -> "av.Packet[av.stream.Stream]":
    # Copied, because decoders read into the padding that only FFmpeg's own buffers have.
    padded = av.Packet(len(packet.data))
    padded.update(packet.data)
    padded.pts, padded.is_keyframe = packet.serial, packet.intra
    return padded


def is_half_a_jpeg(codec: Codec, packet: Packet) -> bool:
    """FFmpeg would fill in the rest, perhaps with an earlier picture, and not say so."""
    if codec.name != "mjpeg":
        return False
    return packet.data.rfind(JPEG_END) <= packet.data.rfind(_JPEG_SCAN)


def decode_alone(codec: Codec, packet: Packet, rough: bool = False) -> av.VideoFrame | None:
    return next(Decoder(codec, rough).run([packet]), None)


def upright_rgb(frame: av.VideoFrame, codec: Codec) -> Image:
    # A copy, since a frame that is RGB already shares its memory with the decoder.
    pixels = frame.to_ndarray(format="rgb24", threads=1).copy()
    return turn_upright(pixels, codec.orientation)


def shrunk(frame: av.VideoFrame, size_wh: tuple[int, int]) -> av.VideoFrame:
    """At about `size_wh` and no less. Planes are half the work of RGB, so they are resized."""
    width, height = (side + side % 2 for side in size_wh)
    if frame.format.name not in PLANAR_FORMATS or width >= frame.width or height >= frame.height:
        return frame
    small = av.VideoFrame(width, height, frame.format.name)
    small.colorspace, small.color_range = frame.colorspace, frame.color_range
    for source, target in zip(frame.planes, small.planes, strict=True):
        plane_pixels(target)[:] = resize(plane_pixels(source), (target.width, target.height))
    return small


def plane_pixels(plane: VideoPlane) -> Array:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[:, : plane.width]
