"""Plays labelled footage through the product's own pipeline."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from plumewatch.errors import InputError
from plumewatch.evaluation.manifests import Row, Sequence
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.media.pictures import decode_picture
from plumewatch.media.sources import open_source
from plumewatch.pipeline import Pipeline
from plumewatch.simulator.recording import write_video
from plumewatch.v1.events_pb2 import VerdictEvent
from plumewatch.vision.arrays import Image


def replay(
    row: Row, inference: Inference, bundle: Bundle, as_video: bool = False
) -> list[VerdictEvent]:
    """With `as_video`, a sequence is first encoded as H.264, each still held for its interval."""
    interval_s = row.interval_s if isinstance(row, Sequence) else None
    try:
        with tempfile.TemporaryDirectory() as scratch:
            path = row.path
            if as_video and isinstance(row, Sequence):
                path = Path(scratch, "sequence.mp4")
                write_video(_each_second(row), path, interval_s=1)
            with open_source(str(path), interval_s, refuse) as source:
                return list(Pipeline(inference, bundle).verdicts(source, refuse))
    except InputError as error:
        raise InputError(f"{row.path}: {error}") from None


def stills_of(row: Sequence) -> Iterator[Image]:
    with open_source(str(row.path), row.interval_s, refuse) as source:
        for frame in source:
            yield decode_picture(frame.picture)


def refuse(problem: str) -> None:
    """Labelled footage must be whole: a figure from part of it would pass for one from all."""
    raise InputError(problem)


def _each_second(row: Sequence) -> Iterator[Image]:
    for index, still in enumerate(stills_of(row)):
        yield from [still] * (round((index + 1) * row.interval_s) - round(index * row.interval_s))
