"""The benchmarks' inputs: 1080p video at a camera's bit rate, and stills."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.run import Run, cached
from plumewatch.evaluation.manifests import read_sequences
from plumewatch.evaluation.segmentation_data import clear_frames, read_image
from plumewatch.simulator.recording import write_stills
from plumewatch.simulator.scene import Scene
from plumewatch.vision.arrays import Image
from plumewatch.vision.encoding import jpeg
from plumewatch.vision.resizing import size_of

FULL_HD, UHD = (1920, 1080), (3840, 2160)
FPS, GOP = 25, 50
# Encoding hours of video would take hours. So each minute is filmed as one take of two groups of
# pictures, and `recording` repeats those. Keyframes 10 or 30 s apart then still differ.
_TAKE = 2 * GOP
_MINUTES = 10
_CODECS = {
    "H.264": ("libx264", 4000, "superfast", "x264-params"),
    "H.265": ("libx265", 2000, "ultrafast", "x265-params"),
}


def quiet_takes(run: Run, codec: str = "H.264") -> Path:
    """Sensor noise, and clouds that all but stand still."""

    def film(path: Path) -> None:
        scene = Scene(run.seed, FULL_HD)
        _encode((scene.render(frame / 1000) for frame in range(2 * _TAKE)), path, codec)

    return cached(f"quiet-{run.seed}-{codec}.mp4", film)


def windy_takes(run: Run) -> Path:
    """Drifting clouds, a shaking mast, changing exposure and a swaying foreground."""

    def film(path: Path) -> None:
        scene = Scene(run.seed + 1, FULL_HD)
        times_s = (
            60 * minute + frame / FPS for minute in range(_MINUTES) for frame in range(_TAKE)
        )
        _encode((_swaying(scene.render(time_s), time_s) for time_s in times_s), path)

    return cached(f"windy-{run.seed}.mp4", film)


def real_takes(run: Run) -> Path:
    """A real tower's smoke-free stills, enlarged and filmed with sensor noise."""

    def film(path: Path) -> None:
        stills = map(read_image, sorted(real_stills(run)[0].iterdir())[:_MINUTES])
        _encode((frame for still in stills for frame in _with_noise(still, _TAKE)), path)

    return cached(f"real-{_data_name(run)}.mp4", film)


def fire_clip(run: Run, size_wh: tuple[int, int]) -> Path:
    def film(path: Path) -> None:
        scene = Scene(run.seed + 2, size_wh, ignition_s=-1500)
        _encode((scene.render(frame / FPS) for frame in range(_TAKE)), path)

    return cached(f"fire-{run.seed}-{size_wh[0]}.mp4", film)


def recording(takes: Path, minutes: int, path: Path) -> Path:
    """Each take fills a minute. They run forwards and backwards, so that the sky never jumps."""
    with av.open(takes) as source, av.open(path, "w") as out:
        stream = out.add_stream_from_template(source.streams.video[0])
        packets = [bytes(packet) for packet in source.demux(video=0) if packet.size]
        for number in range(minutes * 60 * FPS):
            take = to_and_fro(range(len(packets) // _TAKE), number // (60 * FPS))
            packet = av.Packet(packets[take * _TAKE + number % _TAKE])
            packet.stream, packet.time_base = stream, Fraction(1, FPS)
            packet.pts, packet.dts, packet.is_keyframe = number, number, number % GOP == 0
            out.mux(packet)
    return path


def to_and_fro(items: Sequence, step: int):
    there_and_back = [*items, *items[-2:0:-1]]
    return there_and_back[step % len(there_and_back)]


def simulated_stills(run: Run, size_wh=FULL_HD, count=60, ignition_s=None) -> Path:
    """A folder of them, a minute apart."""

    def take(folder: Path) -> None:
        write_stills(Scene(run.seed + 3, size_wh, ignition_s), folder, range(0, 60 * count, 60))

    return cached(f"stills-{run.seed}-{size_wh[0]}-{count}-{ignition_s}", take)


def real_stills(run: Run) -> list[Path]:
    """A folder for each tower that has ten smoke-free stills or more, enlarged to 1080p."""

    def enlarge(towers: Path) -> None:
        for number, sequence in enumerate(read_sequences(run.data, run.split)):
            if len(frames := clear_frames(sequence)) >= _MINUTES:
                (towers / f"{number:03}").mkdir(parents=True)
                for index, frame in enumerate(frames[:30]):
                    [image] = _with_noise(_full_hd(read_image(frame)), 1, index)
                    (towers / f"{number:03}/{index:03}.jpg").write_bytes(jpeg(image, 88))

    return sorted(cached(f"real-{_data_name(run)}", enlarge).iterdir())


def _data_name(run: Run) -> str:
    return f"{zlib.crc32((run.data / 'sequences.jsonl').read_bytes()):08x}-{run.split}"


def _encode(images: Iterable[Image], path: Path, codec: str = "H.264") -> None:
    encoder, kilobits, preset, private = _CODECS[codec]
    # As a camera does it: a fixed group of pictures, no B-frames and a capped rate.
    settings = f"keyint={GOP}:min-keyint={GOP}:scenecut=0:open-gop=0:bframes=0:bitrate={kilobits}"
    settings += f":vbv-maxrate={kilobits}:vbv-bufsize={2 * kilobits}"
    settings += ":log-level=error" if codec == "H.265" else ""
    with av.open(path, "w") as container:
        stream = container.add_stream(encoder, FPS, options={"preset": preset, private: settings})
        for image in images:
            if not stream.codec_context.is_open:
                stream.width, stream.height = size_of(image)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image)))
        container.mux(stream.encode())


def _swaying(image: Image, time_s: float) -> Image:
    """Trees in the lowest quarter of the picture bend by up to 10 px, each in its own time."""
    trees = image[-len(image) // 4 :]
    rows, columns = np.indices(trees.shape[:2], np.float32)
    bend = 10 * np.sin(columns[:1] / 70 + 1.7 * time_s) * np.sin(rows[:, :1] / len(trees) * np.pi)
    trees[:] = cv2.remap(trees, columns + bend, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    return image


def _with_noise(image: Image, count: int, seed: int = 0) -> Iterator[Image]:
    height, width, _ = image.shape
    noise = np.empty((height + count, width, 3), np.uint8)
    cv2.setRNGSeed(seed)
    cv2.randn(noise, (8, 8, 8), (1.5, 1.5, 1.5))
    for top in np.random.default_rng(seed).permutation(count):
        yield cv2.addWeighted(image, 1, noise[top : top + height], 1, -8)


def _full_hd(image: Image) -> Image:
    """The middle of it, at 16:9."""
    height = max(FULL_HD[1], round(len(image) * FULL_HD[0] / image.shape[1]))
    top = (height - FULL_HD[1]) // 2
    enlarged = cv2.resize(image, (FULL_HD[0], height), interpolation=cv2.INTER_CUBIC)
    return enlarged[top : top + FULL_HD[1]]
