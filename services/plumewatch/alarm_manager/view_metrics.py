"""Coverage as metrics, in a number of series that does not grow with the site."""

import heapq
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from plumewatch.runtime.metrics import PREFIX, REGISTRY, gauge

MOST_NAMED_VIEWS = 200
_AGES_S = (60, 120, 300, 900, 3600)
_STATES = gauge("coverage_views", "The site's views, by state.", "state")
_TOWERS = gauge("towers", "Towers in the site file.")
_LOST = gauge("towers_lost", "Towers of which every view is unreachable or silent.")
_LOST_STATES = ("unreachable", "silent")


class _ViewAges(Collector):
    """Ages are worked out at each scrape, so they go on rising while the database is down."""

    analysed_s: Mapping[str, float] = {}

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now_s = time.time()
        ages_s = {view: max(0.0, now_s - at_s) for view, at_s in self.analysed_s.items()}
        named = GaugeMetricFamily(
            f"{PREFIX}_view_age_seconds",
            f"Age of the last analysed frame, for the {MOST_NAMED_VIEWS} stalest views.",
            labels=["view"],
        )
        for view in heapq.nlargest(MOST_NAMED_VIEWS, ages_s, key=ages_s.__getitem__):
            named.add_metric([view], ages_s[view])
        yield named
        if ages_s:
            counted = GaugeMetricFamily(
                f"{PREFIX}_views_older_than",
                "Views whose last analysed frame is older than this.",
                labels=["seconds"],
            )
            for limit_s in _AGES_S:
                counted.add_metric([str(limit_s)], sum(age > limit_s for age in ages_s.values()))
            yield counted


_AGES = _ViewAges()
REGISTRY.register(_AGES)


def report_views(
    states: Collection[tuple[str, str]], analysed_s: Mapping[str, float], all_states: Iterable[str]
) -> None:
    """Each view's tower and state; and, by view, the capture time of its last analysed frame."""
    counts = Counter(state for _, state in states)
    for state in all_states:
        _STATES.labels(state).set(counts[state])
    towers = {tower for tower, _ in states}
    _TOWERS.set(len(towers))
    _LOST.set(len(towers - {tower for tower, state in states if state not in _LOST_STATES}))
    _AGES.analysed_s = dict(analysed_s)
