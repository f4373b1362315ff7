"""Writes the card that ships beside each model."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from plumewatch.evaluation.manifests import Clip, Row

_PUBLIC_CREDITS = Path(__file__).with_name("credits.json")


def write_card(
    folder: Path,
    summary: str,
    command: str,
    figures: Mapping[str, str],
    data: Path,
    rows: Iterable[Row],
) -> None:
    """`rows` are what the model was trained on; `figures` were measured on `val`."""
    credits_file = data / "sources.json"
    known = json.loads(credits_file.read_bytes()) if credits_file.exists() else {}
    known |= json.loads(_PUBLIC_CREDITS.read_bytes())
    # Clips come from as many places as there are clips, and are credited together.
    sources = sorted({"clips" if isinstance(row, Clip) else row.source for row in rows})
    lines = [f"# {folder.name}", "", summary, "", "## Command", "", f"    {command}", ""]
    lines += ["## Figures on `val`", "", "| measure | value |", "| --- | --- |"]
    lines += [f"| {measure} | {value} |" for measure, value in figures.items()]
    lines += ["", "## Data, credit and terms", ""]
    lines.append(
        "Trained on the `train` split of these sources. Their terms, some non-commercial and "
        "some unstated, may reach the weights. Plumewatch's Apache-2.0 licence covers its code."
    )
    lines += ["", "| source | origin | labelled by | terms |", "| --- | --- | --- | --- |"]
    for source in sources:
        credit = known.get(source, {})
        cells = (credit.get(key, "not stated") for key in ("upstream", "labelled_by", "licence"))
        lines.append(f"| {source} | {' | '.join(cells)} |")
    (folder / "README.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
