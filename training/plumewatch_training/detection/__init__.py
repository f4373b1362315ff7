"""The YOLOv3 candidate detector."""
