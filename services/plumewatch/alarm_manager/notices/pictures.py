"""Draws the picture that goes with a notice."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import structlog
from cachetools.func import lru_cache

from plumewatch.alarm_manager.notices.notice import Picture
from plumewatch.media.pictures import decode_picture
from plumewatch.runtime.store import MediaStore
from plumewatch.vision.arrays import Box, Image
from plumewatch.vision.drawing import with_box
from plumewatch.vision.encoding import jpeg
from plumewatch.vision.resizing import resize_to_width

_WIDEST = 1600
_DEADLINE_S = 10
log = structlog.get_logger(__name__)


class Pictures:
    def __init__(self, store: MediaStore) -> None:
        self._store = store
        self._pool = ThreadPoolExecutor(2, "notice pictures")
        self._drawn = lru_cache(16)(self._draw)

    def jpeg(self, picture: Picture) -> bytes | None:
        """None if it cannot be had soon: the words must not wait for a failing store."""
        drawing = self._pool.submit(self._drawn, **dict(picture))
        try:
            return drawing.result(_DEADLINE_S)
        except Exception as error:
            drawing.cancel()
            log.warning("notice goes without its picture", cause=type(error).__name__)
            return None

    def _draw(self, frame_key: str, box_xyxy: Box, label: str, evidence_key: str) -> bytes:
        if frame_key:
            with suppress(FileNotFoundError):
                return _for_mail(with_box(self._image(frame_key), box_xyxy, label))
        return _for_mail(self._image(evidence_key))

    def _image(self, key: str) -> Image:
        return decode_picture(self._store.get(key))


def _for_mail(image: Image) -> bytes:
    return jpeg(resize_to_width(image, min(_WIDEST, image.shape[1])), 85)
