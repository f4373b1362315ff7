"""The quad-tree search on 4K, against exhaustive tiles."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from benchmarks import footage
from benchmarks.meters import cpu_of_call
from benchmarks.run import Row, Run, times_less
from plumewatch.evaluation.manifests import read_sequences, read_stills
from plumewatch.evaluation.segmentation import MaskScores
from plumewatch.evaluation.segmentation_baselines import exhaustive_tiles
from plumewatch.evaluation.segmentation_data import clear_frames, read_image
from plumewatch.evaluation.segmentation_targets import Target, scenes, small_cutouts
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.quadtree.networks import KINDS
from plumewatch.quadtree.segmenter import Segmenter
from plumewatch.vision.arrays import Image
from plumewatch.vision.quadtree import search


def warm_segmenter() -> Segmenter:
    segmenter = Segmenter(OnnxInference(Bundle()), Bundle())
    segmenter.segment(np.zeros((2048, 2048, 3), np.uint8))
    return segmenter


def against_tiles(run: Run) -> Iterator[Row]:
    segmenter = warm_segmenter()
    # Two with no fire, and two with a young one.
    simulated = sorted(footage.simulated_stills(run, footage.UHD, 4, ignition_s=60).iterdir())
    yield from _cost(segmenter, "simulated 4K", [read_image(path) for path in simulated])
    if run.data:
        random = np.random.default_rng(run.seed)
        frames = [f for row in read_sequences(run.data, run.split) for f in clear_frames(row)]
        cutouts = small_cutouts(read_stills(run.data, run.split), random)
        sparse = [image for image, _ in scenes(frames, cutouts[: run.scaled(6)], 1, random)]
        yield from _cost(segmenter, "real 4K mosaics with one small fire", sparse)
        yield from _accuracy(
            segmenter, scenes(frames, cutouts[:: 10 if run.small else 1], 9, random)
        )


def _cost(segmenter: Segmenter, what: str, images: list[Image]) -> Iterator[Row]:
    def cpu_of(strategy) -> float:
        return np.mean([cpu_of_call(partial(segmenter.segment, i, strategy)) for i in images])

    ours_s = cpu_of(search)
    yield times_less(f"{what}, against exhaustive tiles", ours_s, cpu_of(exhaustive_tiles), 6)
    measure = "the same, if the tiles borrow the search's single classifier pass"
    yield times_less(measure, ours_s, cpu_of(_tiles_classified_together), None)


def _tiles_classified_together(size_wh, classify, segment, settings):
    tiles = exhaustive_tiles(size_wh, lambda _: [0], segment, settings)
    # The networks remember these answers, when each tile is asked about below.
    classify([node.patch for node in tiles])
    return exhaustive_tiles(size_wh, classify, segment, settings)


def _accuracy(segmenter: Segmenter, images: Iterable[tuple[Image, list[Target]]]) -> Iterator[Row]:
    scores = {(kind, way): MaskScores() for kind in KINDS for way in (search, exhaustive_tiles)}
    for image, targets in images:
        truths = {kind: np.zeros(image.shape[:2], bool) for kind in KINDS}
        for target in targets:
            truths[target.kind][target.place] = target.mask > 127
        for way in (search, exhaustive_tiles):
            for kind, mask in segmenter.segment(image, way).masks.items():
                scores[kind, way].add(mask > 0, truths[kind])
    for kind in KINDS:
        ours, tiles = (scores[kind, way].summary()["iou"] for way in (search, exhaustive_tiles))
        measure = f"IoU of {kind} of 12 to 40 px in such mosaics, against the tiles'"
        yield Row(measure, f"{ours} against {tiles}", "within 1", ours >= tiles - 1)
