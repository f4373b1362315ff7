"""The tubes that verifiers learn from, as one encoder's features. Each encoder gets the same."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from plumewatch.evaluation.manifests import Split
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.tube_builder.detector import MODEL as DETECTOR
from plumewatch.tube_builder.verifier import Verifier
from plumewatch.vision.arrays import Array
from plumewatch.vision.tubes import padded
from plumewatch_training.loop import run_folder
from plumewatch_training.verification import mining
from plumewatch_training.verification.resnet import LAYERS_FILE, ResNetEncoder, load_layers


@dataclass(frozen=True)
class TubeSets:
    data: Path
    bundle: Bundle
    runs: Path
    seed: int
    device: str
    trunk: Path | None

    def mine(self, split: Split, count: int) -> tuple[Array, Array]:
        """Features and labels."""
        inference = OnnxInference(self.bundle)
        verifier, resnet = Verifier(inference, self.bundle), None
        encode: Callable[[Array], Array] = verifier.encode
        source: Path | str = self.bundle.weights(self.bundle.encoder_model)
        if self.bundle.encoder == "resnet50":
            # The trunk's features are what is costly, so those are kept, whatever is added to it.
            resnet = load_layers(self.bundle.path / "resnet50" / LAYERS_FILE, self.trunk)
            encode, source = partial(_pooled, resnet, self.device), resnet.trunk_digest()
            resnet.trunk.to(self.device)
        studio = mining.lazy_studio(self.data, split)

        def encoded(random: Generator) -> Iterator[tuple[Array, int]]:
            lengths, side = mining.any_length, verifier.crop_size
            for tube, label in mining.labelled_tubes(studio(), inference, random, lengths, side):
                yield encode(tube).astype(np.float16), label

        folder = run_folder(self.runs, self.data, self.bundle.weights(DETECTOR), source)
        name = "tubes" if split == "train" else f"{split}-tubes"
        features, labels = mining.mine(folder / name, count, self.seed, encoded)
        return _through_added_layers(resnet, features) if resnet else features, labels


def _pooled(resnet: ResNetEncoder, device: str, tube: Array) -> Array:
    return padded(resnet.pool_quickly(tube, device))


def _through_added_layers(resnet: ResNetEncoder, pooled: Array) -> Array:
    is_crop = pooled.any(axis=2)
    with torch.no_grad():
        parts = torch.from_numpy(pooled[is_crop]).split(1024)
        added = torch.cat([resnet.added(part.float()).half() for part in parts]).numpy()
    features = np.zeros((*is_crop.shape, added.shape[1]), np.float16)
    features[is_crop] = added
    return features
