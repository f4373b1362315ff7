"""`plumewatch train plot`: delay against false alarms, from the JSON of `plumewatch evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

_LABELS = {"normal": "with the verifier", "no_verifier": "boxes in a row"}


def plot(
    results: Annotated[
        list[Path], typer.Argument(exists=True, dir_okay=False, help="From `evaluate --json`.")
    ],
    out: Annotated[Path, typer.Option(help="A .png or .svg file.")],
) -> None:
    """Draw median delay against false alarms as the threshold moves, a panel for each result."""
    from matplotlib.figure import Figure

    figure = Figure((4.5 * len(results), 3.4), layout="constrained")
    panels = figure.subplots(1, len(results), sharey=True, squeeze=False)[0]
    for axes, file in zip(panels, results, strict=True):
        result = json.loads(file.read_bytes())
        alarms = result["detection"]["alarms"]
        for name, curve in result["detection"]["curves"].items():
            points = [point for point in curve if point["median_delay_s"] is not None]
            delays = [point["median_delay_s"] / 60 for point in points]
            axes.plot([point["false_alarms"] for point in points], delays, label=_LABELS[name])
        marked: dict[tuple[int, float], list[str]] = {}
        for name in ("low", "normal", "high"):
            if (delay_s := alarms[name]["median_delay_s"]) is not None:
                marked.setdefault((alarms[name]["false_alarms"], delay_s / 60), []).append(name)
        for place, names in marked.items():
            axes.plot(*place, "o", color="C0")
            axes.annotate(", ".join(names), place, xytext=(4, 5), textcoords="offset points")
        hours = alarms["normal"]["smoke_free_hours"]
        axes.set(title=result["split"], xlabel=f"false alarms, with {hours} smoke-free hours")
        axes.locator_params(integer=True)
    panels[0].set(ylabel="median delay, minutes", ylim=0)
    panels[0].legend(frameon=False)
    figure.savefig(out, dpi=90)
