"""A whole site's cameras on `plumewatch up`."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import astuple, dataclass

from benchmarks import footage
from benchmarks.deployment import cameras_at, quiet_streams, service, serving
from benchmarks.growth import growth
from benchmarks.meters import cpu_so_far, megabytes_held
from benchmarks.run import Row, Run
from plumewatch.ingest.checkpoints import save_checkpoint
from plumewatch.media.sources import open_source
from plumewatch.runtime.store import WORKING, FolderStore
from plumewatch.v1.events_pb2 import KeyframeEvent, Picture
from plumewatch.v1.ingest_pb2 import CameraCheckpoint
from plumewatch.vision.tubes import TUBE_LENGTH
from tests.stack.deployments import Plumewatch, write_site

_WINDOW_S = 60
_VIDEO_CEILING_S = 30


@dataclass(frozen=True)
class Reading:
    time_s: float
    cpu_s: float
    verdicts: float
    waited_s: float
    """From capture to verdict, summed over the verdicts."""
    stored_bytes: int

    @classmethod
    def of(cls, up: Plumewatch) -> "Reading":
        cpu_s, verdicts = cpu_so_far(up.child.pid), up.metric("verdicts_total", lane="live")
        waited_s = up.metric("capture_to_verdict_seconds_sum")
        files = FolderStore(up.log.parent / "plumewatch-data/media").list(WORKING)
        stored = sum(file.size for file in files if "/past-" not in file.key)
        return cls(time.monotonic(), cpu_s, verdicts, waited_s, stored)

    def __sub__(self, earlier: "Reading") -> "Reading":
        return Reading(*(a - b for a, b in zip(astuple(self), astuple(earlier), strict=True)))


def video_cameras(run: Run) -> Iterator[Row]:
    many, few = run.scaled(32, least=6), 3
    with open_source(str(footage.quiet_takes(run)), None, print) as source:
        pictures = [frame.picture for frame in source]
    with ExitStack() as stack:
        urls = quiet_streams(run, stack)
        sites = [
            _site(run, cameras_at(urls, count), pictures, lambda _: 0) for count in (many, few)
        ]
        large, small = (stack.enter_context(site) for site in sites)
        time.sleep(10)
        before = Reading.of(small)
        rows, spent = _keeps_up(large, many, "quiet 1080p25 RTSP cameras", _VIDEO_CEILING_S)
        yield from rows
        less = Reading.of(small) - before
        added_mb = megabytes_held(large.child.pid) - megabytes_held(small.child.pid)
        each_mb = added_mb / (many - few)
        yield Row("memory for each added camera", f"{each_mb:.1f} MB", "25 MB", each_mb <= 25)
        cores = less.cpu_s / less.time_s, spent.cpu_s / spent.time_s
        yield growth(f"from {few} cameras ({cores[0]:.2f} cores) to {many}", *cores, many / few)


def snapshot_cameras(run: Run) -> Iterator[Row]:
    count = run.scaled(500)
    stills = [path.read_bytes() for path in sorted(footage.simulated_stills(run).iterdir())]

    def first_minute(camera: int) -> int:
        return camera % (len(stills) - TUBE_LENGTH - 5)

    visits: Counter[int] = Counter()

    def snapshot(path: str, _: bytes) -> bytes:
        camera = int(path.rpartition("=")[2])
        visits[camera] += 1
        return stills[first_minute(camera) + TUBE_LENGTH - 1 + visits[camera]]

    with serving(snapshot) as url:
        cameras = cameras_at([url], count, interval_s=60)
        with _site(run, cameras, stills, first_minute) as up:
            time.sleep(10)
            yield from _keeps_up(up, count, "1080p snapshot cameras at one a minute", 60)[0]


def _keeps_up(up: Plumewatch, count: int, what: str, period_s: float) -> tuple[list[Row], Reading]:
    readings = [Reading.of(up)]
    for half in (1, 2):
        time.sleep(max(0, readings[0].time_s + half * _WINDOW_S / 2 - time.monotonic()))
        readings.append(Reading.of(up))
    first, second, whole = (readings[b] - readings[a] for a, b in ((0, 1), (1, 2), (0, 2)))
    lags_s = [half.waited_s / max(half.verdicts, 1) for half in (first, second)]
    due = count * whole.time_s / period_s
    result = (
        f"{whole.cpu_s / whole.time_s:.2f} cores and {megabytes_held(up.child.pid):,.0f} MB; "
        f"{whole.verdicts:.0f} verdicts of {due:.0f} due; "
        f"mean lag {lags_s[0]:.1f} s, then {lags_s[1]:.1f} s"
    )
    keeps_up = whole.verdicts >= 0.9 * due and lags_s[1] <= lags_s[0] + 1
    gigabytes = whole.stored_bytes / max(whole.verdicts, 1) * 86_400 / period_s / 1e9
    rows = [
        Row(f"{count} {what} on `up`", result, "no growing lag", keeps_up),
        Row("working media that each stores", f"{gigabytes:.2f} GB a day"),
    ]
    return rows, whole


def _site(
    run: Run, cameras: list[dict], pictures: list[bytes], first_minute: Callable[[int], int]
) -> Plumewatch:
    """Each camera resumes with half an hour of history: a new one would cost far less."""
    folder = run.scratch / f"site-{len(cameras)}"
    media = folder / "plumewatch-data/media"
    (media / WORKING).mkdir(parents=True)
    for index, picture in enumerate(pictures):
        (folder / f"{index}.picture").write_bytes(picture)
    for number, camera in enumerate(cameras):
        past = []
        for minute in range(TUBE_LENGTH):
            # Each has its own key, so that no cache can serve one camera another's picture.
            key = f"{WORKING}/past-{number}-{minute}.picture"
            os.link(
                folder / f"{(first_minute(number) + minute) % len(pictures)}.picture", media / key
            )
            past.append(Picture(key=key, time_s=time.time() - 60 * (TUBE_LENGTH - minute)))
        view = f"{camera['name']}/main"
        last = KeyframeEvent(view=view, picture=past[-1], history=past[:-1])
        checkpoint = CameraCheckpoint(last_keyframes={view: last})
        save_checkpoint(FolderStore(media), camera["name"], checkpoint)
    return service(folder, "up", write_site(folder, cameras))
