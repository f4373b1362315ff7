"""How well the detector does by itself, frame by frame."""

from collections.abc import Iterator
from dataclasses import replace

from plumewatch.evaluation.manifests import Sequence
from plumewatch.inference.contract import Inference
from plumewatch.tube_builder.detector import Detection, detector_size, find_candidates
from plumewatch.vision.background import fit_background, median_of_three, pick_background
from plumewatch.vision.boxes import overlap, scaled
from plumewatch.vision.resizing import resize, size_of
from plumewatch_training.footage import Footage

_THRESHOLDS = (0.2, 0.4, 0.6)


def detector_figures(inference: Inference, footage: list[Footage]) -> dict[str, str]:
    on_plume, on_quiet = [], []
    for item in footage:
        if not isinstance(item.row, Sequence):
            continue
        for truth, found in zip(item.truths, _detections(inference, item, item.row), strict=True):
            if truth.boxes:
                hits = (
                    d for d in found for _, box in truth.boxes if overlap(d.box_xyxy, box) > 0.3
                )
                on_plume.append(max((hit.score for hit in hits), default=0))
            elif not truth.unsure:
                on_quiet.append(max((each.score for each in found), default=0))
    return {
        f"{name}, at {threshold}": f"{sum(s >= threshold for s in scores)} of {len(scores)}"
        for name, scores in (("boxed frames found", on_plume), ("quiet frames flagged", on_quiet))
        for threshold in _THRESHOLDS
    }


def _detections(inference: Inference, item: Footage, row: Sequence) -> Iterator[list[Detection]]:
    width, height = size_of(item.frames[0])
    size = detector_size((width, height))
    frames = [resize(frame, size) for frame in item.frames]
    times_s = [index * row.interval_s for index in range(len(frames))]
    for index, frame in enumerate(frames):
        past = [frames[pick] for pick in pick_background(times_s[:index], times_s[index])]
        background = fit_background(median_of_three(*past), frame) if past else None
        yield [
            replace(each, box_xyxy=scaled(each.box_xyxy, width / size[0], height / size[1]))
            for each in find_candidates(inference, frame, background, min(_THRESHOLDS))
        ]
