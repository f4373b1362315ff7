"""A U-Net on a pretrained encoder, and a SqueezeNet. Each has a fire and a smoke channel."""

from typing import Any

import timm
import torch
from timm.models.convnext import ConvNeXtBlock
from torch import Tensor, nn
from torch.nn import functional as F

from plumewatch.quadtree.networks import KINDS

ENCODER = "convnext_atto.d2_in1k"


class UNet(nn.Module):
    """Logits at half the input's resolution."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.encoder = timm.create_model(ENCODER, pretrained=pretrained, features_only=True)
        for block in list(self.encoder.modules()):
            if isinstance(block, ConvNeXtBlock):
                block.conv_dw = _FixedFilter(block.conv_dw)
        self.bottom = _conv(320, 64, 1)
        self.skips = nn.ModuleList([_conv(160, 64, 1), _conv(80, 48, 1), _conv(40, 32, 1)])
        self.ups = nn.ModuleList([_conv(64, 48, 3), _conv(48, 32, 3), _conv(32, 16, 3)])
        self.detail = _conv(3, 16, 3, stride=2)
        self.head = nn.Sequential(_conv(16, 16, 1), _Logits(16))

    def forward(self, windows: Tensor) -> Tensor:
        pixels = _normalised(windows)
        *features, deepest = self.encoder(pixels)
        merged = self.bottom(deepest)
        for feature, skip, up in zip(reversed(features), self.skips, self.ups, strict=True):
            merged = up(_doubled(merged) + skip(feature))
        logits: Tensor = self.head(_doubled(merged) + self.detail(pixels))
        return logits


class SqueezeNet(nn.Module):
    """SqueezeNet 1.1 with batch norm and half the stem. The search does its last pooling."""

    def __init__(self) -> None:
        super().__init__()
        pool = nn.MaxPool2d(2)
        self.layers = nn.Sequential(
            *(_conv(3, 32, 3, stride=2), pool, _Fire(32, 16), _Fire(128, 16)),
            *(pool, _Fire(128, 32), _Fire(256, 32)),
            *(pool, _Fire(256, 48), _Fire(384, 48), _Fire(384, 64), _Fire(512, 64)),
            _Logits(512),
        )

    def forward(self, windows: Tensor) -> Tensor:
        logits: Tensor = self.layers(_normalised(windows))
        return logits


class _FixedFilter(nn.Module):
    """A depthwise filter that keeps its pretrained weights.

    On a CPU, PyTorch works out their gradient even when they are frozen, which takes a quarter
    of a training step.
    """

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.conv = conv.requires_grad_(False)

    def forward(self, features: Tensor) -> Any:
        return (
            _InputGradientOnly.apply(features, self.conv) if self.training else self.conv(features)
        )


class _InputGradientOnly(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, conv: nn.Conv2d) -> Any:
        ctx.flipped = conv.weight.flip(2, 3)
        return conv(features)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        flipped = ctx.flipped.to(gradient.dtype)
        return F.conv2d(gradient, flipped, padding="same", groups=len(flipped)), None


class _Fire(nn.Module):
    """SqueezeNet's building block; the name is its authors'."""

    def __init__(self, inputs: int, squeezed: int) -> None:
        super().__init__()
        self.squeeze = _conv(inputs, squeezed, 1)
        self.expands = nn.ModuleList(_conv(squeezed, 4 * squeezed, kernel) for kernel in (1, 3))

    def forward(self, features: Tensor) -> Tensor:
        squeezed = self.squeeze(features)
        return torch.cat([expand(squeezed) for expand in self.expands], dim=1)


class _Logits(nn.Conv2d):
    """Starts at "nothing here", with a gain that lets it move at a fine-tuning rate."""

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, len(KINDS), 1, bias=False)
        self.gain = 16 / inputs**0.5
        nn.init.normal_(self.weight, std=0.02)

    def forward(self, input: Tensor) -> Tensor:
        logits: Tensor = super().forward(input).float() * self.gain - 3
        return logits


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    # Before batch norm, small weights learn faster: new layers outpace the pretrained ones.
    conv.weight.data *= 0.3
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _normalised(windows: Tensor) -> Tensor:
    return ((windows.float() - 114) / 58).permute(0, 3, 1, 2)


def _doubled(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0, mode="bilinear")
