"""Real receivers on loopback: a webhook that checks signatures, and a mail server."""

import asyncio
import base64
import email
import email.policy
import socket
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from aiosmtpd.smtp import SMTP
from standardwebhooks.webhooks import Webhook

SECRET = "whsec_" + base64.b64encode(b"a key that only these tests know").decode()
TOKEN = "token-in-the-path"


class Hook(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/{TOKEN}"
        self.answer = lambda event: 200
        """The status to give. None drops the connection."""
        self.tried, self.taken = [], []
        self.arrived = Event()

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def types(self):
        return [event["type"] for event in self.taken]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        event = Webhook(SECRET).verify(body, dict(self.headers))
        event["id"] = self.headers["webhook-id"]
        self.server.tried.append(event)
        status = self.server.answer(event)
        if status == 200:
            self.server.taken.append(event)
        self.server.arrived.set()
        if status:
            with suppress(OSError):
                self.send_response(status)
                self.send_header("location", self.server.url)
                self.end_headers()

    def log_message(self, *_):
        pass


class MailServer:
    """Takes mail for everyone but `gone@`."""

    def __init__(self):
        self.mail = []
        self._loop = asyncio.new_event_loop()
        start = self._loop.create_server(
            lambda: SMTP(self, hostname="localhost", loop=self._loop), "127.0.0.1", 0
        )
        self._server = self._loop.run_until_complete(start)
        self._thread = Thread(target=self._loop.run_forever, daemon=True)

    def url(self, *names):
        port = self._server.sockets[0].getsockname()[1]
        to = ",".join(f"{name}@example.org" for name in names)
        return f"mailto://127.0.0.1:{port}?from=plumewatch@example.org&to={to}"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mail.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._server.close()
        if tasks := asyncio.all_tasks(self._loop):
            for task in tasks:
                task.cancel()
            self._loop.run_until_complete(asyncio.wait(tasks))
        self._loop.close()


@contextmanager
def refusing_port():
    """Bound, so that nothing else can take it, but not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
