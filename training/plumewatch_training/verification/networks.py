"""The compact encoder, and the LSTMs that read its features."""

from typing import Literal

import torch
from torch import Tensor, nn

from plumewatch.vision.tubes import TUBE_LENGTH
from plumewatch_training.backbones import (
    MOBILE_CHANNELS,
    amplified,
    as_planes,
    mobile_backbone,
    normalised,
)

FEATURES = 1024
Cell = Literal["lstm", "gru", "bilstm"]


class Encoder(nn.Module):
    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = mobile_backbone(extra_channels=3, pretrained=pretrained)
        self.embedding = nn.Sequential(
            nn.Linear(MOBILE_CHANNELS[-1], FEATURES), nn.BatchNorm1d(FEATURES), nn.ReLU()
        )
        self.classifier = nn.Sequential(nn.Dropout(0.5), nn.Linear(FEATURES, 2))
        """Used only to train the features."""

    def forward(self, crop: Tensor, reference: Tensor) -> Tensor:
        now, before = as_planes(crop), as_planes(reference)
        gain = (now.mean((2, 3), keepdim=True) + 1) / (before.mean((2, 3), keepdim=True) + 1)
        stacked = torch.cat([normalised(now), amplified(now - before * gain)], dim=1)
        maps = self.backbone(stacked.contiguous(memory_format=torch.channels_last))
        features: Tensor = self.embedding(maps[-1].mean((2, 3)))
        return features


class TubeLstm(nn.Module):
    """All 30 outputs are concatenated, and one layer gives the two classes: other, wildfire."""

    def __init__(self, layers: int, cells: int, cell: Cell) -> None:
        super().__init__()
        self.thinning = nn.Dropout(0.3)
        kind, directions = nn.GRU if cell == "gru" else nn.LSTM, 2 if cell == "bilstm" else 1
        self.lstm = kind(FEATURES, cells, layers, batch_first=True, bidirectional=directions == 2)
        outputs = TUBE_LENGTH * cells * directions
        self.classifier = nn.Sequential(nn.Dropout(0.5), nn.Linear(outputs, 2))
        # PyTorch keeps two biases for each gate, where the paper has one.
        for name, parameter in self.lstm.named_parameters():
            if name.startswith("bias_hh"):
                nn.init.zeros_(parameter).requires_grad_(False)

    def logits(self, features: Tensor) -> Tensor:
        outputs, _ = self.lstm(self.thinning(features))
        logits: Tensor = self.classifier(outputs.flatten(1))
        return logits

    def forward(self, features: Tensor) -> Tensor:
        return self.logits(features).softmax(dim=1)


def teacher(cell: Cell = "lstm") -> TubeLstm:
    return TubeLstm(layers=3, cells=128, cell=cell)


def student(cell: Cell = "lstm") -> TubeLstm:
    return TubeLstm(layers=1, cells=24, cell=cell)


def count_parameters(model: nn.Module) -> int:
    return sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)
