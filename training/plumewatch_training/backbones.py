"""Pretrained backbones that also see how a picture differs from an earlier one."""

import os
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from plumewatch.errors import InputError

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
import timm

MOBILE = "mobilenetv4_conv_small.e2400_r224_in1k"
MOBILE_CHANNELS = (64, 96, 960)
DARKNET = "darknet53.c2ns_in1k"
DARKNET_CHANNELS = (256, 512, 1024)
RESNET = "resnet50.a1_in1k"


def mobile_backbone(extra_channels: int, pretrained: bool) -> nn.Module:
    """Gives feature maps at strides 8, 16 and 32. Its input is RGB, then the extra channels."""
    backbone = _create(MOBILE, pretrained, features_only=True, out_indices=(2, 3, 4))
    stem, norm = (backbone.eval().get_submodule(name) for name in ("conv_stem", "bn1"))
    assert isinstance(stem, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
    # On a CPU, this one batch norm would take a quarter of every training step.
    backbone.conv_stem = stem = nn.utils.fuse_conv_bn_eval(stem, norm)
    backbone.bn1 = nn.Identity()
    _widen(stem, extra_channels)
    return backbone


def darknet_backbone(extra_channels: int, pretrained: bool) -> nn.Module:
    """As `mobile_backbone`, on Darknet-53."""
    backbone = _create(DARKNET, pretrained, features_only=True, out_indices=(3, 4, 5))
    _widen(next(part for part in backbone.modules() if isinstance(part, nn.Conv2d)), extra_channels)
    return backbone


def resnet_trunk(pretrained: bool, file: Path | None = None) -> nn.Module:
    """ResNet50 up to its 2048 pooled features. `file` is a copy of the hub's weights."""
    return _create(RESNET, pretrained, file, num_classes=0).eval()


def _create(name: str, pretrained: bool, file: Path | None = None, **shape: Any) -> nn.Module:
    source = {"file": str(file)} if file else None
    try:
        model: nn.Module = timm.create_model(
            name, pretrained=pretrained, pretrained_cfg_overlay=source, **shape
        )
    except Exception as error:  # the hub, safetensors and pickle each have errors of their own
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{file or 'the hub'}: cannot load timm/{name}: {cause}") from None
    return model


def _widen(stem: nn.Conv2d, extra_channels: int) -> None:
    """The difference starts out read by the same filters as the picture, at half strength."""
    rgb = stem.weight.detach()
    extra = torch.cat([rgb * 0.5, torch.zeros_like(rgb)], dim=1)[:, :extra_channels]
    stem.weight = nn.Parameter(torch.cat([rgb, extra], dim=1))
    stem.in_channels += extra_channels


def as_planes(pictures: Tensor) -> Tensor:
    """From a batch of `uint8` pictures to floats, channels first."""
    return pictures.permute(0, 3, 1, 2).float()


def normalised(planes: Tensor) -> Tensor:
    return (planes - 115) * (1 / 58)


def amplified(difference: Tensor) -> Tensor:
    """Early smoke is a few grey levels: those are magnified, and large changes are capped."""
    return (difference * (1 / 10)).clamp(-4, 4)
