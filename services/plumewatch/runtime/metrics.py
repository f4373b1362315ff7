"""The registry behind /metrics. Each module declares its own metrics with these.

No label may grow with the site or take text from a caller. docs/monitoring.md lists them all.
"""

from collections.abc import Iterable
from itertools import product

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)
from prometheus_client.metrics import MetricWrapperBase

REGISTRY = CollectorRegistry()
PREFIX = "plumewatch"
_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900)

disable_created_metrics()  # type: ignore[no-untyped-call]
ProcessCollector(namespace=PREFIX, registry=REGISTRY)


def counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(name, meaning, labels, PREFIX, registry=REGISTRY)


def gauge(name: str, meaning: str, *labels: str) -> Gauge:
    return Gauge(name, meaning, labels, PREFIX, registry=REGISTRY)


def timer(name: str, meaning: str, *labels: str) -> Histogram:
    return Histogram(name, meaning, labels, PREFIX, registry=REGISTRY, buckets=_SECONDS)


def start_at_zero(metric: MetricWrapperBase, *values_of_each_label: Iterable[str]) -> None:
    """Prometheus sees no increase in a series that is born at 1, so a first fault would be lost."""
    for values in product(*values_of_each_label):
        metric.labels(*values)
