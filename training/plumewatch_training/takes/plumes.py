"""Cuts real plumes out of their footage, and lets them grow somewhere else."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from plumewatch.evaluation.manifests import Sequence, Still
from plumewatch.media.stills import decode_still
from plumewatch.vision.arrays import Array, Box, Image
from plumewatch.vision.background import fit_background, median_of_three
from plumewatch.vision.boxes import grown, hull, intersection, longer_side, shifted, whole_pixels
from plumewatch.vision.resizing import resize, size_of
from plumewatch_training.footage import SMOKE, Footage
from plumewatch_training.takes.take import Take, log_uniform, smooth_noise
from plumewatch_training.takes.terrain import LAND, SKY

_CANVAS = 64
_STAGES = 12
# In grey levels: a pasted plume that changes the picture by less is not asked of the network.
_VISIBLE = 5


@dataclass
class Plume:
    stages: list[Array]
    """Its density, 0 to 1, in successive frames."""
    foot_xy: tuple[float, float]
    """Where it leaves the ground."""


def cut_plumes(footage: Footage) -> list[Plume]:
    if isinstance(footage.row, Sequence):
        return _cut_by_difference(footage, footage.row)
    if isinstance(footage.row, Still) and not footage.is_industrial:
        return _cut_by_mask(footage.frames[0], footage.row)
    return []


def _cut_by_difference(footage: Footage, row: Sequence) -> list[Plume]:
    labelled = sorted(index for index, boxes in row.boxes.items() if boxes)[:_STAGES]
    if not labelled or (row.onset_frame or 0) < 3:
        return []
    before = median_of_three(*footage.frames[: row.onset_frame][-3:])
    whole = hull(box for index in labelled for box in row.boxes[index])
    x1, y1, x2, y2 = _surroundings(whole, before)
    stages = []
    for index in labelled:
        frame = footage.frames[index]
        box = whole_pixels(shifted(hull(row.boxes[index]), -x1, -y1))
        mask = cv2.rectangle(np.zeros((y2 - y1, x2 - x1), np.uint8), box[:2], box[2:], (1,), -1)
        past = fit_background(before, frame)
        stages.append(_density(frame[y1:y2, x1:x2], past[y1:y2, x1:x2], mask))
    return [_plume(stages)]


def _cut_by_mask(image: Image, row: Still) -> list[Plume]:
    if not (row.smoke and row.smoke.mask and len(row.smoke.boxes) == 1):
        return []
    box = row.smoke.boxes[0]
    if intersection(grown(box, 3), (0, 0, *size_of(image))) != grown(box, 3):
        return []  # the frame's edge would show as a straight cut
    x1, y1, x2, y2 = _surroundings(box, image)
    size = _canvas_size((x2 - x1, y2 - y1))
    mask = resize(decode_still(row.smoke.mask.read_bytes())[y1:y2, x1:x2, 0].copy(), size) // 128
    crop = resize(image[y1:y2, x1:x2], size)
    behind = cv2.inpaint(crop, cv2.dilate(mask, np.ones((3, 3), np.uint8)), 3, cv2.INPAINT_TELEA)
    return [_plume([_density(crop, behind, mask)])] if mask.any() else []


def _surroundings(box: Box, image: Image) -> tuple[int, int, int, int]:
    return whole_pixels(intersection(grown(box, longer_side(box) * 0.2), (0, 0, *size_of(image))))


def _canvas_size(size_wh: tuple[int, int]) -> tuple[int, int]:
    scale = _CANVAS / max(size_wh)
    return max(4, round(size_wh[0] * scale)), max(4, round(size_wh[1] * scale))


def _density(with_smoke: Image, without: Image, mask: Array) -> Array:
    change = (with_smoke.astype(np.float32) - without).mean(axis=2)
    change = np.abs(cv2.GaussianBlur(change - np.median(change), (0, 0), 0.9))
    edge = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.07 * np.sqrt(mask.sum()) + 0.3)
    density = change * edge
    density = np.clip(density / (np.percentile(density[mask > 0], 97) + 1e-3) * 1.1 - 0.1, 0, 1)
    return resize(density.astype(np.float32), _canvas_size(size_of(density)))


def _plume(stages: list[Array]) -> Plume:
    rows, columns = np.nonzero(stages[0] >= 0.4 * stages[0].max())
    lowest = rows >= np.percentile(rows, 90)
    return Plume(stages, (float(columns[lowest].mean()), float(rows[lowest].mean())))


def grow_plume(take: Take, terrain: Array, plume: Plume, random: Generator) -> None:
    """Paint `plume` into the take, smaller in each earlier frame, and label it.

    Some are put high in the sky instead, where they stand for a cloud that is forming.
    """
    now = take.frames[-1]
    is_cloud = np.mean(terrain == SKY) > 0.1 and random.random() < 0.25
    foot = _pick_point(terrain == (SKY if is_cloud else LAND), random)
    if foot is None:
        return
    stage = int(random.integers(len(plume.stages)))
    _, _, width, height = cv2.boundingRect((plume.stages[stage] > 0.2).astype(np.uint8))
    scale = log_uniform(random, 11, 100) / max(width, height, 8)
    stretch = np.diag([random.choice([-1, 1]) * log_uniform(random, 0.7, 1.3), 1])
    colour = _smoke_colour(now, foot, random)
    opacity = log_uniform(random, 0.25, 1.0)
    # Before its first real stage, the plume shrinks to nothing over this many steps.
    lead = log_uniform(random, 1.2, 14)
    lean = random.normal(0, 0.2)
    wind = random.normal(0, (3, 0.6)) * is_cloud

    for position, age in enumerate(take.ages):
        grown_by = min(1.0, 1 + (stage - age) / lead)
        if grown_by <= 0:
            continue
        density = plume.stages[max(0, stage - age)]
        density = density * np.clip(1 + 0.25 * smooth_noise(random, (7, 7), size_of(density)), 0, 2)
        sway = np.array([[1, lean + random.normal(0, 0.1)], [0, random.normal(1, 0.06)]])
        shape = sway @ stretch * scale * grown_by**0.7
        alpha = np.minimum(
            _place(density, shape, plume.foot_xy, foot + wind * age, size_of(now)) * opacity, 1
        )
        frame = take.frames[position]
        take.frames[position] = cv2.blendLinear(
            np.broadcast_to(colour, frame.shape).copy(), frame, alpha, 1 - alpha
        )

    if is_cloud:
        return
    change = cv2.blur(cv2.cvtColor(cv2.absdiff(take.frames[-1], now), cv2.COLOR_RGB2GRAY), (3, 3))
    x, y, width, height = cv2.boundingRect((change > max(1, 0.2 * change.max())).astype(np.uint8))
    box = (x, y, x + width, y + height)
    # With no past to compare with, it takes far more contrast to tell smoke from haze.
    least_change, least_side = (_VISIBLE, 4) if len(take.frames) > 1 else (4 * _VISIBLE, 9)
    if change.max() >= least_change and min(width, height) >= least_side:
        take.truth.boxes.append((SMOKE, box))
    else:
        take.truth.unsure.append(box)


def _place(
    density: Array,
    shape: Array,
    foot_xy: tuple[float, float],
    at_xy: Array,
    size_wh: tuple[int, int],
) -> Array:
    shrink = np.sqrt(abs(np.linalg.det(shape)))
    density = cv2.GaussianBlur(density, (0, 0), max(0.3, 0.45 / shrink))
    return cv2.warpAffine(density, np.column_stack([shape, at_xy - shape @ foot_xy]), size_wh)


def _pick_point(allowed: Array, random: Generator) -> Array | None:
    """Most often near the top of the allowed part: on land, that is where distant fires are."""
    step = 4
    cells = allowed[::step, ::step]
    weight = cells / (np.cumsum(cells, axis=0) + 3.0)
    weight[:4] = 0
    if not weight.any():
        return None
    pick = random.choice(weight.size, p=(weight / weight.sum()).ravel())
    point: Array = np.array(np.unravel_index(pick, weight.shape)[::-1]) * step
    return point


def _smoke_colour(image: Image, foot_xy: Array, random: Generator) -> Array:
    x, y = foot_xy.astype(int)
    haze = image[max(0, y - 12) : y + 4, max(0, x - 12) : x + 12].mean(axis=(0, 1))
    if random.random() < 0.13:
        colour = haze * random.uniform(0.35, 0.75)
    else:
        pale = haze.mean() + random.uniform(25, 110)
        warmth = random.normal(-0.02, 0.06)
        colour = pale * np.array([1 + warmth, 1, 1 - warmth])
        colour += (haze - haze.mean()) * random.uniform(0.2, 0.9)
    return np.clip(colour, 0, 250).astype(np.uint8)  # type: ignore[no-any-return]
