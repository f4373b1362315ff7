"""Turns a keyframe into a verdict: candidates, their tubes, and the verifier's scores."""

from contextlib import suppress
from operator import attrgetter
from statistics import fmean
from threading import Lock

from cachetools import LRUCache, cachedmethod

from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.media.pictures import decode_lead_in, decode_picture
from plumewatch.runtime.messages import box_message
from plumewatch.runtime.store import MediaStore
from plumewatch.tube_builder.detector import Detection, detector_size, find_candidates
from plumewatch.tube_builder.verifier import STUDENT, score_tubes
from plumewatch.v1.events_pb2 import KIND_FIRE, KIND_SMOKE, KeyframeEvent, VerdictEvent
from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.background import aligned, fit_background, median_of_three, pick_background
from plumewatch.vision.boxes import scaled
from plumewatch.vision.resizing import resize, size_of
from plumewatch.vision.tubes import cut_tube, is_near

_CACHE_BYTES = 128 * 2**20


class Judge:
    """Holds nothing but a cache, so any judge gives the same verdict on an event."""

    def __init__(
        self, inference: Inference, store: MediaStore, bundle: Bundle, lstm: str = STUDENT
    ) -> None:
        self._inference = inference
        self._store = store
        self._lstm = lstm
        self._version = bundle.version
        self._threshold = bundle.thresholds("detection")["candidate"]
        self._cache: LRUCache[object, Image] = LRUCache(_CACHE_BYTES, lambda image: image.nbytes)
        self._lock = Lock()

    def judge(self, event: KeyframeEvent) -> VerdictEvent:
        full = decode_picture(self._store.get(event.picture.key))
        width, height = size_of(full)
        image = _for_detector(full)
        with self._lock:
            self._cache[event.picture.key] = image
        verdict = VerdictEvent(
            keyframe=event, width=width, height=height, model_version=self._version
        )
        background = self._background(event, image)
        detections = find_candidates(self._inference, image, background, self._threshold)
        for detection, tubes in zip(detections, self._tubes(event, image, detections), strict=True):
            box = scaled(detection.box_xyxy, width / image.shape[1], height / image.shape[0])
            verdict.candidates.add(
                box=box_message(box),
                kind=KIND_FIRE if detection.is_flame else KIND_SMOKE,
                detector_score=detection.score,
                verifier_score=fmean(score_tubes(self._inference, tubes, self._lstm)),
            )
        return verdict

    def _background(self, event: KeyframeEvent, image: Image) -> Image | None:
        picks = pick_background([past.time_s for past in event.history], event.picture.time_s)
        with suppress(FileNotFoundError):  # an expired past must not stop the present being judged
            if picks:
                median = self._median(tuple(event.history[pick].key for pick in picks))
                return fit_background(median, image)
        return None

    def _tubes(
        self, event: KeyframeEvent, image: Image, found: list[Detection]
    ) -> list[list[Array]]:
        """The slow tube, the fast tube or both, for each candidate."""
        if not found:
            return []
        slow = []
        for past in event.history:
            with suppress(FileNotFoundError):
                slow.append(self._picture(past.key))
        has_minutes = len(slow) > 1
        slow = [*aligned(slow, image), image]

        fast: list[Image] = []
        tubes = []
        for detection in found:
            cadences = [slow]
            if event.lead_in_key and is_near(detection.box_xyxy, size_of(image)):
                fast = fast or self._lead_in(event, image)
                cadences = [slow, fast] if has_minutes else [fast]
            tubes.append([cut_tube(frames, detection.box_xyxy) for frames in cadences])
        return tubes

    def _lead_in(self, event: KeyframeEvent, image: Image) -> list[Image]:
        frames = decode_lead_in(self._store.get(event.lead_in_key))
        return [resize(frame, size_of(image)) for frame in frames] or [image]

    @cachedmethod(attrgetter("_cache"), lambda _, key: key, attrgetter("_lock"))
    def _picture(self, key: str) -> Image:
        return _for_detector(decode_picture(self._store.get(key)))

    @cachedmethod(attrgetter("_cache"), lambda _, keys: keys, attrgetter("_lock"))
    def _median(self, keys: tuple[str, ...]) -> Image:
        pictures = [self._picture(key) for key in keys]
        return median_of_three(*aligned(pictures, pictures[-1]))


def _for_detector(image: Image) -> Image:
    return resize(image, detector_size(size_of(image)))
