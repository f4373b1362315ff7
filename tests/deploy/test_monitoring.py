"""Every dashboard and rule query, sent to a real Prometheus that scrapes the running stack."""

import json
import math
import re
import urllib.parse
import urllib.request
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from tests.chaos.world import picture
from tests.deploy.test_monitoring_files import MONITORING, PANEL_QUERIES, RULES, selectors
from tests.stack.processes import Process, eventually, free_port, installed


class Prometheus(Process):
    def __init__(self, folder, targets):
        jobs = [{"job_name": job, "static_configs": [{"targets": [at]}]} for job, at in targets]
        settings = {"global": {"scrape_interval": "2s", "evaluation_interval": "2s"}}
        settings |= {"scrape_configs": jobs, "rule_files": [str(MONITORING / "rules.yaml")]}
        (folder / "prometheus.yml").write_text(yaml.safe_dump(settings))
        self._address = f"127.0.0.1:{free_port()}"
        command = [installed("prometheus") / "bin/prometheus", "--config.file=prometheus.yml"]
        command += [f"--web.listen-address={self._address}", "--storage.tsdb.path=data"]
        super().__init__(command, folder / "prometheus.log", lambda: self._has_scraped(len(jobs)))

    def ask(self, path, **parameters):
        url = f"http://{self._address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        with urllib.request.urlopen(url, timeout=60) as reply:
            return json.load(reply)["data"]

    def values(self, query):
        """A quantile or a ratio of nothing is NaN, which is no data."""
        query = query.replace("$namespace", ".*").replace("$__rate_interval", "30m")
        values = [float(each["value"][1]) for each in self.ask("query", query=query)["result"]]
        return list(filter(math.isfinite, values))

    def _has_scraped(self, count):
        with suppress(OSError):
            return self.values("sum(up)") == [count]
        return False


@pytest.fixture(scope="module")
def prometheus(stack, tmp_path_factory):
    """It has watched a fire go through the stack."""
    with Prometheus(tmp_path_factory.mktemp("prometheus"), stack.targets.items()) as server:
        now = datetime.now(UTC)
        for number in range(8):
            taken = now - timedelta(seconds=10 * (7 - number))
            stack["ingest"].client.push_frame("tower-0", picture(number >= 4, number), taken)
        eventually(lambda: list(stack["alarm-manager"].client.alarms("tower-0/main")))
        yield server


def assert_soon_none(failing):
    """`failing` lists the queries that are wrong, so that the message names them."""
    try:
        eventually(lambda: not failing())
    except AssertionError:
        assert failing() == []


def test_every_dashboard_query_returns_numbers(stack, prometheus):
    def empty():
        list(stack["alarm-manager"].client.alarms())
        waiting[:] = [query for query in waiting if not prometheus.values(query)]
        return waiting

    waiting = list(PANEL_QUERIES)
    assert_soon_none(empty)


def test_every_rule_finds_its_series_and_matches_them_up(prometheus):
    queries = []
    for rule in RULES:
        # With each threshold as a 0 or 1, a sound rule gives a result although all is well.
        unfiltered = re.sub(r"\s(>=?|==)\s", r" \1 bool ", rule["expr"])
        queries += [unfiltered.replace("absent(", "count("), *selectors(rule["expr"])]
    assert_soon_none(lambda: [query for query in queries if not prometheus.values(query)])


def test_the_canary_passes_unseen_and_nothing_pages(stack, prometheus):
    pages = [rule["expr"] for rule in RULES if rule["labels"]["severity"] == "critical"]
    eventually(lambda: any(prometheus.values("plumewatch_canary_passed_timestamp_seconds")))
    assert_soon_none(lambda: [query for query in pages if prometheus.values(query)])
    loaded = [rule for group in prometheus.ask("rules")["groups"] for rule in group["rules"]]
    assert [rule["name"] for rule in loaded if rule["health"] == "err"] == []
    assert len(loaded) == len(RULES)
    for path in ("alarms", "coverage/views", "notices"):
        status, body = stack["alarm-manager"].http(f"/api/v1/{path}")
        assert (status, b"canary" in body) == (200, False)


def test_the_manual_lists_every_metric(prometheus):
    manual = (MONITORING.parents[2] / "docs/monitoring.md").read_text()
    listed = {f"plumewatch_{name}" for name in re.findall(r"`(\w+)`", manual)}
    served = [name for name in prometheus.ask("metadata") if name.startswith("plumewatch_")]
    assert served
    assert [n for n in served if n not in listed and not n.startswith("plumewatch_process_")] == []
