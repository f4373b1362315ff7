"""A model repository: weights, and the thresholds that were chosen for them."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from plumewatch.errors import InputError

_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL = _PACKAGE / "model_repository"
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parents[1] / "model_repository"

EncoderName = Literal["compact", "resnet50"]
VerifierName = Literal["student", "teacher"]


@dataclass(frozen=True)
class Bundle:
    path: Path = SHIPPED
    encoder: EncoderName = "compact"
    verifier: VerifierName = "student"

    @property
    def encoder_model(self) -> str:
        return "encoder" if self.encoder == "compact" else self.encoder

    @property
    def verifier_model(self) -> str:
        return self._of_encoder(self.verifier)

    @property
    def detection_job(self) -> str:
        """Each encoder scores in its own way, and so has its own thresholds."""
        return self._of_encoder("detection")

    def weights(self, model: str) -> Path:
        return self._file(f"{model}/1/model.onnx")

    def thresholds(self, job: str) -> dict[str, Any]:
        """The thresholds of `detection_job` or of `segmentation`."""
        file = self._file(f"{job}.json")
        try:
            return dict(json.loads(file.read_bytes()))
        except ValueError as error:
            raise InputError(f"{file}: not valid JSON: {error}") from None

    def features_of(self, model: str) -> str:
        """Names the features that an encoder gives, or that a verifier was trained on."""
        config = self._file(f"{model}/config.pbtxt").read_bytes()
        found = re.search(rb'key: "features"\s+value\s*{\s*string_value: "(\w+)"', config)
        return found[1].decode() if found else ""

    def check_pair(self) -> None:
        """On another encoder's features, a verifier would give scores that mean nothing."""
        features = self.features_of(self.encoder_model)
        if not features or features != self.features_of(self.verifier_model):
            raise InputError(
                f"in {self.path}, {self.verifier_model} was not trained on this "
                f"{self.encoder_model}: take both from one bundle, or run `plumewatch train lstm`"
            )

    @cached_property
    def version(self) -> str:
        """Changes with any choice, threshold or weight: each config holds its weights' digest."""
        files = sorted([*self.path.glob("*.json"), *self.path.glob("*/config.pbtxt")])
        contents = [self.verifier_model.encode(), *(file.read_bytes() for file in files)]
        return hashlib.sha256(b"".join(contents)).hexdigest()[:12]

    def _of_encoder(self, name: str) -> str:
        return name if self.encoder == "compact" else f"{self.encoder}_{name}"

    def _file(self, name: str) -> Path:
        if not (self.path / name).is_file():
            hint = ": `plumewatch train build-resnet50` adds it" if "resnet50" in name else ""
            raise InputError(f"the model repository {self.path} has no {name}{hint}")
        return self.path / name
