"""What lies outside Plumewatch: cameras that see fires, a dispatch centre and an operator."""

import json
import math
import time
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, pairwise
from threading import Event, Thread

import grpc

from plumewatch.simulator.recording import render_jpeg
from plumewatch.simulator.scene import Scene

INTERVAL_S = 10
SECRET = "whsec_" + "Y2hhb3Mt" * 5
_CLEAR, _BURNING = Scene(0, (288, 224)), Scene(0, (288, 224), ignition_s=0)


@cache
def _picture(is_burning, number):
    """A plume that is plain at once: these tests are of the platform, not of the models."""
    return render_jpeg(_BURNING if is_burning else _CLEAR, 1500 + number)


def picture(is_burning, number):
    return _picture(is_burning, number % 23)


class Camera:
    """One that Plumewatch polls."""

    def __init__(self):
        self.ignition_s = self.out_s = math.inf
        self.fault = None
        """`drops` hangs up on each request, and `hangs` never answers."""
        self.served_s = []

    def ignite(self, lasting_s=math.inf):
        self.ignition_s = time.time()
        self.out_s = self.ignition_s + lasting_s

    def snapshot(self):
        self.served_s.append(now_s := time.time())
        return picture(self.ignition_s <= now_s < self.out_s, len(self.served_s))

    def longest_gap_s(self, since_s):
        times_s = [since_s, *(t for t in self.served_s if t > since_s), time.time()]
        return max(later - earlier for earlier, later in pairwise(times_s))


class World(ThreadingHTTPServer):
    """Serves the cameras' snapshots, and takes the webhooks."""

    def __init__(self, polled=0, pushing=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.cameras = {f"polled-{number}": Camera() for number in range(polled)}
        self.pushing = [f"pushing-{number}" for number in range(pushing)]
        self.streams = {}
        """The URLs of cameras that something else serves."""
        self.pushed_fires, self.acknowledged = [], {}
        self.notices = defaultdict(Counter)
        """For each camera, how often each notice of a new alarm came, by (alarm id, notice id)."""
        self.told_s, self.other_notices = {}, []
        self.closing = Event()

    def site(self):
        url = f"http://127.0.0.1:{self.server_port}"
        cameras = [{"name": name, "push": True, "silent_after_s": 1e6} for name in self.pushing]
        for name in self.cameras:
            cameras.append({"name": name, "url": f"{url}/{name}", "interval_s": INTERVAL_S})
        cameras += [{"name": name, "url": stream} for name, stream in self.streams.items()]
        receiver = {"name": "dispatch", "webhook": url, "secret_env": "DISPATCH_SECRET"}
        return {"cameras": cameras, "notices": {"receivers": [receiver]}}

    def fires(self):
        lit = [name for name, camera in self.cameras.items() if camera.ignition_s < math.inf]
        return lit + self.pushed_fires

    def push_fire(self, replicas):
        """Start sending a camera's last 90 s, in which a fire starts. Returns its name."""
        camera, now_s = self.pushing[len(self.pushed_fires)], time.time()
        self.pushed_fires.append(camera)

        def send():
            for number in range(10):
                taken = datetime.fromtimestamp(now_s - INTERVAL_S * (9 - number), UTC)
                frame = camera, picture(number >= 5, number), taken
                # As a real sender does, it tries again until some replica takes the frame.
                for replica in cycle(replicas):
                    if self.closing.wait(0.2) or _tried(replica.client.push_frame, *frame):
                        break

        Thread(target=send, daemon=True).start()
        return camera

    def start_operator(self, replicas):
        """Acknowledges each alarm on sight, and remembers each acknowledgement that is accepted."""

        def acknowledge_all(replica):
            for alarm in replica.client.alarms():
                if alarm.id not in self.acknowledged:
                    note = f"seen at {time.time()}"
                    accepted = replica.client.acknowledge(alarm.id, note=note)
                    # An earlier try may have counted, although its answer was lost.
                    self.acknowledged[alarm.id] = accepted.acknowledgement.note

        def watch():
            for replica in cycle(replicas):
                if self.closing.wait(1.5):
                    return
                _tried(acknowledge_all, replica)

        Thread(target=watch, daemon=True).start()

    def __enter__(self):
        Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def _tried(call, *arguments):
    with suppress(grpc.RpcError):
        call(*arguments)
        return True
    return False


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server.cameras[self.path.strip("/")]
        if camera.fault == "hangs":
            self.server.closing.wait(60)
        elif not camera.fault:
            self._answer(camera.snapshot())

    def do_POST(self):
        with suppress(ValueError):  # its sender was killed halfway
            notice = json.loads(self.rfile.read(int(self.headers["content-length"] or 0)))
            if notice["type"] == "alarm.opened":
                alarm = notice["data"]["alarm"]
                camera = alarm["view"].partition("/")[0]
                self.server.notices[camera][alarm["id"], self.headers["webhook-id"]] += 1
                self.server.told_s.setdefault(camera, time.time())
            else:
                self.server.other_notices.append(notice)
            self._answer(b"")

    def _answer(self, body):
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
