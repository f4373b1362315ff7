"""Whether two boxes in one view's frames show the same smoke."""

from plumewatch.vision.arrays import Box
from plumewatch.vision.boxes import area, grown, intersection, longer_side, overlap

SLACK = 0.005  # of the frame's width, around boxes that are compared
_SIZE_JUMP = 10


def coincides(a: Box, b: Box, width: int, slack: float = SLACK) -> bool:
    return overlap(grown(a, slack * width), grown(b, slack * width)) > 0.25


def continues(a: Box, b: Box, width: int) -> bool:
    """A wisp in front of a fog bank coincides with it, but is not the same thing."""
    smaller, larger = sorted(area(grown(box, SLACK * width)) for box in (a, b))
    return larger <= _SIZE_JUMP * smaller and coincides(a, b, width)


def touches(a: Box, b: Box, frame_side: int) -> bool:
    """Smoke drifts and breaks up, and the larger the plume, the wider its gaps.

    Its pieces are large too, so a huge plume does not reach out to a new, small one.
    """
    smaller, larger = sorted((longer_side(a), longer_side(b)))
    gap = min(0.03 * frame_side + 0.5 * min(larger, 4 * smaller), 0.2 * frame_side)
    return area(intersection(grown(a, gap), b)) > 0


def likeness(a: Box, b: Box) -> float:
    shared = area(intersection(a, b))
    return shared / (area(a) + area(b) - shared) if shared else 0.0
