import time

from plumewatch.alarm_manager.view_metrics import MOST_NAMED_VIEWS, report_views
from plumewatch.runtime.metrics import REGISTRY

STATES = ("watching", "unreachable", "silent", "frozen")


def samples(name):
    return {
        next(iter(sample.labels.values()), None): sample.value
        for family in REGISTRY.collect()
        for sample in family.samples
        if sample.name == f"plumewatch_{name}"
    }


def test_ten_thousand_views_are_all_counted_and_only_the_stalest_named():
    views = [f"tower-{number}/main" for number in range(10_000)]
    analysed_s = dict.fromkeys(views, time.time()) | dict.fromkeys(views[-3:], time.time() - 1000)
    report_views([(view, "watching") for view in views], analysed_s, STATES)
    assert samples("coverage_views")["watching"] == 10_000
    assert samples("views_older_than")["900"] == 3
    ages_s = samples("view_age_seconds")
    assert len(ages_s) == MOST_NAMED_VIEWS
    assert min(ages_s[view] for view in views[-3:]) >= 1000

    report_views([], {}, STATES)
    assert (samples("coverage_views")["watching"], samples("view_age_seconds")) == (0, {})


def test_a_tower_is_lost_when_nothing_comes_from_any_of_its_views():
    states = [("a", "silent"), ("a", "unreachable"), ("b", "silent"), ("b", "frozen")]
    report_views(states, {}, STATES)
    assert (samples("towers"), samples("towers_lost")) == ({None: 2}, {None: 1})
