"""Scores tubes with the encoder and an LSTM."""

import numpy as np

from plumewatch.inference.contract import Inference
from plumewatch.vision.arrays import Array
from plumewatch.vision.tubes import encoder_inputs, padded

ENCODER = "encoder"
STUDENT = "student"
TEACHER = "teacher"


def encode_tube(inference: Inference, tube: Array) -> Array:
    return padded(inference.run(ENCODER, **encoder_inputs(tube)))


def score_tubes(inference: Inference, tubes: list[Array], lstm: str = STUDENT) -> list[float]:
    """For each tube, the confidence that it shows wildfire."""
    features = np.stack([encode_tube(inference, tube) for tube in tubes])
    return [float(score) for score in inference.run(lstm, features=features)[:, 1]]
