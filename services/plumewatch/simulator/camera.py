"""Scenes served as HTTP cameras, on loopback unless told otherwise."""

import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import Self

from plumewatch.simulator.recording import render_jpeg
from plumewatch.simulator.scene import Scene


class CameraServer(ThreadingHTTPServer):
    """Serves inside `with`. The scene's time starts at 0 then, and runs `speed` times too fast."""

    def __init__(
        self,
        scene: Scene,
        speed: float = 1,
        fps: float = 10,
        port: int = 0,
        host: str = "127.0.0.1",
    ) -> None:
        super().__init__((host, port), CameraHandler)
        self.scenes, self.speed, self.fps = {"": scene}, speed, fps
        self.snapshot_url = f"http://127.0.0.1:{self.server_port}/snapshot.jpg"
        self.mjpeg_url = f"http://127.0.0.1:{self.server_port}/stream.mjpg"
        self.closing = Event()
        self._started_s = time.monotonic()

    def add(self, name: str, scene: Scene) -> str:
        """Serve another scene on the same clock, and return the URL of its snapshots."""
        self.scenes[name] = scene
        return f"http://127.0.0.1:{self.server_port}/{name}/snapshot.jpg"

    def scene_time_s(self) -> float:
        return (time.monotonic() - self._started_s) * self.speed

    def jpeg(self, name: str = "") -> bytes:
        return render_jpeg(self.scenes[name], self.scene_time_s())

    def __enter__(self) -> Self:
        self._started_s = time.monotonic()
        Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()


class CameraHandler(BaseHTTPRequestHandler):
    server: CameraServer

    def do_GET(self) -> None:
        name, _, file = self.path.partition("?")[0].removeprefix("/").rpartition("/")
        with suppress(ConnectionError):
            match file if name in self.server.scenes else None:
                case "snapshot.jpg":
                    self.send_response(HTTPStatus.OK)
                    self._send_jpeg(name)
                case "stream.mjpg":
                    self._send_stream(name)
                case _:
                    self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None:
        """Keeps quiet."""

    def _send_stream(self, name: str = "") -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        period_s = 1 / self.server.fps
        while not self.server.closing.wait(period_s - time.monotonic() % period_s):
            self.wfile.write(b"\r\n--frame\r\n")
            self._send_jpeg(name)

    def _send_jpeg(self, name: str = "") -> None:
        jpeg = self.server.jpeg(name)
        self.send_header("Content-Type", "image/jpeg")
        self.send_header("Content-Length", str(len(jpeg)))
        self.end_headers()
        self.wfile.write(jpeg)
