"""YOLOv3: three scales, with three anchors each."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from plumewatch_training.backbones import (
    DARKNET_CHANNELS,
    MOBILE_CHANNELS,
    amplified,
    as_planes,
    darknet_backbone,
    mobile_backbone,
    normalised,
)

STRIDES = (8, 16, 32)
ANCHORS_A_SCALE = 3
_VALUES = 7  # x, y, width, height, objectness, smoke, fire
_KEPT = 60
Backbone = Literal["mobile", "darknet53"]


def _conv(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _light_neck(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(_conv(inputs, width, 1), _conv(width, width, 3))


def _full_neck(inputs: int, width: int) -> nn.Sequential:
    """The five layers that the original has at each scale."""
    pairs = ([_conv(width, 2 * width, 3), _conv(2 * width, width, 1)] for _ in range(2))
    return nn.Sequential(_conv(inputs, width, 1), *(layer for pair in pairs for layer in pair))


def _full_head(width: int) -> nn.Sequential:
    return nn.Sequential(_conv(width, 2 * width, 3), _head(2 * width))


class Yolo(nn.Module):
    anchors_wh: Tensor

    def __init__(
        self, anchors_wh: Tensor, pretrained: bool = False, backbone: Backbone = "mobile"
    ) -> None:
        super().__init__()
        self.register_buffer("anchors_wh", anchors_wh.reshape(len(STRIDES), ANCHORS_A_SCALE, 2))
        is_light = backbone == "mobile"
        build, neck = (mobile_backbone, _light_neck) if is_light else (darknet_backbone, _full_neck)
        channels = MOBILE_CHANNELS if is_light else DARKNET_CHANNELS
        widths = (48, 96, 128) if is_light else (128, 256, 512)
        self.backbone = build(extra_channels=4, pretrained=pretrained)
        self.necks = nn.ModuleList(
            neck(inputs + above, width)
            for inputs, above, width in zip(channels, (*widths[1:], 0), widths, strict=True)
        )
        self.heads = nn.ModuleList(_head(w) if is_light else _full_head(w) for w in widths)

    def predict(self, image: Tensor, background: Tensor, has_background: Tensor) -> Tensor:
        """For every cell and anchor: centre x and y, width, height, smoke score, fire score."""
        planes, known = as_planes(image), has_background.float()[:, :, None, None]
        change = amplified(planes - as_planes(background)) * known
        stacked = torch.cat([normalised(planes), change, known.expand_as(planes[:, :1])], dim=1)
        maps = self.backbone(stacked.contiguous(memory_format=torch.channels_last))
        scales, above = [], None
        for scale in reversed(range(len(STRIDES))):
            features = maps[scale]
            if above is not None:
                features = torch.cat([features, functional.interpolate(above, scale_factor=2)], 1)
            above = self.necks[scale](features)
            scales.append(self._decode(self.heads[scale](above), scale))
        return torch.cat(scales[::-1], dim=1)

    def forward(self, image: Tensor, background: Tensor, has_background: Tensor) -> Tensor:
        """The best boxes, best first: x1, y1, x2, y2, smoke score, fire score."""
        predictions = self.predict(image, background, has_background)
        best = predictions[..., 4:].amax(dim=2).topk(_KEPT).indices
        kept = predictions.gather(1, best[..., None].expand(-1, -1, 6))
        return torch.cat([corners(kept), kept[..., 4:]], dim=2)

    def _decode(self, raw: Tensor, scale: int) -> Tensor:
        batch, _, rows, columns = raw.shape
        raw = raw.permute(0, 2, 3, 1).reshape(batch, rows, columns, ANCHORS_A_SCALE, _VALUES)
        ys, xs = (torch.arange(count, device=raw.device) for count in (rows, columns))
        cell = torch.stack(torch.meshgrid(xs, ys, indexing="xy"), dim=2)[:, :, None].float()
        # A cell reaches past its edges, so that the four around a centre can all learn its box.
        centre = (cell + raw[..., :2].sigmoid() * 3 - 1) * STRIDES[scale]
        size = self.anchors_wh[scale] * raw[..., 2:4].clamp(-3, 3).exp()
        scores = raw[..., 4:5].sigmoid() * raw[..., 5:].sigmoid()
        return torch.cat([centre, size, scores], dim=4).reshape(batch, -1, 6)


def _head(width: int) -> nn.Conv2d:
    head = nn.Conv2d(width, ANCHORS_A_SCALE * _VALUES, 1)
    assert head.bias is not None
    nn.init.normal_(head.weight, std=0.01)
    nn.init.zeros_(head.bias)
    # Nearly every cell is empty; starting from that keeps the first steps stable.
    head.bias.data[4::_VALUES] = -4.5
    return head


def corners(predictions: Tensor) -> Tensor:
    centre, half = predictions[..., :2], predictions[..., 2:4] / 2
    return torch.cat([centre - half, centre + half], dim=-1)
