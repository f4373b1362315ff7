"""The paper's encoder: ResNet50, with two added layers that are stored apart from it."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from plumewatch.errors import InputError
from plumewatch.vision.arrays import Array
from plumewatch.vision.tubes import RESNET_CROP_SIZE
from plumewatch_training.backbones import as_planes, resnet_trunk
from plumewatch_training.export import export
from plumewatch_training.verification.networks import FEATURES

LAYERS_FILE = "layers.npz"
TRUNK_FEATURES = 2048
_IMAGENET_MEAN = (123.675, 116.28, 103.53)
_IMAGENET_DEVIATION = (58.395, 57.12, 57.375)


class ResNetEncoder(nn.Module):
    def __init__(self, trunk: nn.Module) -> None:
        super().__init__()
        self.trunk = trunk
        self.trunk.to(memory_format=torch.channels_last)
        self.added = nn.Sequential(
            nn.BatchNorm1d(TRUNK_FEATURES, affine=False),
            nn.Linear(TRUNK_FEATURES, 2048),
            nn.ReLU(),
            nn.Dropout(0.5),
            nn.Linear(2048, FEATURES),
            nn.ReLU(),
        )
        self.classifier = nn.Sequential(nn.Dropout(0.5), nn.Linear(FEATURES, 2))
        """Used only to train the features."""

    def pooled(self, crop: Tensor) -> Tensor:
        mean, deviation = (
            torch.tensor(tones, device=crop.device)[:, None, None]
            for tones in (_IMAGENET_MEAN, _IMAGENET_DEVIATION)
        )
        pooled: Tensor = self.trunk((as_planes(crop) - mean) / deviation)
        return pooled

    def forward(self, crop: Tensor) -> Tensor:
        features: Tensor = self.added(self.pooled(crop))
        return features

    def pool_quickly(self, crops: Array, device: str) -> Array:
        """The trunk's features for a cache, at half precision where that is quicker."""
        is_quicker = device != "cpu" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        with torch.no_grad(), torch.autocast(torch.device(device).type, torch.bfloat16, is_quicker):
            return self.pooled(torch.from_numpy(crops).to(device)).half().cpu().numpy()

    def trunk_digest(self) -> str:
        tensors = (tensor.detach().cpu().numpy().tobytes() for tensor in self.trunk.parameters())
        return hashlib.sha256(b"".join(tensors)).hexdigest()


def save_layers(model: ResNetEncoder, file: Path, with_trunk: bool) -> None:
    """The added layers as int8, with a scale for each row, and the trunk if it was trained."""
    arrays = {"trunk_digest": np.array(model.trunk_digest()), "has_trunk": np.array(with_trunk)}
    for name, tensor in model.state_dict().items():
        values = tensor.numpy()
        if name.startswith("added") and values.ndim == 2:
            scale = np.abs(values).max(axis=1, keepdims=True) / 127
            arrays |= {name: np.rint(values / scale).astype(np.int8), f"{name}.scale": scale}
        elif with_trunk or not name.startswith("trunk"):
            arrays[name] = values
    file.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(file, allow_pickle=False, **arrays)


def load_layers(file: Path, trunk_file: Path | None) -> ResNetEncoder:
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    with np.load(file) as saved:
        model = ResNetEncoder(resnet_trunk(not saved["has_trunk"], trunk_file))
        state = model.state_dict()
        for name in state.keys() & saved.keys():
            state[name] = torch.as_tensor(saved[name] * saved.get(f"{name}.scale", 1))
        model.load_state_dict(state)
        if model.trunk_digest() != str(saved["trunk_digest"]):
            raise InputError(f"{file}: these layers were trained on another ResNet50 trunk")
    return model.eval()


def layers_digest(file: Path) -> str:
    """Names the features. The ONNX file cannot: its bytes depend on the PyTorch that builds it."""
    return hashlib.sha256(file.read_bytes()).hexdigest()


def export_resnet(model: ResNetEncoder, models: Path, features: str) -> None:
    crop = torch.zeros(2, RESNET_CROP_SIZE, RESNET_CROP_SIZE, 3, dtype=torch.uint8)
    export(model, models / "resnet50", {"crop": crop}, "features", 32, features=features)
