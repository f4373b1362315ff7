"""Cuts a batch down to the size that a back end takes."""

from collections.abc import Iterator, Mapping

from plumewatch.vision.arrays import Array


def split_batch(inputs: Mapping[str, Array], size: int) -> Iterator[dict[str, Array]]:
    for start in range(0, len(next(iter(inputs.values()))), size):
        yield {name: array[start : start + size] for name, array in inputs.items()}
