"""A whole cluster of its own, which a test may break as it likes."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import psycopg
import yaml

from plumewatch.client import Client
from plumewatch.inference.bundle import SHIPPED
from tests.chaos.world import SECRET
from tests.stack import servers
from tests.stack.deployments import Plumewatch
from tests.stack.processes import eventually

ONE_OF_EACH = {"ingest": 1, "tube-builder": 1, "quadtree": 1, "alarm-manager": 1}
CHECKS = {
    "kafka": ("events", list(ONE_OF_EACH)),
    "s3": ("media", list(ONE_OF_EACH)),
    "triton": ("inference", ["tube-builder", "quadtree"]),
    "postgres": ("records", ["alarm-manager"]),
}
"""For each server, the check of readiness that must fail without it, and in which services."""


class Cluster:
    def __init__(self, stack, folder, world, replicas=ONE_OF_EACH, **settings):
        """Everything ends with `stack`. `cluster[name]` lists a server's or service's processes."""
        self.folder, self.world = folder, world
        self._parts = {name: [server] for name, server in _servers(stack, folder).items()}
        self.database_url = f"{self['postgres'][0].url}/postgres"
        settings |= {
            "kafka_brokers": self["kafka"][0].address,
            "kafka_partitions": 4,
            "triton_address": self["triton"][0].address,
            "media_url": "s3://plumewatch/chaos",
            "database_url": self.database_url,
        }
        self.env = self["s3"][0].env | environment(folder, world, **settings)
        self.services = []
        for name, count in replicas.items():
            self._parts[name] = [self._replica(stack, f"{name}-{n}", name) for n in range(count)]
            self.services += self[name]
        self.wait_until_sound()

    def __getitem__(self, name):
        return self._parts[name]

    def wait_until_sound(self):
        """Every replica is ready, and has its share of the partitions."""

        def is_sound(replica):
            assert replica.child.poll() is None, f"it ended by itself: see {replica.log}"
            return replica.is_ready() and replica.metric("partitions")

        try:
            eventually(lambda: all(map(is_sound, self.services)))
        except AssertionError as error:
            raise AssertionError(f"{error}: {[problems(each) for each in self.services]}") from None

    def shows_outage_of(self, server):
        check, names = CHECKS[server]
        return all(
            check in problems(replica) and replica.metric("ready", check=check) == 0
            for name in names
            for replica in self[name]
        )

    def metric(self, name, **labels):
        return sum(replica.metric(name, **labels) for replica in self.services)

    def query(self, sql):
        with psycopg.connect(self.database_url) as connection:
            return connection.execute(sql).fetchall()

    def _replica(self, stack, folder, service):
        (self.folder / folder).mkdir()
        env = self.env | {"PLUMEWATCH_DATA_DIR": str(self.folder / folder / "data")}
        replica = Plumewatch(self.folder / folder, "serve", service, env=env)
        # A frozen replica must not hold its callers for long.
        replica.client = Client(replica.address, timeout_s=10)
        stack.callback(replica.start(wait=False).stop, signal.SIGKILL)
        return replica


def environment(folder, world, **settings):
    (folder / "site.yaml").write_text(yaml.safe_dump(world.site()))
    settings = {"site": folder / "site.yaml", "canary_interval_s": 60} | settings
    env = {f"PLUMEWATCH_{name.upper()}": str(value) for name, value in settings.items()}
    return env | {"DISPATCH_SECRET": SECRET}


def problems(replica):
    with suppress(OSError):
        return replica.json("/readyz")["problems"]
    return {"process": "no answer"}


def _servers(stack, folder):
    starters = {"kafka": servers.kafka, "s3": servers.s3, "postgres": lambda _: servers.postgres()}
    starters["triton"] = partial(servers.triton, models=SHIPPED)

    def start(name):
        (folder / name).mkdir()
        return stack.enter_context(starters[name](folder / name))

    with ThreadPoolExecutor(len(starters)) as pool:
        return dict(zip(starters, pool.map(start, starters), strict=True))
