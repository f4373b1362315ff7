"""Notes what each of a view's keyframes shows of the camera's health."""

from plumewatch.media.frames import Frame
from plumewatch.media.pictures import decode_reduced
from plumewatch.v1.ingest_pb2 import Sight
from plumewatch.vision.arrays import Array
from plumewatch.vision.sight import (
    LEAST_DETAIL,
    is_blank,
    is_copy,
    is_daylight,
    land_detail,
    light_change,
)

# The stillest 15 minutes on real towers changed by 0.9 grey levels.
_LEAST_LIGHT_CHANGE = 0.5
_ASK_DAYLIGHT_AFTER_S = 300
_HAZY_SHARE = 0.35
_DETAIL_HALF_LIFE_S = 3 * 86400


class Eye:
    def __init__(self, previous: Array | None) -> None:
        """`previous` is the preview of the view's last keyframe, if it had one."""
        self._previous = self._anchor = previous

    def note(self, sight: Sight, frame: Frame, preview: Array) -> None:
        time_s, detail = frame.time_s, land_detail(preview)
        if not sight.seen_s:
            sight.lit_s = sight.clear_s = time_s
        fading = 0.5 ** (max(0, time_s - sight.seen_s) / _DETAIL_HALF_LIFE_S)
        sight.seen_s, sight.usual_detail = time_s, max(detail, fading * sight.usual_detail)
        if detail >= max(LEAST_DETAIL, _HAZY_SHARE * sight.usual_detail):
            sight.clear_s = time_s
        if not is_blank(preview):
            sight.lit_s = time_s
        if self._previous is None or not is_copy(self._previous, preview):
            sight.renewed_s = time_s
        if not self._is_unnaturally_still(frame, preview, time_s - sight.drifted_s):
            sight.drifted_s, self._anchor = time_s, preview
        self._previous = preview

    def _is_unnaturally_still(self, frame: Frame, preview: Array, still_s: float) -> bool:
        """A video encoder adds its own noise to a frozen picture, but by day the sun moves."""
        if not frame.lead_in or self._anchor is None:
            return False
        if light_change(self._anchor, preview) >= _LEAST_LIGHT_CHANGE:
            return False
        if still_s < _ASK_DAYLIGHT_AFTER_S:
            return True
        return is_daylight(decode_reduced(frame.picture, lambda _: (64, 64))[0])
