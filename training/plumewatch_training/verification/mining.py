"""Tubes at the detector's real candidates, labelled from the footage's own labels."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.random import Generator
from tqdm import trange

from plumewatch.errors import InputError
from plumewatch.evaluation.manifests import Clip, Split
from plumewatch.inference.contract import Inference
from plumewatch.tube_builder.detector import Detection, find_candidates
from plumewatch.vision.arrays import Array
from plumewatch.vision.background import median_of_three, pick_background
from plumewatch.vision.boxes import overlap
from plumewatch.vision.registration import match_exposure
from plumewatch.vision.tubes import CROP_SIZE, REFERENCE_LAG, TUBE_LENGTH, cut_tube
from plumewatch_training.footage import FIRE, SMOKE, load_footage
from plumewatch_training.takes.studio import Studio
from plumewatch_training.takes.take import Take

UNLABELLED, OTHER, WILDFIRE = -1, 0, 1
# Well below the serving threshold: the detector makes few mistakes on footage it was trained on,
# and its near misses there are what its mistakes look like elsewhere.
_THRESHOLD = 0.17
_SIDE = 224
_SHARD = 500
SHARES = {
    "fire sequence": 0.10,
    "quiet sequence": 0.32,
    "fire still": 0.18,
    "quiet still": 0.21,
    "fire clip": 0.02,
    "quiet clip": 0.17,
}


def lazy_studio(data: Path, split: Split) -> Callable[[], Studio]:
    """The footage is loaded only if something is left to mine."""
    return cache(lambda: Studio(load_footage(data, split), SHARES))


def short_length(random: Generator) -> int:
    """As much of a tube as the encoder sees at once."""
    return int(random.choice([1, 2, 4, REFERENCE_LAG + 1], p=[0.15, 0.1, 0.1, 0.65]))


def any_length(random: Generator) -> int:
    # Short tubes cause most false alarms, and full ones are what a camera mostly gives.
    limit = TUBE_LENGTH if random.random() < 0.6 else 6
    return TUBE_LENGTH if random.random() < 0.25 else int(random.integers(1, limit + 1))


def labelled_tubes(
    studio: Studio,
    inference: Inference,
    random: Generator,
    length_of: Callable[[Generator], int],
    side: int = CROP_SIZE,
) -> Iterator[tuple[Array, int]]:
    for _ in range(100 * _SHARD):
        take = studio.with_history(random, _SIDE, length_of(random))
        image = take.frames[-1]
        # Video in its first seconds has a tube and no background yet.
        past = [take.frames[i] for i in pick_background([-60 * age for age in take.ages[:-1]], 0)]
        has_background = past and (take.footage.is_sequence or random.random() < 0.5)
        background = match_exposure(median_of_three(*past), image) if has_background else None
        for detection in find_candidates(inference, image, background, _THRESHOLD)[:2]:
            yield cut_tube(take.frames, detection.box_xyxy, side), _label(take, detection)
    raise InputError("the detector finds next to no candidates: train it for longer first")


def mine(
    folder: Path,
    count: int,
    seed: int,
    samples: Callable[[Generator], Iterator[tuple[Array, int]]],
) -> tuple[Array, Array]:
    """`count` samples and their labels, saved in shards so that mining resumes too."""
    folder.mkdir(parents=True, exist_ok=True)
    values, labels = [], []
    for start in trange(0, count, _SHARD, desc=f"mining {folder.name}", mininterval=5):
        size = min(_SHARD, count - start)
        shard = folder / f"{seed}-{start}-{size}.npz"
        if not shard.exists():
            random = np.random.default_rng([seed, start, *folder.name.encode()])
            found, known = zip(*islice(samples(random), size), strict=True)
            np.savez(folder / "partial.npz", values=np.stack(found), labels=np.array(known))
            (folder / "partial.npz").replace(shard)
        with np.load(shard) as saved:
            values.append(saved["values"])
            labels.append(saved["labels"])
    return np.concatenate(values), np.concatenate(labels)


def _label(take: Take, detection: Detection) -> int:
    box, truth, row = detection.box_xyxy, take.truth, take.footage.row
    if take.footage.is_industrial and not isinstance(row, Clip):
        has_flame = any(kind == FIRE for kind, _ in truth.boxes)
        return UNLABELLED if has_flame else OTHER
    closest = max((overlap(box, other) for _, other in truth.boxes), default=0)
    if closest > 0.5 or (
        detection.is_flame and isinstance(row, Clip) and row.label == "fire_smoke"
    ):
        return WILDFIRE
    is_doubtful = closest > 0 or any(overlap(box, other) > 0.2 for other in truth.unsure)
    is_known = truth.complete[FIRE if detection.is_flame else SMOKE]
    return OTHER if is_known and not is_doubtful else UNLABELLED


def balanced_picks(labels: Array, count: int, random: Generator) -> Array:
    """Indices with as many of one class as of the other. Unlabelled samples get a small share."""
    _, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    weights = np.where(labels == UNLABELLED, 0.25, 1) / sizes[group]
    return random.choice(len(labels), count, p=weights / weights.sum())
