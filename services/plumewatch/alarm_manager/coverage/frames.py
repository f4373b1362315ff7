"""A view's last frame, as a JPEG for a browser."""

from threading import Semaphore

from cachetools.func import lru_cache

from plumewatch.errors import InputError
from plumewatch.media.pictures import decode_reduced
from plumewatch.runtime.faults import NotFound
from plumewatch.runtime.store import MediaStore
from plumewatch.vision.encoding import jpeg
from plumewatch.vision.resizing import resize_to_width

_WIDEST_THUMBNAIL, _THUMBNAILS_KEPT = 640, 500


class Frames:
    def __init__(self, store: MediaStore) -> None:
        self._store = store
        self._thumbnail = lru_cache(_THUMBNAILS_KEPT)(self._encode)
        # A wall of cameras must not take every core from the alarms.
        self._decoding = Semaphore(2)

    def jpeg(self, key: str, width: int | None) -> bytes:
        is_small = width is not None and width <= _WIDEST_THUMBNAIL
        try:
            return self._thumbnail(key, width) if is_small else self._encode(key, width)
        except (FileNotFoundError, InputError):
            raise NotFound("the view's last frame has expired or is damaged") from None

    def _encode(self, key: str, width: int | None) -> bytes:
        def wanted(size_wh: tuple[int, int]) -> tuple[int, int]:
            across = min(width or size_wh[0], size_wh[0])
            return across, max(1, size_wh[1] * across // size_wh[0])

        data = self._store.get(key)
        with self._decoding:
            image, size_wh = decode_reduced(data, wanted)
            return jpeg(resize_to_width(image, wanted(size_wh)[0]), 85)
