"""How the canary's traffic is told from a camera's. docs/monitoring.md describes the canary."""

# No camera's name can hold a tilde.
_PREFIX = "~canary/"


def canary_view(started_s: float) -> str:
    """Each run is a view of its own, so that over time the runs cross every partition."""
    return f"{_PREFIX}{started_s:.3f}"


def is_canary(view: str) -> bool:
    return view.startswith(_PREFIX)
