"""What a chart or a Compose file says of one container, and what the Dockerfile says."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from tests.stack.processes import ROOT


def instructions():
    """The Dockerfile's, as pairs of a word and the rest."""
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    return re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE)


@dataclass
class Container:
    name: str
    image: str
    entrypoint: list[str] | None
    arguments: list[str]
    env: dict[str, str]
    mounts: dict[str, Path]
    runs_once: bool
    probes: list[str]
    """URLs that must answer 200."""

    @property
    def command(self):
        is_ours = "plumewatch:" in self.image
        default = json.loads(dict(instructions())["ENTRYPOINT"]) if is_ours else []
        return [*(self.entrypoint or default), *self.arguments]
