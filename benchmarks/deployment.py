"""Plumewatch's services as the tests start them, but with every setting at its default."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from benchmarks import footage
from benchmarks.run import Run
from tests.stack.deployments import Plumewatch
from tests.stack.processes import QUIET
from tests.stack.rtsp import MediaMtx

_STREAMS = 4


def with_defaults(process, env: dict[str, str] | None = None):
    no_telemetry = {name: value for name, value in QUIET.items() if "THREADS" not in name}
    process.options["env"] = os.environ | no_telemetry | (env or {})
    return process


def service(folder: Path, *arguments: object, env: dict[str, str] | None = None) -> Plumewatch:
    folder.mkdir(exist_ok=True)
    return with_defaults(Plumewatch(folder, *arguments), env)


def quiet_streams(run: Run, stack: ExitStack) -> list[str]:
    """URLs of a few streams, out of step with one another, for many cameras to share."""
    server, urls = stack.enter_context(MediaMtx(run.scratch)), []
    takes = footage.quiet_takes(run)
    for number in range(_STREAMS):
        urls.append(stack.enter_context(server.camera(f"stream-{number}", takes)))
        time.sleep(footage.GOP / footage.FPS / _STREAMS)
    return urls


def cameras_at(urls: Sequence[str], count: int, **fields: object) -> list[dict[str, object]]:
    return [
        {"name": f"camera-{number}", "url": f"{urls[number % len(urls)]}?camera={number}", **fields}
        for number in range(count)
    ]


@contextmanager
def serving(answer: Callable[[str, bytes], bytes]) -> Iterator[str]:
    """The URL of a camera or a webhook, which answers a request's path and body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = answer(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
