from dataclasses import replace

import pytest

from plumewatch.alarm_manager.rules import Rule
from plumewatch.pipeline import alarms
from plumewatch.v1.events_pb2 import Box, Picture, VerdictEvent

RULE = Rule(in_a_row=2, alarm=0.6, alarm_without_past=0.6, alarm_alone=0.85, follow=0.3)
WEST, EAST = (100, 300, 130, 320), (800, 300, 830, 320)
NEAR = (160, 300, 190, 320)


def verdict(minute, *boxes, score=0.8, verifier=None, moved=False):
    event = VerdictEvent(width=1000, height=700)
    event.keyframe.id = f"k{minute}"
    event.keyframe.moved = moved
    event.keyframe.picture.time_s = minute * 60
    event.keyframe.history.extend([Picture()] * min(int(minute), 29))
    for x1, y1, x2, y2 in boxes:
        box = Box(x1=x1, y1=y1, x2=x2, y2=y2)
        event.candidates.add(box=box, detector_score=score, verifier_score=verifier or score)
    return event


def raised(timeline, rule=RULE):
    return [(fire.first.time_s / 60, fire.first.box_xyxy) for fire in alarms(timeline, rule)]


def burning(minutes, *boxes, **options):
    return [verdict(minute, *boxes, **options) for minute in minutes]


TIMELINES = {
    "nothing": ([], []),
    "a glint": ([verdict(0), verdict(1, WEST, score=0.99), verdict(2)], []),
    "two places": ([verdict(0, WEST), verdict(1, EAST)], []),
    "too faint": (burning(range(9), WEST, score=0.5), []),
    "the verifier says no": (burning(range(9), WEST, score=0.9, verifier=0.1), []),
    "one fire": (burning(range(90), WEST), [(1, WEST)]),
    "two at once": (burning(range(5), WEST, EAST), [(1, WEST), (1, EAST)]),
    "a second, later": (
        burning(range(5), WEST) + burning(range(5, 9), WEST, EAST),
        [(1, WEST), (6, EAST)],
    ),
    "it fades and returns": (
        burning(range(3), WEST) + burning(range(3, 30)) + burning(range(30, 35), WEST),
        [(1, WEST)],
    ),
    "the same place, hours on": (
        burning(range(3), WEST) + burning(range(200, 203), WEST),
        [(1, WEST), (201, WEST)],
    ),
    "a repeat confirms nothing": ([verdict(0), verdict(1, WEST), verdict(1, WEST)], []),
    "an outage breaks the run": ([verdict(0), verdict(1, WEST), verdict(50, WEST)], []),
    "one plain still": ([verdict(0, WEST, score=0.9)], [(0, WEST)]),
    "one doubtful still": ([verdict(0, WEST, score=0.8)], []),
    "video follows the fire": (
        [*burning(range(3), WEST), verdict(2.2, NEAR, moved=True), *burning(range(3, 8), NEAR)],
        [(1, WEST)],
    ),
    "video turns to another fire": (
        [*burning(range(3), WEST), verdict(2.2, EAST, moved=True), *burning(range(3, 8), EAST)],
        [(1, WEST), (3, EAST)],
    ),
    "a fire starts where a cloud once passed": (
        [
            *(verdict(m, (100 + 12 * m, 300, 130 + 12 * m, 320)) for m in range(25)),
            *burning(range(25, 60)),
            *burning(range(60, 63), (300, 300, 330, 320)),
        ],
        [(1, (112, 300, 142, 320)), (61, (300, 300, 330, 320))],
    ),
    "the camera turns to another fire between stills": (
        [*burning(range(3), WEST), verdict(3, EAST, moved=True), *burning(range(4, 8), EAST)],
        [(1, WEST), (4, EAST)],
    ),
    "one black frame": (
        [
            *burning(range(3), WEST),
            verdict(3, moved=True),
            verdict(4, WEST, moved=True),
            *burning(range(5, 9), WEST),
        ],
        [(1, WEST)],
    ),
    "a passing cloud ties no second fire to the first": (
        [
            *burning(range(3), WEST),
            verdict(3, (300, 250, 650, 330), score=0.35),
            *burning(range(4, 9), WEST, EAST),
        ],
        [(1, WEST), (5, EAST)],
    ),
    "stills half an hour apart": (
        [verdict(0), *burning([30, 60], WEST, score=0.9), verdict(90)],
        [(30, WEST)],
    ),
    "the camera turns away, and later sees another": (
        [
            *burning(range(3), WEST),
            verdict(3, moved=True),
            *burning(range(4, 9)),
            *burning([9, 10], WEST),
        ],
        [(1, WEST), (10, WEST)],
    ),
}


@pytest.mark.parametrize(("timeline", "expected"), TIMELINES.values(), ids=TIMELINES)
def test_timeline(timeline, expected):
    assert raised(timeline) == expected


def test_one_alarm_follows_a_plume_that_grows_drifts_and_breaks_up():
    timeline = [
        verdict(m, (100, 300 - 5 * m, 130 + 8 * m, 320), (110 + 12 * m, 280, 140 + 12 * m, 300))
        for m in range(40)
    ]
    (fire,) = alarms(timeline, RULE)
    assert fire.first.time_s == 60
    assert fire.latest.time_s == 39 * 60


def test_a_view_with_no_past_has_its_own_threshold():
    timeline = burning([0, 0.1, 0.2, 1], WEST, score=0.7)
    assert raised(timeline) == [(0.1, WEST)]
    assert raised(timeline, replace(RULE, alarm_without_past=0.9)) == [(1, WEST)]


@pytest.mark.parametrize(
    ("box", "score", "minute"), [(WEST, 0.7, 6), (WEST, 0.95, 5.25), ((0, 0, 400, 300), 0.7, 5.25)]
)
def test_a_distant_doubtful_plume_takes_as_long_in_video_as_in_stills(box, score, minute):
    timeline = burning(range(5)) + burning([5 + n / 4 for n in range(9)], box, score=score)
    assert raised(timeline) == [(minute, box)]


def test_the_plain_rule_ignores_the_verifier():
    timeline = burning(range(5), WEST, verifier=0.01)
    assert raised(timeline, replace(RULE, in_a_row=4, use_verifier=False)) == [(3, WEST)]
