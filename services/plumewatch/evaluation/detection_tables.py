"""The detection figures, for reading."""

from typing import Any

from rich.table import Table
from rich.text import Text

_ALARM_ROWS = {
    "fires found": "{fires_found} of {fires}",
    "median delay": "{median_delay_s}",
    "from the first drawn box": "{median_delay_from_first_box_s}",
    "false alarms": "{false_alarms} in {smoke_free_hours} h",
    "duplicates": "{duplicates}",
    "fire clips alarmed": "{fire_clips_alarmed} of {fire_clips}",
    "duplicates in clips": "{clip_duplicates}",
    "other clips alarmed": "{other_clips_alarmed} of {other_clips}",
}


def detection_tables(result: dict[str, Any]) -> list[Table]:
    each = Table("sequence", "delay", "false", "duplicate", title="Sequences")
    for row in result["alarms"]["normal"]["sequences"]:
        delay = _minutes(row["delay_s"]) if row["label"] == "smoke" else "no fire"
        each.add_row(Text(row["name"]), delay, str(row["false_alarms"]), str(row["duplicates"]))

    alarms = Table("", *(name.replace("_", " ") for name in result["alarms"]), title="Alarms")
    rules = [
        rule | {key: _minutes(rule[key]) for key in rule if key.startswith("median_delay")}
        for rule in result["alarms"].values()
    ]
    for measure, template in _ALARM_ROWS.items():
        alarms.add_row(measure, *(template.format(**rule) for rule in rules))

    tubes = Table("", *result["tubes"], title="Tubes")
    for measure in result["tubes"]["student"]:
        values = (lstm[measure] for lstm in result["tubes"].values())
        tubes.add_row(measure.replace("_", " "), *(f"{round(value, 3)}" for value in values))
    return [each, alarms, tubes]


def _minutes(delay_s: float | None) -> str:
    return "missed" if delay_s is None else f"{delay_s / 60:g} min"
