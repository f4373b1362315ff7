"""Counts what becomes of frames."""

from plumewatch.runtime.metrics import counter, start_at_zero

FRAMES_SEEN = counter("frames", "Frames offered to ingest, by what became of them.", "outcome")
start_at_zero(
    FRAMES_SEEN,
    ("keyframe", "passed_over", "out_of_order", "repeated", "in_motion", "damaged", "shed"),
)
