"""The registry behind /metrics. Each module declares its own metrics with these."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)

REGISTRY = CollectorRegistry()
_PREFIX = "plumewatch"
_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)

disable_created_metrics()  # type: ignore[no-untyped-call]
ProcessCollector(namespace=_PREFIX, registry=REGISTRY)


def counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(name, meaning, labels, _PREFIX, registry=REGISTRY)


def gauge(name: str, meaning: str, *labels: str) -> Gauge:
    return Gauge(name, meaning, labels, _PREFIX, registry=REGISTRY)


def timer(name: str, meaning: str, *labels: str) -> Histogram:
    return Histogram(name, meaning, labels, _PREFIX, registry=REGISTRY, buckets=_SECONDS)
