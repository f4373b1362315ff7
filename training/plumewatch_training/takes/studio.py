"""Draws takes: chooses footage, frames it, and varies it."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from plumewatch.evaluation.manifests import Clip, Still
from plumewatch.vision.arrays import Array, Box, Image
from plumewatch.vision.background import fit_background, median_of_three
from plumewatch.vision.boxes import longer_side, scaled, shifted
from plumewatch.vision.resizing import resize, size_of
from plumewatch_training.footage import FIRE, Footage
from plumewatch_training.takes import effects
from plumewatch_training.takes.plumes import cut_plumes, grow_plume
from plumewatch_training.takes.take import Take, log_uniform, move_truth
from plumewatch_training.takes.terrain import terrain_map

SHARES = {
    "fire sequence": 0.12,
    "quiet sequence": 0.3,
    "fire still": 0.27,
    "quiet still": 0.17,
    "fire clip": 0.03,
    "quiet clip": 0.11,
}
_PASTE_CHANCE = {"quiet sequence": 0.6, "quiet still": 0.4}
_EFFECTS = (
    (0.5, effects.mirror),
    (0.2, effects.specks),
    (0.1, effects.lettering),
    (0.3, effects.shake),
    (0.9, effects.regrade),
    (0.07, effects.monochrome),
    (0.6, effects.recompress),
)


class Studio:
    def __init__(self, footage: list[Footage], shares: dict[str, float] = SHARES) -> None:
        self._pools: dict[str, list[tuple[Footage, int]]] = defaultdict(list)
        for item in footage:
            for index, truth in enumerate(item.truths):
                state = "fire" if truth.boxes else "quiet"
                self._pools[f"{state} {type(item.row).__name__.lower()}"].append((item, index))
        weights = np.array([shares[name] for name in self._pools])
        self._shares = weights / weights.sum()
        plumes = [plume for item in footage for plume in cut_plumes(item)]
        # A plume counts for each of its stages, and those with real growth for double.
        self._plumes = [plume for plume in plumes for _ in range(2 * len(plume.stages) - 1)]
        self._background = lru_cache(1500)(self._make_background)

    def with_background(self, random: Generator, side: int) -> Take:
        """A frame and, two times in three, its background before it."""
        pool, index = self._choose(random)
        footage, now = self._pools[pool][index]
        frames, ages = [footage.frames[now]], [0]
        chance = 0.4 if pool == "fire still" else 0.8
        if random.random() < chance and (now or _can_be_animated(footage)):
            age = int(random.choice([2, 8], p=[0.3, 0.7]))
            frames, ages = [self._background(pool, index, age), *frames], [age, 0]
        return self._finish(pool, Take(footage, frames, ages, footage.truths[now]), random, side)

    def with_history(self, random: Generator, side: int, length: int) -> Take:
        """Up to `length` frames in a row."""
        pool, index = self._choose(random)
        footage, now = self._pools[pool][index]
        truth = footage.truths[now]
        if isinstance(footage.row, Still):
            animated = _can_be_animated(footage) and random.random() < 0.7
            frames = footage.frames * (length if animated else 1)
        else:
            # Clips are also played faster, so that speed says nothing of the label.
            step = int(
                random.choice([1, 1, 2, 4] if isinstance(footage.row, Clip) else [1, 1, 1, 2])
            )
            frames = footage.frames[now::-step][:length][::-1]
        take = Take(footage, frames, list(range(len(frames)))[::-1], truth)
        return self._finish(pool, take, random, side)

    def _choose(self, random: Generator) -> tuple[str, int]:
        pool = str(random.choice(list(self._pools), p=self._shares))
        return pool, int(random.integers(len(self._pools[pool])))

    def _make_background(self, pool: str, index: int, age: int) -> Image:
        footage, now = self._pools[pool][index]
        if isinstance(footage.row, Still):
            return footage.frames[0]
        # Sped up, a clip's clouds and fog move as far as a tower sees them move in minutes.
        step = 4 if isinstance(footage.row, Clip) else 1
        ages = (age * 0.75 * step, age * step, age * 1.25 * step)
        past = median_of_three(*(footage.frames[max(0, now - int(back))] for back in ages))
        return fit_background(past, footage.frames[now])

    def _finish(self, pool: str, take: Take, random: Generator, side: int) -> Take:
        if self._plumes and random.random() < _PASTE_CHANCE.get(pool, 0):
            take.terrain = terrain_map(take.frames[-1], take.footage.is_sequence)
        take = _framed(take, random, side)
        has_past = len(take.frames) > 1
        if has_past and isinstance(take.footage.row, Still):
            if take.truth.boxes or random.random() < 0.5:
                effects.billow(take, random)
            if random.random() < 0.4:
                effects.ignite(take, random)
            effects.recompress(take, random)
        if has_past and not take.truth.boxes and random.random() < 0.3:
            effects.cloud_shadows(take, random)
        if take.terrain is not None:
            grow_plume(take, take.terrain, self._plumes[random.integers(len(self._plumes))], random)
        for chance, effect in _EFFECTS:
            if random.random() < chance:
                effect(take, random)
        return take


def _can_be_animated(footage: Footage) -> bool:
    """Distant smoke never keeps its shape for minutes, so a photo of it gets no made-up past."""
    near = 0.2 * max(size_of(footage.frames[0]))
    boxes = footage.truths[0].boxes
    is_near = any(kind == FIRE or longer_side(box) > near for kind, box in boxes)
    return isinstance(footage.row, Still) and (is_near or not boxes)


def _framed(take: Take, random: Generator, side: int) -> Take:
    """A random window, usually on a plume if there is one, resized to a square."""
    size = np.array(size_of(take.frames[0]))
    boxes = [box for _, box in take.truth.boxes]
    target = boxes[random.integers(len(boxes))] if boxes and random.random() < 0.9 else None
    if take.footage.is_sequence:
        reach = side * log_uniform(random, 0.55, 1.7 if random.random() < 0.85 else 3.5)
    else:
        reach = size.max() * log_uniform(random, 0.3 if random.random() < 0.6 else 0.7, 1.1)
    if target:
        # Keep the plume between a few pixels and the whole window.
        reach = np.clip(reach, longer_side(target) * 0.9, longer_side(target) * side / 10)
    aspect = log_uniform(random, 0.87, 1.15)
    extent = np.clip(np.array([reach * aspect, reach / aspect]), 8, None)
    extent = np.minimum(extent, size).astype(int)
    if target:
        room = np.maximum(extent - np.subtract(target[2:], target[:2]), 0)
        corner = target[:2] - room * random.random(2)
    elif take.footage.is_sequence and random.random() < 0.7:
        corner = size * (random.random(), random.normal(0.5, 0.1)) - extent / 2
    else:
        corner = (size - extent) * random.random(2)
    x, y = np.clip(corner, 0, size - extent).astype(int).tolist()
    width, height = extent.tolist()

    def move(box: Box) -> Box:
        return scaled(shifted(box, -x, -y), side / width, side / height)

    def cut(picture: Array) -> Array:
        return resize(picture[y : y + height, x : x + width], (side, side))

    terrain = None if take.terrain is None else cut(take.terrain)
    truth = move_truth(take.truth, move, (side, side))
    return replace(take, frames=list(map(cut, take.frames)), truth=truth, terrain=terrain)
