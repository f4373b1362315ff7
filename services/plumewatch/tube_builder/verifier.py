"""Scores tubes with an encoder and one of its LSTMs."""

import numpy as np

from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.vision.arrays import Array
from plumewatch.vision.tubes import CROP_SIZE, RESNET_CROP_SIZE, encoder_inputs, padded


class Verifier:
    def __init__(self, inference: Inference, bundle: Bundle) -> None:
        self._inference, self._bundle = inference, bundle
        self._is_compact = bundle.encoder == "compact"
        self.crop_size = CROP_SIZE if self._is_compact else RESNET_CROP_SIZE

    def encode(self, tube: Array) -> Array:
        inputs = encoder_inputs(tube) if self._is_compact else {"crop": tube}
        return padded(self._inference.run(self._bundle.encoder_model, **inputs))

    def score(self, tubes: list[Array]) -> float:
        """The mean confidence that the tubes show wildfire."""
        features = np.stack([self.encode(tube) for tube in tubes])
        probabilities = self._inference.run(self._bundle.verifier_model, features=features)
        return float(probabilities[:, 1].mean())
