"""The rules, the dashboards and their docs agree with one another and with the code."""

import json
import re
import subprocess

import yaml

from tests.stack.processes import ROOT, installed

MONITORING = ROOT / "helm/plumewatch/monitoring"
GROUPS = yaml.safe_load((MONITORING / "rules.yaml").read_text())["groups"]
RULES = [rule for group in GROUPS for rule in group["rules"]]
DASHBOARDS = [json.loads(file.read_text()) for file in MONITORING.glob("dashboards/*.json")]
PANEL_QUERIES = [t["expr"] for each in DASHBOARDS for p in each["panels"] for t in p["targets"]]


def selectors(query):
    return re.findall(r"\b(?:plumewatch|nv)_\w+(?:\{[^}]*\})?", query)


def test_promtool_passes_the_timelines_and_every_rule_fires_in_one():
    timelines = MONITORING / "tests/rules.yaml"
    command = [installed("prometheus") / "bin/promtool", "test", "rules", timelines]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    expected = set(re.findall(r"Plumewatch\w+", timelines.read_text()))
    assert expected == {rule["alert"] for rule in RULES}


def test_each_rule_links_to_its_own_runbook_entry():
    entries = re.findall(r"^### (\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    assert entries == [rule["alert"] for rule in RULES]
    for rule in RULES:
        assert rule["annotations"]["runbook_url"] == f"docs/runbook.md#{rule['alert'].lower()}"


def test_every_selector_can_be_narrowed_to_one_installation():
    assert len(DASHBOARDS) == 3
    for rule in RULES:
        assert all('{namespace=~".*"' in each for each in selectors(rule["expr"])), rule["alert"]
    for query in PANEL_QUERIES:
        assert all('{namespace=~"$namespace"' in each for each in selectors(query)), query
