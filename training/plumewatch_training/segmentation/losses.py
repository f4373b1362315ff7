"""Trains the U-Net on the labels, and distils it into the SqueezeNet on the same windows."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from plumewatch.quadtree.networks import CELL_PX
from plumewatch_training.segmentation.networks import SqueezeNet, UNet

_PLANE = (2, 3)


class Pair(nn.Module):
    """Trained together, the teacher's forward pass serves both."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.segmenter = UNet(pretrained)
        self.classifier = SqueezeNet()
        self.to(memory_format=torch.channels_last)

    def loss(self, windows: Tensor, labels: Tensor) -> Tensor:
        device = windows.device.type
        with torch.autocast(device, torch.bfloat16, enabled=_has_fast_bfloat16(device)):
            logits, cell_logits = self.segmenter(windows), self.classifier(windows)
        halved = F.avg_pool2d(labels.permute(0, 3, 1, 2) / 255, 2)
        truth, trust = halved.contiguous().chunk(2, dim=1)
        logits = logits.contiguous()
        teacher = logits.detach().sigmoid()
        return mask_loss(logits, truth, trust) + cell_loss(cell_logits, teacher, truth, trust)


def mask_loss(logits: Tensor, truth: Tensor, trust: Tensor) -> Tensor:
    errors = F.binary_cross_entropy_with_logits(logits, truth, trust, reduction="none")
    # Dice for each window, so that a small plume counts as much as a large one.
    marked = logits.sigmoid() * trust
    overlap, area = (marked * truth).sum(_PLANE), (truth * trust).sum(_PLANE)
    dice = 1 - (2 * overlap + 1) / (marked.sum(_PLANE) + area + 1)
    weight = (area > 0.3) * trust.amax(_PLANE)
    # Where there is nothing, the worst spot is what would raise a flag.
    worst = F.avg_pool2d(errors, 4).amax(_PLANE) * (area == 0)
    return 2 * errors.mean() + 1.5 * (dice * weight).mean() + 0.25 * worst.mean()


def cell_loss(logits: Tensor, teacher: Tensor, truth: Tensor, trust: Tensor) -> Tensor:
    """A cell is positive if any of it is. The teacher softens labels, and fills in for none."""
    cell = CELL_PX // 2
    labelled = F.max_pool2d((2 * truth).clamp(max=1), cell)
    target = torch.lerp(F.max_pool2d(teacher, cell), labelled, 0.6 * F.avg_pool2d(trust, cell))
    # A miss ends the search, while a false positive only costs time.
    misses = logits.new_tensor(4.0)
    cells = F.binary_cross_entropy_with_logits(logits, target, pos_weight=misses)
    # Scored at the teacher's strongest cell too, or a lone small target would hardly count.
    peak, where = target.flatten(2).max(dim=2, keepdim=True)
    found = F.softplus(-logits.flatten(2).gather(2, where)) * peak
    false = F.softplus(logits.amax(_PLANE)) * (peak[..., 0] < 0.2)
    return cells + 0.25 * found.mean() + 0.1 * false.mean()


def _has_fast_bfloat16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
