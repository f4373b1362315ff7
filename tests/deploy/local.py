"""Runs the containers of a chart or a Compose file as local processes.

Commands, variables and mounted files are the rendered ones, with these replaced:
- the listen address 0.0.0.0 by loopback, and each port by a free one;
- each mount's path by a temporary folder;
- each NAME:PORT by the loopback address of what it leads to.
A path or an address that leads nowhere fails the test. The images of Kafka and PostgreSQL cannot
be run, so the servers of tests/stack stand in for them.
"""

import os
import re
import signal
import ssl
import subprocess
from collections import defaultdict
from contextlib import ExitStack

import httpx2
import psycopg

from plumewatch.client import Client
from tests.stack import servers
from tests.stack.deployments import PLUMEWATCH, Plumewatch
from tests.stack.processes import QUIET, Process, free_port, installed, listening

_ADDRESS = re.compile(r"\b(?:[a-z][\w.-]*|127\.0\.0\.1):\d+\b")
_PATH = re.compile(r"(?:^|(?<==))/.*")
_PORT_OPTION = re.compile(r"(-.*port=)([1-9]\d*)")


class Service(Plumewatch):
    """One of the four, with no option or variable but those given."""

    def __init__(self, command, log, env, key):
        Process.__init__(self, command, log, self.is_ready, env)
        options = dict(word.split("=") for word in command if "=" in word)
        self.http_port, self.address = options["--http-port"], f"127.0.0.1:{options['--grpc-port']}"
        self.key, ca_file = key, env.get("PLUMEWATCH_TLS_CA_FILE")
        self.url = f"{'https' if ca_file else 'http'}://127.0.0.1:{self.http_port}"
        self.tls = ssl.create_default_context(cafile=ca_file)
        self.client = Client(self.address, 180, key=key, ca_file=ca_file)


class LocalStack(ExitStack):
    """`routes` lead from NAME:PORT to a container and its port; `outside`, to a test's server."""

    def __init__(self, folder, containers, routes, outside, key="", env=None):
        super().__init__()
        self.folder, self.key, self.env = folder, key, env or {}
        self.containers = {each.name: each for each in containers}
        self.routes, self.outside = routes, dict(outside)
        self.ports = defaultdict(free_port)
        self.processes = {}

    def __getitem__(self, name):
        return self.processes[name]

    def address(self, container, port):
        return f"127.0.0.1:{self.ports[container, port]}"

    def start(self):
        if "postgres" in self.containers:
            self._start_postgres(self.containers["postgres"].env)
        for each in self.containers.values():
            if site := each.mounts.get(each.env.get("PLUMEWATCH_SITE")):
                site.write_text(self._readdressed(site.read_text()))
        if "s3" in self.containers:
            self._start_s3(self.containers["s3"])
        for each in self.containers.values():
            if each.runs_once:
                self._run(each)
        self._start_triton(self.containers["triton"])
        ours = [each for each in self.containers.values() if each.command[:1] == ["plumewatch"]]
        for each in ours:
            if not each.runs_once:
                self._start_plumewatch(each)
        for process in self.processes.values():
            process.wait_until_ready()
        return self

    def failing_probes(self):
        trust = self["alarm-manager"].tls
        return [
            (each.name, url)
            for each in self.containers.values()
            for url in each.probes
            if httpx2.get(self._own(each, url), verify=trust, timeout=60).status_code != 200
        ]

    def _run(self, container):
        command, env = self._localised(container)
        result = subprocess.run(
            command, env=os.environ | env, cwd=self.folder, capture_output=True, timeout=180
        )
        assert result.returncode == 0, result.stderr.decode()

    def _start_plumewatch(self, container):
        command, env = self._localised(container)
        log = self.folder / f"{container.name}.log"
        if command[1] == "serve":
            process = Service(command, log, env, self.key)
        else:
            [port] = [port for (name, _), port in self.ports.items() if name == container.name]
            process = Process(command, log, lambda: listening(port), env)
        self.processes[container.name] = process.start(wait=False)
        self.callback(process.stop, signal.SIGKILL)

    def _start_triton(self, container):
        [program, *flags], _ = self._localised(container)
        assert program == "tritonserver"
        options = dict(flag.partition("=")[::2] for flag in flags)
        ports = {name: int(options[f"--{name}-port"]) for name in ("grpc", "http", "metrics")}
        models, folder = options["--model-repository"], self.folder / "triton-server"
        self.processes["triton"] = self.enter_context(
            servers.triton(folder, models, flags, **ports)
        )

    def _start_s3(self, container):
        command, env = self._localised(container)
        command += [f"-{part}.port={free_port()}" for part in ("master", "volume", "filer")]
        port = self.ports["s3", 8333]
        self.enter_context(Process(command, self.folder / "s3.log", lambda: listening(port), env))

    def _start_postgres(self, env):
        server = self.enter_context(servers.postgres())
        user, password = env["POSTGRES_USER"], env["POSTGRES_PASSWORD"]
        with psycopg.connect(f"{server.url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE USER {user} PASSWORD '{password}'")
            connection.execute(f"CREATE DATABASE {env['POSTGRES_DB']} OWNER {user}")
        self.ports["postgres", 5432] = int(server.url.rpartition(":")[2])

    def _localised(self, container):
        def local(text):
            if option := _PORT_OPTION.fullmatch(text):
                return f"{option[1]}{self.ports[container.name, int(option[2])]}"
            # Triton's name alone, which an init container waits for.
            if f"{text}:8001" in self.routes:
                return "127.0.0.1"
            text = _PATH.sub(lambda path: self._mounted(container, path[0]), text)
            return self._readdressed(text.replace("0.0.0.0", "127.0.0.1"))

        programs = f"{PLUMEWATCH.parent}:{installed('tools')}/bin:{os.environ['PATH']}"
        env = {name: local(value) for name, value in container.env.items()}
        return list(map(local, container.command)), env | QUIET | self.env | {"PATH": programs}

    def _readdressed(self, text):
        def local(found):
            if found[0].startswith("127."):
                return found[0]
            if found[0] in self.outside:
                return self.outside[found[0]]
            assert found[0] in self.routes, f"{found[0]} leads nowhere"
            return self.address(*self.routes[found[0]])

        return _ADDRESS.sub(local, text)

    def _own(self, container, url):
        port = re.search(r":(\d+)", url)[1]
        return url.replace(f"127.0.0.1:{port}", self.address(container.name, int(port)))

    def _mounted(self, container, path):
        """Links keep the mounts side by side, for the paths that are relative to the site file."""
        is_mounted = any(f"{path}/".startswith(f"{target}/") for target in container.mounts)
        assert is_mounted, f"nothing is mounted at {path} in {container.name}"
        root = self.folder / "roots" / container.name
        if not root.exists():
            for target, source in container.mounts.items():
                link = root / target.lstrip("/")
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(source)
        return f"{root}{path}"
