"""Plumewatch's own processes, started as a user would start them."""

import json
import ssl
import sys
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import yaml
from prometheus_client.parser import text_string_to_metric_families

from plumewatch.client import Client
from tests.stack.processes import Process, free_port

PLUMEWATCH = Path(sys.executable).with_name("plumewatch")
MAX_CALLS = 2
_DEFAULTS = {
    "PLUMEWATCH_THREADS": "1",
    "PLUMEWATCH_MAX_CALLS": str(MAX_CALLS),
    # Its frames would mingle with those that a test counts.
    "PLUMEWATCH_CANARY_INTERVAL_S": "0",
}


class Plumewatch(Process):
    def __init__(self, folder, *arguments, env=None, key=""):
        """Requests carry `key`. They use TLS if `env` names a certificate, and trust that one."""
        self.http_port, self.grpc_port = free_port(), free_port()
        ports = ["--http-port", self.http_port, "--grpc-port", self.grpc_port]
        log = folder / f"plumewatch-{self.http_port}.log"
        env = _DEFAULTS | (env or {})
        if "serve" in arguments:
            env.setdefault("PLUMEWATCH_DATA_DIR", str(folder / f"data-{self.http_port}"))
        super().__init__([PLUMEWATCH, *arguments, *ports], log, self.is_ready, env)
        self.address = f"127.0.0.1:{self.grpc_port}"
        self.key, self.ca_file = key, env.get("PLUMEWATCH_TLS_CERT_FILE")
        self.url = f"{'https' if self.ca_file else 'http'}://127.0.0.1:{self.http_port}"
        self.tls = ssl.create_default_context(cafile=self.ca_file) if self.ca_file else None
        self.client = Client(self.address, timeout_s=180, key=key, ca_file=self.ca_file)

    def http(self, path, body=None, headers=None, method=None):
        """The status and the body."""
        headers = ({"Authorization": f"Bearer {self.key}"} if self.key else {}) | (headers or {})
        request = urllib.request.Request(self.url + path, body, headers, method=method)
        try:
            with urllib.request.urlopen(request, timeout=180, context=self.tls) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read()

    def json(self, path):
        return json.loads(self.http(path)[1])

    def is_ready(self):
        with suppress(OSError):
            return self.http("/readyz")[0] == 200
        return False

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.http("/metrics")[1].decode())
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == f"plumewatch_{name}" and labels.items() <= sample.labels.items()
        )

    def logged(self):
        """Each whole line: the last may be half written."""
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]


def write_site(folder, cameras):
    (folder / "site.yaml").write_text(yaml.safe_dump({"cameras": cameras}))
    return folder / "site.yaml"
