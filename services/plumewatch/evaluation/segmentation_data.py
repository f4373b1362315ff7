"""Reads the pictures and masks that the manifests name."""

from pathlib import Path

import numpy as np

from plumewatch.errors import InputError
from plumewatch.evaluation.manifests import Sequence
from plumewatch.media.folders import is_still, natural_order
from plumewatch.media.stills import decode_still
from plumewatch.vision.arrays import Array, Image


def read_image(path: Path) -> Image:
    try:
        return decode_still(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_mask(path: Path, image: Image) -> Array:
    """True wherever the file is not black."""
    mask = np.asarray(read_image(path).any(axis=2))
    if mask.shape != image.shape[:2]:
        raise InputError(f"{path}: the mask is not the size of its image")
    return mask


def frames_of(sequence: Sequence) -> list[Path]:
    return sorted(filter(is_still, sequence.path.glob("*")), key=natural_order)


def clear_frames(sequence: Sequence) -> list[Path]:
    """The frames that are known to hold no fire and no smoke."""
    frames = frames_of(sequence)
    return frames if sequence.label == "clear" else frames[: sequence.onset_frame or 0]
