"""Writes the paper's two large networks, untrained, into the folder that is its argument."""

import sys
from pathlib import Path

import torch

from plumewatch_training.backbones import resnet_trunk
from plumewatch_training.detection.command import export_detector
from plumewatch_training.detection.network import Yolo
from plumewatch_training.verification.resnet import ResNetEncoder, export_resnet

if __name__ == "__main__":
    models = Path(sys.argv[1])
    export_detector(Yolo(torch.full((9, 2), 32.0), backbone="darknet53"), models)
    export_resnet(ResNetEncoder(resnet_trunk(False)), models, "untrained")
