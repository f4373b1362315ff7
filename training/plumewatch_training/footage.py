"""Sequences, clips and stills, loaded into one shape for training."""

from dataclasses import dataclass, field
from pathlib import Path

import av
import numpy as np
from tqdm import tqdm

from plumewatch.errors import InputError
from plumewatch.evaluation import manifests
from plumewatch.evaluation.manifests import Clip, Row, Sequence, Split, Still
from plumewatch.evaluation.replay import stills_of
from plumewatch.media.stills import decode_still
from plumewatch.vision.arrays import Box, Image
from plumewatch.vision.boxes import grown, hull, longer_side

SMOKE, FIRE = 0, 1
_CLIP_FPS = 10
# Chimneys and flares: smoke to the detector, but no wildfire to the verifier.
_INDUSTRIAL_SOURCES = ("rekon-smoke", "roboflow-flare")


@dataclass
class Truth:
    """What one frame is known to hold."""

    boxes: list[tuple[int, Box]] = field(default_factory=list)
    """Class and box."""
    unsure: list[Box] = field(default_factory=list)
    """Places that count neither for nor against."""
    complete: tuple[bool, bool] = (True, True)
    """For each class, whether everything outside the boxes is known to be free of it."""


@dataclass
class Footage:
    row: Row
    frames: list[Image]
    truths: list[Truth]

    @property
    def is_sequence(self) -> bool:
        return isinstance(self.row, Sequence)

    @property
    def is_industrial(self) -> bool:
        chimney = isinstance(self.row, Clip) and self.row.label == "chimney"
        return chimney or self.row.source in _INDUSTRIAL_SOURCES


def read_rows(data: Path, split: Split) -> list[Sequence | Clip | Still]:
    rows: list[Sequence | Clip | Still] = [
        *manifests.read_sequences(data, split),
        *manifests.read_clips(data, split),
        *manifests.read_stills(data, split),
    ]
    if not rows:
        raise InputError(f"{data}: the manifests have no row in the {split} split")
    return rows


def load_footage(data: Path, split: Split) -> list[Footage]:
    return [_load(row) for row in tqdm(read_rows(data, split), f"loading {split}", mininterval=5)]


def _load(row: Sequence | Clip | Still) -> Footage:
    try:
        if isinstance(row, Sequence):
            return _load_sequence(row)
        return _load_clip(row) if isinstance(row, Clip) else _load_still(row)
    except (InputError, OSError, av.FFmpegError) as error:
        raise InputError(f"{row.path}: {error}") from None


def _load_sequence(row: Sequence) -> Footage:
    frames = list(stills_of(row))
    truths = [Truth() for _ in frames]
    if row.onset_frame is not None:
        for index in range(row.onset_frame, len(frames)):
            truths[index] = _burning_truth(row, index)
    return Footage(row, frames, truths)


def _burning_truth(row: Sequence, index: int) -> Truth:
    nearby = [
        box for at in sorted(row.boxes, key=lambda at: abs(at - index))[:5] for box in row.boxes[at]
    ]
    if not nearby:
        return Truth(complete=(False, False))
    # Thin smoke reaches well beyond the drawn boxes.
    around = grown(hull(nearby), longer_side(hull(nearby)) * 0.3)
    return Truth([(SMOKE, box) for box in row.boxes.get(index, [])], [around])


def _load_clip(row: Clip) -> Footage:
    frames: list[Image] = []
    with av.open(row.path) as container:
        step = float(container.streams.video[0].guessed_rate or _CLIP_FPS) / _CLIP_FPS
        for index, frame in enumerate(container.decode(video=0)):
            if index >= len(frames) * step:
                pixels = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
                frames.append(np.ascontiguousarray(pixels))
    truth = Truth()
    if row.is_fire:
        truth = Truth([(SMOKE, row.plume)] if row.plume else [], complete=(False, False))
    return Footage(row, frames, [truth] * len(frames))


def _load_still(row: Still) -> Footage:
    classes = ((SMOKE, row.smoke), (FIRE, row.fire))
    boxes = [(kind, box) for kind, labels in classes if labels for box in labels.boxes]
    truth = Truth(boxes, complete=(row.smoke is not None, row.fire is not None))
    return Footage(row, [decode_still(row.path.read_bytes())], [truth])
