"""RTSP cameras: MediaMTX, fed with video files."""

import itertools
import threading
import time
from contextlib import contextmanager, suppress

import av
import yaml

from tests.stack.processes import Process, free_port, installed, listening


class MediaMtx(Process):
    """Anyone may publish. Reading takes `user` and `password`, if they are given."""

    def __init__(self, folder, user="any", password="", method="basic"):
        self.port = free_port()
        settings = {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspAuthMethods": [method],
            "rtspTransports": ["tcp"],
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": user, "pass": password, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": None},
        }
        (folder / "mediamtx.yml").write_text(yaml.safe_dump(settings))
        command = [installed("tools") / "bin/mediamtx", folder / "mediamtx.yml"]
        super().__init__(command, folder / "mediamtx.log", lambda: listening(self.port))

    def url(self, name):
        return f"rtsp://127.0.0.1:{self.port}/{name}"

    @contextmanager
    def camera(self, name, video, speed=1):
        """Play a video file in a loop, again after the server restarts. Yields its URL."""
        live, stop = threading.Event(), threading.Event()

        def publish():
            while not stop.is_set():
                with suppress(av.FFmpegError):
                    _play(video, self.url(name), speed, live, stop)
                stop.wait(0.2)

        publisher = threading.Thread(target=publish)
        publisher.start()
        try:
            assert live.wait(120), self.log.read_text()
            yield self.url(name)
        finally:
            stop.set()
            publisher.join()


def _play(video, url, speed, live, stop):
    with av.open(url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as camera:
        started, stream = time.monotonic(), None
        for lap in itertools.count():
            with av.open(str(video)) as file:
                source = file.streams.video[0]
                stream = stream or camera.add_stream_from_template(source)
                for packet in file.demux(source):
                    if packet.dts is None:
                        continue
                    packet.pts += lap * source.duration
                    packet.dts += lap * source.duration
                    due = started + float(packet.dts * source.time_base) / speed
                    if stop.wait(due - time.monotonic()):
                        return
                    packet.stream = stream
                    camera.mux(packet)
                    live.set()
