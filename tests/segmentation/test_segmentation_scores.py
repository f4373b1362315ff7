import json

import cv2
import numpy as np
from rich.console import Console

from plumewatch.evaluation.manifests import read_stills
from plumewatch.evaluation.segmentation import (
    MaskScores,
    evaluate_segmentation,
    score_stills,
    segmentation_tables,
)
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.quadtree.segmenter import Segmenter


class RedIsFire:
    """Stands in for both networks, so that the right scores are known and come quickly."""

    def run(self, model, windows):
        red = np.stack([cv2.inRange(w, (150, 0, 0), (255, 255, 255)) for w in windows]) > 0
        return np.stack([red, np.zeros_like(red)], axis=1).astype(np.float32)


def first(count):
    return np.arange(2000) < count


def test_iou_is_a_mean_over_positive_images_and_flags_start_above_a_thousandth():
    scores = MaskScores()
    for marked, truth in ((10, 10), (100, 200), (0, 40), (2, 0), (3, 0), (0, 0)):
        scores.add(first(marked), first(truth))
    assert scores.summary() == {
        "images": 3,
        "iou": 50,
        "iou_sd": 40.8,
        "pixel_accuracy": 97.7,
        "negatives": 3,
        "flagged": 1,
    }


def test_every_method_is_scored_on_stills_and_on_small_targets(drawn_data):
    result = json.loads(json.dumps(evaluate_segmentation(drawn_data, "val", RedIsFire(), Bundle())))
    assert len(result["stills"]) == 4
    for figures in result["stills"].values():
        fire, smoke = figures["fire"], figures["smoke"]
        # The rows with only boxes, or with no label for the kind, are left out.
        assert (fire["images"], fire["negatives"], fire["flagged"]) == (1, 1, 0)
        assert fire["iou"] > 85 and smoke["iou"] == 0
    small = result["small_targets"]
    assert small["exhaustive tiles"]["fire"] == {"targets": 1, "found": 1, "stray_regions": 0}
    assert small["exhaustive tiles"]["smoke"]["found"] == 0
    console = Console(record=True, width=100)
    console.print(*segmentation_tables(result))
    assert console.export_text().count("one downsized pass") == 3


def test_an_empty_split_has_no_figures(drawn_data):
    result = evaluate_segmentation(drawn_data, "test", RedIsFire(), Bundle())
    assert result["stills"]["search"]["fire"]["iou"] is None
    assert len(segmentation_tables(result)) == 2


def test_the_shipped_networks_on_real_stills(real_data):
    segmenter = Segmenter(OnnxInference(Bundle()), Bundle())
    scores = score_stills(segmenter.segment, read_stills(real_data, "val")[::4])
    assert scores["fire"]["iou"] > 60 and scores["smoke"]["iou"] > 30
    assert scores["fire"]["flagged"] <= 2 and scores["smoke"]["flagged"] <= 2
