"""A stream's recent packets, and the pictures and lead-ins that are made of them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

import av

from plumewatch.media.decoder import Decoder, is_half_a_jpeg, upright_rgb
from plumewatch.media.pictures import pack_clip
from plumewatch.media.timeline import Entry
from plumewatch.v1.media_pb2 import Clip, Codec, Packet
from plumewatch.vision.encoding import jpeg

LEAD_IN_S = 3.0
LEAD_IN_FRAMES = 30
MAX_BYTES = 128 * 2**20
MAX_PACKETS = 3000
_JPEG_QUALITY = 95


class Backlog:
    def __init__(self) -> None:
        self._entries: dict[int, Entry] = {}  # by serial, with no gaps
        self._oldest = 0
        self._bytes = 0
        self._ended = False
        self._recent: deque[Entry] = deque()  # in presentation order
        self._decoder: Decoder | None = None
        self._decoder_anchor = self._next_to_feed = -1
        self._decoded: deque[av.VideoFrame] = deque()

    def record(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Keeps the entries as they pass, in decoding order."""
        for entry in entries:
            self._entries[entry.packet.serial] = entry
            self._bytes += len(entry.packet.data)
            while self._bytes > MAX_BYTES or len(self._entries) > MAX_PACKETS:
                self._drop_oldest()
            yield entry
        self._ended = True

    def advance_to(self, entry: Entry) -> None:
        """Makes `entry` the current frame, and forgets what its lead-in does not need."""
        recent = self._recent
        recent.append(entry)
        while entry.time_s - recent[0].time_s >= LEAD_IN_S or recent[0].codec is not entry.codec:
            recent.popleft()
        if entry.anchor != self._decoder_anchor:
            self._decoder, self._decoded = None, deque()  # it holds several whole frames
        while self._oldest < recent[0].anchor:
            self._drop_oldest()

    def picture(self) -> bytes | None:
        """The current frame's picture, or None if it is damaged."""
        entry = self._recent[-1]
        if entry.damaged or is_half_a_jpeg(entry.codec, entry.packet):
            return None
        if entry.packet.intra:
            return _pack(entry.codec, [entry.packet], [entry.packet.serial])
        frame = self._decode(entry)
        if frame is None:
            return None
        return jpeg(upright_rgb(frame, entry.codec), _JPEG_QUALITY)

    def lead_in(self, following: Entry | None) -> Callable[[], bytes] | None:
        """The current frame's lead-in. It holds on to its packets, so it can be called later."""
        entry = self._recent[-1]
        too_slow = not following or following.time_s - entry.time_s >= LEAD_IN_S
        usable = [recent for recent in self._recent if recent.anchor >= self._oldest]
        if not usable or (too_slow and len(self._recent) == 1):
            return None
        shown = _evenly_spaced(usable)
        serials = [each.packet.serial for each in shown]
        if all(each.packet.intra for each in shown) and not entry.codec.order_unknown:
            packets = [each.packet for each in shown]
        else:
            last = max(serials) + (entry.codec.reorder_depth if entry.codec.order_unknown else 0)
            needed = range(shown[0].anchor, last + 1)
            packets = [self._entries[n].packet for n in needed if n in self._entries]
        return lambda: _pack(entry.codec, packets, serials)

    def _decode(self, entry: Entry) -> av.VideoFrame | None:
        """Carries on from the last frame decoded, so that a long GOP is decoded only once."""
        if self._decoder is None:
            self._decoder = Decoder(entry.codec)
            self._decoder_anchor = self._next_to_feed = entry.anchor
        while self._decoded or self._feed(self._decoder):
            source = self._entries.get(self._decoded[0].pts or 0)
            if source and source.time_s > entry.time_s:
                return None
            frame = self._decoded.popleft()
            if source is entry:
                return frame
        return None

    def _feed(self, decoder: Decoder) -> bool:
        """Decodes until a frame comes out, and says whether one did."""
        while not self._decoded and self._next_to_feed in self._entries:
            self._decoded.extend(decoder.feed(self._entries[self._next_to_feed].packet))
            self._next_to_feed += 1
        if not self._decoded and self._ended:
            self._decoded.extend(decoder.drain())
        return bool(self._decoded)

    def _drop_oldest(self) -> None:
        self._bytes -= len(self._entries.pop(self._oldest).packet.data)
        self._oldest += 1


def _evenly_spaced(entries: list[Entry]) -> list[Entry]:
    """The frame nearest to each tick, counting back from the last frame."""
    step_s, end_s = LEAD_IN_S / LEAD_IN_FRAMES, entries[-1].time_s
    by_tick: dict[int, tuple[float, Entry]] = {}
    for entry in entries:
        ticks = (end_s - entry.time_s) / step_s
        tick = round(ticks)
        miss = abs(ticks - tick)
        if tick < LEAD_IN_FRAMES and (tick not in by_tick or miss < by_tick[tick][0]):
            by_tick[tick] = miss, entry
    return [entry for _, entry in by_tick.values()]


def _pack(codec: Codec, packets: list[Packet], shown: list[int]) -> bytes:
    return pack_clip(Clip(codec=codec, packets=packets, shown=shown))
