"""The states of a view, and what each means for its coverage."""

from typing import Literal

Level = Literal["blind", "unknown", "reduced", "full"]
LEVELS: tuple[Level, ...] = ("blind", "unknown", "reduced", "full")
"""Worst first. A level's place here is its rank."""

LEVEL_OF: dict[str, Level] = {
    "watching": "full",
    "night": "reduced",
    "low_visibility": "reduced",
    "waiting": "unknown",
    "unreachable": "blind",
    "silent": "blind",
    "frozen": "blind",
    "stuck": "blind",
    "blacked_out": "blind",
    "not_analysed": "blind",
    "unreported": "blind",
}
PLATFORM_STATES = ("not_analysed", "unreported")
"""These are never the camera's fault."""
REMOVED = "removed"
"""It has left the site file. Only its history is kept."""


def level_of(state: str) -> Level:
    return LEVEL_OF.get(state, "unknown")


def in_words(state: str) -> str:
    special = {"not_analysed": "not being analysed", "stuck": "stuck at one preset"}
    return special.get(state, state.replace("_", " "))
