"""Kafka, Triton, PostgreSQL and S3, as install.sh leaves them. All listen on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sysconfig
import tempfile
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.stack.processes import Process, eventually, free_port, installed, listening


def _answers(url):
    with suppress(OSError), urllib.request.urlopen(url, timeout=5):
        return True
    return False


def _run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr


def certificate(folder):
    """One for loopback that is its own authority, and its key."""
    command = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=test"
    _run("openssl", *command.split(), "-addext", "subjectAltName=IP:127.0.0.1", cwd=folder)
    return folder / "ca.pem", folder / "key.pem"


class _Broker(Process):
    def __init__(self, command, log, keeper_port, port):
        super().__init__(command, log, lambda: self._is_registered() and listening(port))
        self._keeper = ("127.0.0.1", keeper_port)

    def start(self, wait=True):
        # A broker ends at once if ZooKeeper still lists the one that was killed.
        eventually(lambda: self._is_registered() is False)
        return super().start(wait)

    def _is_registered(self):
        """None if ZooKeeper does not say."""
        with suppress(OSError), socket.create_connection(self._keeper, 10) as keeper:
            keeper.sendall(b"dump")
            if b"ephemeral" in (nodes := keeper.makefile("rb").read()):
                return b"/brokers/ids/" in nodes
        return None


@contextmanager
def kafka(folder):
    """A plain listener at `.address`, and one with TLS and SASL at `.secure_address`."""
    home = installed("kafka")
    java = [shutil.which("java") or home / "java/bin/java", "-cp", home / "jars/*", "-Xmx512m"]
    java += ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true"]
    java += ["-Dzookeeper.jmx.log4j.disable=true", "-Dzookeeper.admin.enableServer=false"]
    keeper_port, port, secure_port = free_port(), free_port(), free_port()
    certificate(folder)
    keystore = "pkcs12 -export -in ca.pem -inkey key.pem -out keys.p12 -passout pass:keystore"
    _run("openssl", *keystore.split(), cwd=folder)
    (folder / "keeper.cfg").write_text(f"""
dataDir={folder}/keeper
clientPortAddress=127.0.0.1
clientPort={keeper_port}
tickTime=500
maxSessionTimeout=60000
forceSync=no
4lw.commands.whitelist=dump
""")
    (folder / "broker.properties").write_text(f"""
log.dirs={folder}/log
zookeeper.connect=127.0.0.1:{keeper_port}
zookeeper.connection.timeout.ms=60000
zookeeper.session.timeout.ms=18000
listeners=PLAINTEXT://127.0.0.1:{port},SASL_SSL://127.0.0.1:{secure_port}
ssl.keystore.type=PKCS12
ssl.keystore.location={folder}/keys.p12
ssl.keystore.password=keystore
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=\\
    org.apache.kafka.common.security.plain.PlainLoginModule required user_tester="sasl-secret";
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=8388608
""")
    keeper = [*java, "org.apache.zookeeper.server.ZooKeeperServerMain", "keeper.cfg"]
    broker = [*java, "kafka.Kafka", "broker.properties"]
    with (
        Process(keeper, folder / "keeper.log", lambda: listening(keeper_port)),
        _Broker(broker, folder / "broker.log", keeper_port, secure_port) as server,
    ):
        server.address, server.secure_address = f"127.0.0.1:{port}", f"127.0.0.1:{secure_port}"
        server.ca_file = folder / "ca.pem"
        yield server


@contextmanager
def triton(folder, models, flags=(), host="127.0.0.1", **ports):
    home = installed("triton")
    backends = folder / "backends"
    (backends / "onnxruntime").mkdir(parents=True)
    (backends / "python").symlink_to(home / "server/backends/python")
    shutil.copy(Path(__file__).with_name("triton_backend.py"), backends / "onnxruntime/model.py")
    ports = {"grpc": free_port(), "http": free_port(), "metrics": free_port()} | ports
    command = [home / "server/bin/tritonserver", f"--model-repository={models}"]
    command += [f"--backend-directory={backends}", "--model-control-mode=none"]
    command += ["--disable-auto-complete-config", "--allow-gpu-metrics=false", *flags]
    shared = f"plumewatch-test-{ports['http']}-"
    command.append(f"--backend-config=python,shm-region-prefix-name={shared}")
    for name, port in ports.items():
        command += [f"--{name}-address={host}", f"--{name}-port={port}"]
    env = {"PATH": f"{home}/bin:{os.environ['PATH']}"}
    env["LD_LIBRARY_PATH"] = sysconfig.get_config_var("LIBDIR")
    ready_url = f"http://{host}:{ports['http']}/v2/health/ready"
    with Process(command, folder / "triton.log", lambda: _answers(ready_url), env) as server:
        server.address = f"{host}:{ports['grpc']}"
        server.metrics_address = f"{host}:{ports['metrics']}"
        try:
            yield server
        finally:
            server.stop(signal.SIGKILL)
            for region in Path("/dev/shm").glob(f"{shared}*"):
                region.unlink()


@contextmanager
def postgres():
    with tempfile.TemporaryDirectory() as name:
        folder, home, options = Path(name), installed("postgres"), {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root, and other users may not reach the checkout.
            unused = shutil.ignore_patterns("include", "doc", "man", "terminfo", "zoneinfo", "*.a")
            home = shutil.copytree(home, folder / "home", symlinks=True, ignore=unused)
            shutil.chown(folder, "nobody")
            options = {"user": "nobody"}
        (folder / "password").write_text("database-secret")
        settings = "-D data -U tester -A scram-sha-256 --pwfile password -E UTF8 --locale C -N"
        _run(home / "bin/initdb", *settings.split(), cwd=folder, **options)
        port = str(free_port())
        command = [home / "bin/postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
        probe = [home / "bin/pg_isready", "-q", "-h", "127.0.0.1", "-p", port]

        def ready():
            return subprocess.call(probe) == 0

        with Process([*command, "-F"], folder / "postgres.log", ready, **options) as server:
            server.url = f"postgresql://tester:database-secret@127.0.0.1:{port}"
            try:
                yield server
            finally:
                server.stop(signal.SIGINT)


@contextmanager
def s3(folder):
    """SeaweedFS, with one bucket: `plumewatch`. A client needs the variables in `.env`."""
    keys = {"accessKey": "tester", "secretKey": "s3-secret"}
    identity = {"name": "tester", "credentials": [keys], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {part: free_port() for part in ("master", "volume", "filer", "s3")}
    command = [installed("tools") / "bin/weed", "server", "-dir=.", "-s3", "-s3.config=s3.json"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-master.peers=none", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64"]
    command += ["-volume.max=100", "-volume.preStopSeconds=0"]
    command += [f"-{part}.port={port}" for part, port in ports.items()]
    endpoint = f"http://127.0.0.1:{ports['s3']}"
    put = ["curl", "--silent", "--fail", "--request", "PUT", "--user", "tester:s3-secret"]
    put += ["--aws-sigv4", "aws:amz:us-east-1:s3", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]

    def takes_objects():
        subprocess.call([*put, f"{endpoint}/plumewatch"])
        # It holds its first upload for some 15 s, unless that is small enough to keep inline.
        upload = ["--upload-file", installed("tools") / "bin/grpcurl"]
        return subprocess.call([*put, *upload, f"{endpoint}/plumewatch/probe"]) == 0

    with Process(command, folder / "s3.log", takes_objects) as server:
        server.env = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": keys["accessKey"],
            "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
            "AWS_REGION": "us-east-1",
        }
        yield server
