"""The pictures that judging a keyframe needs, at the detector's size, decoded only on demand."""

from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from threading import Lock

from cachetools import LRUCache, cachedmethod

from plumewatch.media.pictures import decode_lead_in, decode_reduced
from plumewatch.runtime.store import MediaStore
from plumewatch.tube_builder.detector import detector_size
from plumewatch.v1.events_pb2 import KeyframeEvent
from plumewatch.vision.arrays import Array, Box, Image
from plumewatch.vision.background import (
    Shift,
    aligned,
    fit_background,
    median_of_three,
    pick_background,
    sway,
)
from plumewatch.vision.resizing import resize, size_of
from plumewatch.vision.tubes import TUBE_LENGTH, cut_tube

_PICTURE_BYTES = 96 * 2**20
# Apart from the pictures, so that one long tube does not push every view's background out.
_BACKGROUND_BYTES = 128 * 2**20


class PictureCache:
    def __init__(self, store: MediaStore, one_view: bool) -> None:
        self.store = store
        self._pictures: LRUCache[str, tuple[Image, tuple[int, int]]] = LRUCache(
            _PICTURE_BYTES, lambda entry: entry[0].nbytes
        )
        self._medians: LRUCache[object, Image] = LRUCache(_BACKGROUND_BYTES, attrgetter("nbytes"))
        if one_view:
            # It needs one tube and one background, and `detect` may watch many such.
            self._pictures, self._medians = LRUCache(TUBE_LENGTH + 6), LRUCache(1)
        self._lock = Lock()

    @cachedmethod(attrgetter("_pictures"), lambda _, key: key, attrgetter("_lock"))
    def picture(self, key: str) -> tuple[Image, tuple[int, int]]:
        """The picture at the detector's size, and its full size."""
        reduced, size_wh = decode_reduced(self.store.get(key), _enough_for_detector)
        return resize(reduced, detector_size(size_wh)), size_wh

    @cachedmethod(attrgetter("_medians"), lambda _, keys: keys, attrgetter("_lock"))
    def median(self, keys: tuple[str, ...]) -> Image:
        pictures = [self.picture(key)[0] for key in keys]
        return median_of_three(*aligned(pictures, pictures[-1]))


class Pictures:
    """Of one keyframe. An expired past must not stop the present being judged."""

    def __init__(self, cache: PictureCache, event: KeyframeEvent) -> None:
        self._cache, self.event = cache, event
        self.image, self.full_size_wh = cache.picture(event.picture.key)

    @cached_property
    def background(self) -> Image | None:
        history = self.event.history
        picks = pick_background([past.time_s for past in history], self.event.picture.time_s)
        with suppress(FileNotFoundError):
            if picks:
                median = self._cache.median(tuple(history[pick].key for pick in picks))
                return fit_background(median, self.image)
        return None

    @cached_property
    def earlier(self) -> list[Image]:
        pictures = []
        for past in self.event.history:
            with suppress(FileNotFoundError):
                pictures.append(self._cache.picture(past.key)[0])
        return pictures

    @cached_property
    def lead_in(self) -> list[Image]:
        data = self._cache.store.get(self.event.lead_in_key)
        frames = decode_lead_in(data, _enough_for_detector)
        return [resize(frame, size_of(self.image)) for frame in frames] or [self.image]

    def slow_tube(self, box: Box, side: int) -> Array:
        return cut_tube([*self.earlier, self.image], box, side, [*self._shifts, None])

    @cached_property
    def _shifts(self) -> list[Shift | None]:
        return sway(self.earlier, self.image)


def _enough_for_detector(size_wh: tuple[int, int]) -> tuple[int, int]:
    """A few rows short will do: 1080 rows halve to 540, and the detector takes 544."""
    width, height = detector_size(size_wh)
    return width * 49 // 50, height * 49 // 50
