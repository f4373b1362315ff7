"""Turns a keyframe into a verdict: candidates, their tubes, and the verifier's scores."""

from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.runtime.messages import box_message
from plumewatch.runtime.store import MediaStore
from plumewatch.tube_builder.detector import find_candidates
from plumewatch.tube_builder.pictures import PictureCache, Pictures
from plumewatch.tube_builder.verifier import Verifier
from plumewatch.v1.events_pb2 import KIND_FIRE, KIND_SMOKE, KeyframeEvent, VerdictEvent
from plumewatch.vision.arrays import Box
from plumewatch.vision.boxes import scaled
from plumewatch.vision.resizing import size_of
from plumewatch.vision.tubes import cut_tube, is_near


class Judge:
    """Holds nothing but a cache, so any judge gives the same verdict on an event."""

    def __init__(
        self, inference: Inference, store: MediaStore, bundle: Bundle, one_view: bool = False
    ) -> None:
        bundle.check_pair()
        self._inference = inference
        self._verifier = Verifier(inference, bundle)
        self._cache = PictureCache(store, one_view)
        self._version = bundle.version
        thresholds = bundle.thresholds(bundle.detection_job)
        self._candidate, self._glance = thresholds["candidate"], thresholds["glance"]

    def judge(self, event: KeyframeEvent) -> VerdictEvent:
        pictures = Pictures(self._cache, event)
        image, (width, height) = pictures.image, pictures.full_size_wh
        verdict = VerdictEvent(
            keyframe=event, width=width, height=height, model_version=self._version
        )
        for found in find_candidates(self._inference, image, pictures.background, self._candidate):
            box = scaled(found.box_xyxy, width / image.shape[1], height / image.shape[0])
            verdict.candidates.add(
                box=box_message(box),
                kind=KIND_FIRE if found.is_flame else KIND_SMOKE,
                detector_score=found.score,
                verifier_score=self._verify(pictures, found.box_xyxy),
            )
        return verdict

    def _verify(self, pictures: Pictures, box: Box) -> float:
        verifier, side = self._verifier, self._verifier.crop_size
        if not is_near(box, size_of(pictures.image)):
            # Most candidates are rocks and roofs. Two crops show that, and need no more decoding.
            if self._glance and pictures.background is not None:
                score = verifier.score([cut_tube([pictures.background, pictures.image], box, side)])
                if score < self._glance:
                    return score
        elif pictures.event.lead_in_key:
            slow = [pictures.slow_tube(box, side)] if len(pictures.earlier) > 1 else []
            return verifier.score([*slow, cut_tube(pictures.lead_in, box, side)])
        return verifier.score([pictures.slow_tube(box, side)])
