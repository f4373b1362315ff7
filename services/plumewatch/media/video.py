"""Video files and uploads."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import av

from plumewatch.errors import InputError
from plumewatch.media.decoder import MAX_VIDEO_PIXELS
from plumewatch.media.frames import Frame, Report, Source
from plumewatch.media.packets import PacketReader
from plumewatch.media.screening import screened_frames
from plumewatch.media.stills import describe_unusable
from plumewatch.media.timeline import Entry, Timeline

# Only containers that hold their own video, and no protocol: a playlist can open nothing.
_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dhav,ivf,"
    "h264,hevc,m4v,mjpeg,mpjpeg,yuv4mpegpipe",
    "protocol_whitelist": "none",
    "max_pixels": str(MAX_VIDEO_PIXELS),
}
_MATROSKA_SEGMENT = bytes.fromhex("1853806701")  # its id, and the marker of a 7-byte size
_PLAYLIST_MARKS = (b"#EXTM3U", b"ffconcat", b"<MPD", b"\nm=video ")
_TS_PACKET_SIZES = (188, 192, 204)


class VideoSource(Source):
    """Takes over `file`, and closes it."""

    def __init__(self, name: str, file: BinaryIO, report: Report) -> None:
        super().__init__(name)
        self._file, self._report = file, report
        file.seek(0)
        self._head = file.read(512)
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        try:
            self._container = av.open(file, "r", options=_OPTIONS, metadata_errors="replace")
        except (av.FFmpegError, OSError):
            file.close()
            raise InputError(_why_unreadable(self._head)) from None
        try:
            self._reader = PacketReader(self._container)
        except InputError:
            self._release()
            raise
        if self._container.duration:
            self.duration_s = self._container.duration / av.time_base
        self.frame_count = self._reader.stream.frames
        self._broke_off = False

    def close(self) -> None:
        super().close()
        self._release()

    def _release(self) -> None:
        self._container.close()
        self._file.close()

    def _frames(self) -> Iterator[Frame]:
        reader, timeline = self._reader, Timeline()
        frame = None
        for frame in screened_frames(
            self._entries(), timeline, reader.step_s, reader.depth, self._report
        ):
            yield frame
        if self._stopped.is_set():
            return
        if frame is None and not reader.stream.codec_context.width:
            # FFmpeg forgets a size that is over `max_pixels`.
            limit = f"the limit of {MAX_VIDEO_PIXELS // 10**6} megapixels"
            raise InputError(f"its frames are over {limit}, or it is damaged or cut short")
        if frame is None:
            raise InputError("no frame can be decoded: the video is damaged or cut short")
        if self._broke_off or self._ends_early():
            self._report(f"the recording is cut short: read as far as {timeline.time_s:.1f} s")

    def _entries(self) -> Iterator[Entry]:
        try:
            yield from self._reader.read(self._stopped)
        except (av.FFmpegError, OSError):
            self._broke_off = True

    def _ends_early(self) -> bool:
        """FFmpeg takes a missing end for the end, so compare with what the container declares."""
        head, size = self._head, self._size
        match self._container.format.name.split(",")[0]:
            case "mov":
                index = self._reader.stream.index_entries
                return len(index) > 0 and index[-1].pos + index[-1].size > size
            case "avi":
                return int.from_bytes(head[4:8], "little") + 8 > size
            case "matroska" if _MATROSKA_SEGMENT in head:
                start = head.index(_MATROSKA_SEGMENT) + len(_MATROSKA_SEGMENT)
                declared = head[start : start + 7]
                return declared != b"\xff" * 7 and start + 7 + int.from_bytes(declared) > size
            case "mpegts":
                return all(size % packet_size for packet_size in _TS_PACKET_SIZES)
        return False


def _why_unreadable(head: bytes) -> str:
    if cause := describe_unusable(head):
        return cause
    if any(mark in head for mark in _PLAYLIST_MARKS):
        return "it is a playlist, not a video: give the video files themselves"
    if head[4:8] == b"ftyp":
        return "the recording is cut short or damaged: its MP4 index (moov) cannot be read"
    return "not a video or an image in a supported format, or damaged"
