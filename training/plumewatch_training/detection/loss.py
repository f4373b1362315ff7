"""Fits the anchors, says what each should predict, and scores how far it is from that."""

import cv2
import numpy as np
import torch
from torch import Tensor

from plumewatch.errors import InputError
from plumewatch.vision.arrays import Array, Box
from plumewatch_training.detection.network import ANCHORS_A_SCALE, STRIDES
from plumewatch_training.footage import Truth

_ANCHORS_A_BOX = 2


def fit_anchors(boxes: list[Box]) -> Array:
    """Nine widths and heights by k-means, smallest first."""
    count = len(STRIDES) * ANCHORS_A_SCALE
    if len(boxes) < count:
        raise InputError("the train split has too few boxes to fit anchors to")
    corners = np.array(boxes, np.float32)
    sizes = np.log(corners[:, 2:] - corners[:, :2])
    cv2.setRNGSeed(0)
    until = (cv2.TERM_CRITERIA_MAX_ITER, 100, 0.0)
    _, _, centres = cv2.kmeans(sizes, count, np.empty(0), until, 5, cv2.KMEANS_PP_CENTERS)
    return np.exp(centres[np.argsort(centres.sum(axis=1))])


def mosaic(tiles: list[Array], columns: int) -> Array:
    rows = (tiles[start : start + columns] for start in range(0, len(tiles), columns))
    return np.concatenate([np.concatenate(row, axis=1) for row in rows])


def targets_for(truths: list[Truth], anchors_wh: Array, side: int, columns: int = 1) -> Array:
    """For each cell and anchor of a mosaic: the box to predict, the labels, and their weights."""
    tiles = [_grids(truth, anchors_wh, side) for truth in truths]
    for position, grids in enumerate(tiles):
        for grid in grids:
            grid[..., :2] += np.array(divmod(position, columns)[::-1]) * side
    scales = zip(*tiles, strict=True)
    return np.concatenate([mosaic(list(grids), columns).reshape(-1, 8) for grids in scales])


def _grids(truth: Truth, anchors_wh: Array, side: int) -> list[Array]:
    grids = [np.zeros((side // s, side // s, ANCHORS_A_SCALE, 8), np.float32) for s in STRIDES]
    for grid, stride in zip(grids, STRIDES, strict=True):
        grid[..., 6:] = truth.complete
        for box in truth.unsure:
            grid[_cells(box, stride)][..., 6:] = 0
        for kind, box in truth.boxes:
            # A box on part of a plume is only a small mistake.
            grid[_cells(box, stride)][..., 6 + kind] = 0.05 * truth.complete[kind]
    for kind, (x1, y1, x2, y2) in truth.boxes:
        centre, size = np.array([x1 + x2, y1 + y2]) / 2, np.array([x2 - x1, y2 - y1])
        misfit = np.abs(np.log(anchors_wh / size)).sum(axis=1)
        for best in np.argsort(misfit)[:_ANCHORS_A_BOX]:
            scale, anchor = divmod(int(best), ANCHORS_A_SCALE)
            column, row = np.floor(centre / STRIDES[scale] - 0.5).astype(int)
            around = grids[scale][max(0, row) : row + 2, max(0, column) : column + 2, anchor]
            around[..., :4] = (*centre, *size)
            around[..., [4 + kind, 6 + kind]] = 1
    return grids


def _cells(box: Box, stride: int) -> tuple[slice, slice]:
    x1, y1, x2, y2 = (max(0.0, edge / stride) for edge in box)
    return slice(int(y1), int(np.ceil(y2))), slice(int(x1), int(np.ceil(x2)))


def yolo_loss(predictions: Tensor, targets: Tensor) -> Tensor:
    labels, weights = targets[..., 4:6], targets[..., 6:]
    scores = predictions[..., 4:].clamp(1e-6, 1 - 1e-6)
    right = torch.where(labels > 0, scores, 1 - scores)
    # Focal: the countless easy empty cells must not drown the few hard ones.
    score_loss = (-right.log() * (1 - right) * weights).sum()
    assigned = labels.amax(dim=2) > 0
    predicted, wanted = predictions[assigned], targets[assigned]
    offset = (predicted[:, :2] - wanted[:, :2]) / wanted[:, 2:4].clamp(min=12)
    misfit = (predicted[:, 2:4] / wanted[:, 2:4]).log()
    box_loss = offset.abs().sum() + 0.5 * misfit.abs().sum()
    return (score_loss + box_loss) / assigned.sum().clamp(min=16)
