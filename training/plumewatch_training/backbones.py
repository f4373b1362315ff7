"""Pretrained backbones that also see how a picture differs from an earlier one."""

import os

import torch
from torch import Tensor, nn

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
import timm

MOBILE = "mobilenetv4_conv_small.e2400_r224_in1k"


def mobile_backbone(extra_channels: int, pretrained: bool) -> nn.Module:
    """Gives feature maps at strides 8, 16 and 32. Its input is RGB, then the extra channels."""
    backbone: nn.Module = timm.create_model(
        MOBILE, pretrained=pretrained, features_only=True, out_indices=(2, 3, 4)
    )
    stem, norm = (backbone.eval().get_submodule(name) for name in ("conv_stem", "bn1"))
    assert isinstance(stem, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
    # On a CPU, this one batch norm would take a quarter of every training step.
    backbone.conv_stem = stem = nn.utils.fuse_conv_bn_eval(stem, norm)
    backbone.bn1 = nn.Identity()
    # The difference starts out read by the same filters as the picture, at half strength.
    rgb = stem.weight.detach()
    extra = torch.cat([rgb * 0.5, torch.zeros_like(rgb)], dim=1)[:, :extra_channels]
    stem.weight = nn.Parameter(torch.cat([rgb, extra], dim=1))
    stem.in_channels += extra_channels
    return backbone


MOBILE_CHANNELS = (64, 96, 960)


def as_planes(pictures: Tensor) -> Tensor:
    """From a batch of `uint8` pictures to floats, channels first."""
    return pictures.permute(0, 3, 1, 2).float()


def normalised(planes: Tensor) -> Tensor:
    return (planes - 115) * (1 / 58)


def amplified(difference: Tensor) -> Tensor:
    """Early smoke is a few grey levels: those are magnified, and large changes are capped."""
    return (difference * (1 / 10)).clamp(-4, 4)
