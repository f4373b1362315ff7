"""Child processes on free loopback ports, for the tests that need real servers."""

import os
import random
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
STACK = ROOT / ".cache/stack"
QUIET = {"AWS_EC2_METADATA_DISABLED": "true", "ORT_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}

# Below the range that the kernel hands to outgoing connections, even with 10,000 added.
_ports = iter(random.SystemRandom().sample(range(12_000, 22_000), 2000))
_reservations = []


def free_port():
    """No other test, in any process, is given it, even while its server is stopped."""
    for port in _ports:
        # SeaweedFS also listens 10,000 above each of its ports, so that one is free too.
        with suppress(OSError), socket.socket() as low, socket.socket() as high:
            low.bind(("127.0.0.1", port))
            high.bind(("127.0.0.1", port + 10_000))
            # Holding the UDP port of the same number is a lock that ends with this process.
            _reservations.append(socket.socket(type=socket.SOCK_DGRAM))
            _reservations[-1].bind(("127.0.0.1", port))
            return port
    raise RuntimeError("no free port")


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(condition, timeout_s=180):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout_s} s"
        time.sleep(0.2)
    return value


def installed(part):
    assert (STACK / part / ".installed").exists(), f"{part} is missing: run `make test-stack`"
    return STACK / part


class Process:
    """Can be stopped and started again. Its output goes to `log`."""

    def __init__(self, command, log, ready, env=None, **options):
        self.command, self.log, self.ready = [str(word) for word in command], log, ready
        self.options = {"env": os.environ | QUIET | (env or {}), "cwd": log.parent, **options}
        self.child = None

    def start(self, wait=True):
        with self.log.open("ab") as log:
            self.child = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True, **self.options
            )
        return self.wait_until_ready() if wait else self

    def wait_until_ready(self):
        try:
            eventually(lambda: self.child.poll() is not None or self.ready(), timeout_s=300)
            assert self.child.poll() is None, "it ended"
        except AssertionError as error:
            self.stop(signal.SIGKILL)
            tail = self.log.read_text(errors="replace")[-3000:]
            raise AssertionError(f"{self.command[0]} did not start: {error}\n{tail}") from None
        return self

    def stop(self, how=signal.SIGTERM):
        """Return the exit status. Whatever the process itself started ends with it."""
        if self.child.returncode is None:
            self.child.send_signal(how)
            with suppress(subprocess.TimeoutExpired):
                self.child.wait(90)
            with suppress(ProcessLookupError):
                os.killpg(self.child.pid, signal.SIGKILL)
        return self.child.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)
