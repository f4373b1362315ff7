"""A model repository: weights, and the thresholds that were chosen for them."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from plumewatch.errors import InputError

_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL = _PACKAGE / "model_repository"
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parents[1] / "model_repository"


@dataclass(frozen=True)
class Bundle:
    path: Path = SHIPPED

    def weights(self, model: str) -> Path:
        return self._file(f"{model}/1/model.onnx")

    def thresholds(self, job: str) -> dict[str, Any]:
        """The thresholds of `detection` or `segmentation`."""
        file = self._file(f"{job}.json")
        try:
            return dict(json.loads(file.read_bytes()))
        except ValueError as error:
            raise InputError(f"{file}: not valid JSON: {error}") from None

    @cached_property
    def version(self) -> str:
        """Changes with any threshold or weight: each config holds its weights' digest."""
        files = sorted([*self.path.glob("*.json"), *self.path.glob("*/config.pbtxt")])
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]

    def _file(self, name: str) -> Path:
        if not (self.path / name).is_file():
            raise InputError(f"the model repository {self.path} has no {name}")
        return self.path / name
