"""Keys, TLS and limits, on real HTTP and gRPC servers in front of a small service."""

import logging
import socket
import ssl
from contextlib import ExitStack, suppress
from threading import Event

import grpc
import httpx2
import pytest

from plumewatch.client import Client
from plumewatch.errors import InputError
from plumewatch.runtime import logs, rpc, web_guard
from plumewatch.runtime.limits import CALLS_AT_ONCE
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.tls import Certificate
from tests.access.people import access, add_key, bearer
from tests.access.small_service import channel, grpc_address, running
from tests.services.footage import refused
from tests.stack.processes import eventually
from tests.stack.servers import certificate

MIB, FRAMES = 2**20, "/cameras/ridge/frames"


class Server:
    def __init__(self, settings):
        self.settings, self.file = settings, settings.credentials_file
        self.key = add_key(self.file, "admin", "admin")
        url = f"http://127.0.0.1:{settings.http_port}/api/v1"
        self.http = httpx2.Client(base_url=url, headers=bearer(self.key), timeout=180)

    def client(self, key):
        return Client(grpc_address(self.settings), key=key)

    def begin_upload(self, size, camera="ridge"):
        """Sends no body. Returns the connection, and the status: 100 if it was admitted."""
        connection = socket.create_connection(("127.0.0.1", self.settings.http_port), 180)
        connection.sendall(
            f"POST /api/v1/cameras/{camera}/frames HTTP/1.1\r\nHost: a\r\n"
            f"Authorization: Bearer {self.key}\r\n"
            f"Expect: 100-continue\r\nContent-Length: {size}\r\n\r\n".encode()
        )
        return connection, int(connection.recv(4096).split()[1])


@pytest.fixture
def server(file):
    file.write_text("{}")
    with running(credentials_file=file, uploads_mb=64) as settings:
        server = Server(settings)
        with server.http:
            yield server


def test_what_declares_no_permission_is_refused_even_to_an_admin(server):
    assert server.http.get("/name").json() == "admin"
    assert server.http.head("/name", headers=bearer("wrong")).status_code == 401
    for method in ("GET", "HEAD"):
        assert server.http.request(method, "/undeclared").status_code == 403
    with server.client(server.key) as client:
        assert client.alarm("any").id == "admin"
        assert "undeclared" in refused(next, client.alarms(), code="PERMISSION_DENIED")


def test_a_cameras_key_pushes_for_that_camera_alone(server):
    key = add_key(server.file, "camera", "push", "--camera", "ridge")
    with server.client(key) as client:
        client.push_frame("ridge", b"frame")
        assert "only for ridge" in refused(client.push_frame, "b", b"", code="PERMISSION_DENIED")
    del server.http.headers["authorization"]
    assert server.http.post(FRAMES).headers["www-authenticate"].startswith("Basic")
    assert server.http.post(FRAMES, content=b"frame", auth=("camera", key)).json() == 5
    assert server.http.post("/cameras/b/frames", auth=("camera", key)).status_code == 403


def test_revoking_a_key_ends_its_open_streams(server):
    key = add_key(server.file, "dispatch", "viewer")
    with (
        server.client(key) as client,
        server.http.stream("GET", "/stream", headers=bearer(key)) as reply,
    ):
        alarms, lines = client.watch(), reply.iter_lines()
        next(alarms), next(lines)
        access(server.file, "revoke", "dispatch")
        refused(list, alarms, code="UNAUTHENTICATED")
        assert set(lines) <= {"line"}


def test_sizes_are_refused_whether_or_not_they_are_announced(server):
    def pieces(mebibytes):
        return (bytes(MIB) for _ in range(mebibytes))

    assert server.http.post(FRAMES, content=pieces(64)).json() == 64 * MIB
    assert "64 MiB" in server.http.post(FRAMES, content=pieces(65)).json()["detail"]
    closing = {"connection": "close"}
    assert server.http.post("/name", content=bytes(30 * MIB), headers=closing).status_code == 413
    connection, status = server.begin_upload(10**12)
    with connection, server.client(server.key) as client:
        assert status == 413
        assert "1 MiB" in refused(client.alarm, "x" * 2 * MIB, code="RESOURCE_EXHAUSTED")


def test_large_uploads_share_one_room_and_never_shut_out_a_usual_frame(server):
    connection, status = server.begin_upload(64 * MIB)
    with connection, server.client(server.key) as client:
        assert status == 100
        reply = server.http.post(FRAMES, content=bytes(3 * MIB))
        assert (reply.status_code, reply.headers["retry-after"]) == (429, "1")
        refused(client.push_frame, "ridge", bytes(3 * MIB), code="RESOURCE_EXHAUSTED")
        assert server.http.post(FRAMES, content=bytes(MIB)).status_code == 200
    eventually(lambda: server.http.post(FRAMES, content=bytes(3 * MIB)).status_code == 200)


def test_a_route_that_is_full_refuses_while_the_others_go_on(server):
    with ExitStack() as uploads:
        begun = [server.begin_upload(10, camera) for camera in range(CALLS_AT_ONCE + 1)]
        for connection, _ in begun:
            uploads.enter_context(connection)
        assert [status for _, status in begun] == [100] * CALLS_AT_ONCE + [429]
        assert server.http.get("/name").status_code == 200
    eventually(lambda: server.http.post(FRAMES).status_code == 200)


def test_one_cameras_slow_uploads_shut_out_no_other(server):
    with ExitStack() as uploads:
        for _ in range(CALLS_AT_ONCE):
            uploads.enter_context(server.begin_upload(10)[0])
        assert server.http.post("/cameras/valley/frames").status_code == 200
        assert server.http.post(FRAMES).status_code == 429
    eventually(lambda: server.http.post(FRAMES).status_code == 200)


def test_an_upload_that_stalls_is_ended(server, monkeypatch):
    def never_sent():
        release.wait()
        yield from ()

    for module in (rpc, web_guard):
        monkeypatch.setattr(module, "seconds_to_send", lambda _: 0.2)
    with socket.create_connection(("127.0.0.1", server.settings.http_port), 180) as connection:
        connection.sendall(b"POST /sign-in HTTP/1.1\r\nHost: a\r\nContent-Length: 10\r\n\r\n")
        assert connection.recv(4096).split()[1] == b"408"
    release = Event()
    with channel(server.settings) as opened:
        push = opened.stream_unary("/plumewatch.v1.IngestService/PushFrame")
        metadata = tuple(bearer(server.key).items())
        refused(push, never_sent(), 180, metadata, code="CANCELLED")
        release.set()


def test_a_refusal_does_not_repeat_what_was_sent(server):
    reply = server.http.get("/name", params={"count": server.key})
    assert (reply.status_code, server.key in reply.text) == (422, False)


def test_the_log_hides_a_key_or_a_password_that_a_library_quotes(server):
    line = f"rtsp://admin:p@ss#1@camera:554/a refused {server.key}"
    record = logging.LogRecord("library", logging.ERROR, "", 0, line, None, None)
    formatter = logs._Formatter(lambda _, __, fields: fields["event"])
    assert formatter.format(record) == "rtsp://admin:***@camera:554/a refused ***"


def test_both_ports_take_up_a_renewed_certificate_and_neither_speaks_in_the_clear(tmp_path):
    def answers():
        trusted = ssl.create_default_context(cafile=cert_file)
        with suppress(httpx2.ConnectError, grpc.RpcError):
            httpx2.get(f"https://{http}/healthz", verify=trusted, timeout=180).raise_for_status()
            with Client(grpc_address(settings), ca_file=cert_file) as client:
                return client.alarm("any").id == "local"
        return False

    cert_file, key_file = certificate(tmp_path)
    with running(tls_cert_file=cert_file, tls_key_file=key_file) as settings:
        http = f"127.0.0.1:{settings.http_port}"
        eventually(answers)
        with pytest.raises(httpx2.TransportError):
            httpx2.get(f"http://{http}/healthz")
        with Client(grpc_address(settings)) as client:
            refused(client.alarm, "any", code="UNAVAILABLE")
        certificate(tmp_path)
        eventually(answers)

    with pytest.raises(InputError, match="TLS needs"):
        Certificate.of(Settings(tls_cert_file=cert_file))
    with pytest.raises(InputError, match="certificate and its unencrypted key"):
        Certificate(key_file, cert_file)
