"""Scores the search, and three simpler ways to look, on stills and on small targets."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from plumewatch.evaluation.manifests import Labels, Split, Still, read_sequences, read_stills
from plumewatch.evaluation.segmentation_baselines import STRATEGIES
from plumewatch.evaluation.segmentation_data import clear_frames, read_image, read_mask
from plumewatch.evaluation.segmentation_tables import segmentation_tables
from plumewatch.evaluation.segmentation_targets import Target, scenes, small_cutouts
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.quadtree.networks import KINDS
from plumewatch.quadtree.segmenter import Segmentation, Segmenter
from plumewatch.vision.arrays import Array, Image

__all__ = ["MaskScores", "evaluate_segmentation", "score_stills", "segmentation_tables"]

FLAGGED_SHARE = 0.001
"""A negative image is flagged when more of it than this is marked."""
_TIMED_SCENES = 4
Method = Callable[[Image], Segmentation]


@dataclass
class MaskScores:
    """For one kind. IoU is the class's own, for each image that holds it, at full resolution."""

    ious: list[float] = field(default_factory=list)
    accuracies: list[float] = field(default_factory=list)
    flags: list[bool] = field(default_factory=list)

    def add(self, marked: Array, truth: Array) -> None:
        if truth.any():
            self.ious.append(np.count_nonzero(marked & truth) / np.count_nonzero(marked | truth))
            self.accuracies.append(np.count_nonzero(marked == truth) / truth.size)
        else:
            self.flags.append(bool(marked.mean() > FLAGGED_SHARE))

    def summary(self) -> dict[str, Any]:
        return {
            "images": len(self.ious),
            "iou": _percent(np.mean, self.ious),
            "iou_sd": _percent(np.std, self.ious),
            "pixel_accuracy": _percent(np.mean, self.accuracies),
            "negatives": len(self.flags),
            "flagged": sum(self.flags),
        }


def evaluate_segmentation(
    data: Path, split: Split, inference: Inference, bundle: Bundle
) -> dict[str, Any]:
    """For each method: `stills`, and, where the split has clear frames, `small_targets`."""
    segmenter = Segmenter(inference, bundle)
    stills = read_stills(data, split)
    frames = [frame for row in read_sequences(data, split) for frame in clear_frames(row)]
    cutouts = small_cutouts(stills, np.random.default_rng(0)) if frames else []
    result: dict[str, Any] = {"stills": {}, "small_targets": {}}
    for name, strategy in STRATEGIES.items():
        method = partial(segmenter.segment, strategy=strategy)
        method(np.zeros((8, 8, 3), np.uint8))  # Loading a network is not timed.
        result["stills"][name] = score_stills(method, stills)
        if cutouts:
            # Recall needs many targets, while the search is meant for images with few.
            crowded = scenes(frames, cutouts, 9, np.random.default_rng(1))
            sparse = scenes(frames, cutouts[:_TIMED_SCENES], 1, np.random.default_rng(2))
            seconds = np.mean([_timed(method, image)[1] for image, _ in sparse])
            figures = _score_targets(method, crowded) | {"seconds_4k": round(float(seconds), 3)}
            result["small_targets"][name] = figures
    return result


def score_stills(method: Method, stills: Sequence[Still]) -> dict[str, Any]:
    scores = {kind: MaskScores() for kind in KINDS}
    seconds, pixels = 0.0, 0
    for still in stills:
        scored = {kind: getattr(still, kind) for kind in KINDS if _is_scored(getattr(still, kind))}
        if not scored:
            continue
        image = read_image(still.path)
        found, spent = _timed(method, image)
        seconds, pixels = seconds + spent, pixels + image[..., 0].size
        for kind, labels in scored.items():
            marked = found.masks[kind] > 0
            truth = read_mask(labels.mask, image) if labels.mask else np.zeros_like(marked)
            scores[kind].add(marked, truth)
    speed = {"ns_a_pixel": round(seconds / pixels * 1e9) if pixels else None}
    return {kind: score.summary() for kind, score in scores.items()} | speed


def _score_targets(method: Method, images: Iterable[tuple[Image, list[Target]]]) -> dict[str, Any]:
    counts = {kind: {"targets": 0, "found": 0, "stray_regions": 0} for kind in KINDS}
    image_count = 0
    for image, targets in images:
        found, image_count = method(image), image_count + 1
        placed = np.zeros(image.shape[:2], bool)
        for target in targets:
            placed[target.place] = True
            counts[target.kind]["targets"] += 1
            counts[target.kind]["found"] += target.is_found(found.masks[target.kind])
        for region in found.regions:
            counts[region.kind]["stray_regions"] += not placed[region.box.pixels].any()
    return {**counts, "images": image_count}


def _is_scored(labels: Labels | None) -> bool:
    """Boxes with no mask give no IoU."""
    return labels is not None and bool(labels.mask or not labels.boxes)


def _timed(method: Method, image: Image) -> tuple[Segmentation, float]:
    started = time.process_time()
    return method(image), time.process_time() - started


def _percent(statistic: Callable[[list[float]], Any], shares: list[float]) -> float | None:
    return round(100 * float(statistic(shares)), 1) if shares else None
