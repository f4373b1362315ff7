"""Calls spread over Triton's replicas, reach one that is added later, and outlast their name."""

import shutil
import socket
import socketserver
import struct
import time
from contextlib import ExitStack, suppress
from threading import Thread

import httpx2
import numpy as np

from plumewatch.inference.bundle import SHIPPED, Bundle
from plumewatch.inference.triton import TritonInference
from plumewatch.runtime.faults import Unavailable
from tests.deploy.chart import VALUES, render
from tests.stack import servers
from tests.stack.processes import eventually, free_port

HOSTS = ["127.0.0.2", "127.0.0.3"]
ANSWER, NO_SUCH_NAME = 0x8580, 0x8583


class HeadlessService(socketserver.BaseRequestHandler):
    """A name server that gives any name the IPv4 addresses in `server.hosts`, if it has any."""

    def handle(self):
        query, connection = self.request
        question = query[12 : query.index(0, 12) + 5]
        hosts = self.server.hosts if question.endswith(b"\0\1\0\1") else []
        flags = ANSWER if self.server.hosts else NO_SUCH_NAME
        header = query[:2] + struct.pack("!5H", flags, 1, len(hosts), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4)
        answers = b"".join(record + socket.inet_aton(host) for host in hosts)
        connection.sendto(header + question + answers, self.client_address)
        self.server.has_refused = flags == NO_SUCH_NAME


def has_connected(inference):
    with suppress(Unavailable):
        inference.check()
        return True
    return False


def test_calls_follow_the_replicas(tmp_path):
    models, port = tmp_path / "models", free_port()
    shutil.copytree(SHIPPED / "student", models / "student")
    arguments = render(*VALUES["cpu"]).pods["triton"]["spec"]["containers"][0]["args"]
    # The chart's flag, with less of a wait. gRPC still looks a name up only every 30 s.
    flags = [f"{each.split('=')[0]}=5000" for each in arguments if "connection-age" in each]

    def answered(triton):
        reply = web.get(f"http://{triton.metrics_address}/metrics")
        [line] = [each for each in reply.text.splitlines() if each.startswith("nv_inference_count")]
        return int(line.split()[-1])

    with ExitStack() as stack:
        web = stack.enter_context(httpx2.Client(timeout=60))
        old, new = (
            stack.enter_context(servers.triton(tmp_path / host, models, flags, host, grpc=port))
            for host in HOSTS
        )
        names = stack.enter_context(socketserver.UDPServer(("127.0.0.1", 0), HeadlessService))
        names.hosts = HOSTS[:1]
        Thread(target=names.serve_forever, daemon=True).start()
        stack.callback(names.shutdown)
        address = f"dns://127.0.0.1:{names.server_address[1]}/triton.example:{port}"
        inference = TritonInference(Bundle(models), address)

        def shares(calls):
            before = answered(old), answered(new)
            for _ in range(calls):
                inference.run("student", features=np.zeros((1, 30, 1024), np.float32))
            return answered(old) - before[0], answered(new) - before[1]

        eventually(lambda: has_connected(inference))
        eventually(lambda: shares(4) == (4, 0))
        names.hosts = HOSTS
        eventually(lambda: shares(2) == (1, 1))

        # A rollout of new models deletes the old Service, while old callers still need Triton.
        names.hosts = []
        eventually(lambda: shares(2) and names.has_refused)
        # Long enough for each connection to be renewed. A call that fails raises.
        renewed_s = time.monotonic() + 7
        eventually(lambda: shares(2) == (1, 1) and time.monotonic() > renewed_s)
