"""What one camera costs `detect`, all stages together."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import av

from benchmarks import footage
from benchmarks.meters import cpu_of_call, cpu_of_detect
from benchmarks.networks import cpu_of_yolo11s
from benchmarks.run import Row, Run, milliseconds, times_less


def quiet(run: Run) -> Iterator[Row]:
    for codec in ("H.264", "H.265"):
        takes = footage.quiet_takes(run, codec)
        yield _against_decoding(run, f"a quiet 1080p25 {codec} camera", takes, 0.33)


def windy(run: Run) -> Iterator[Row]:
    yield _against_decoding(run, "with moving cloud and trees", footage.windy_takes(run), 1.0)
    if run.data:
        yield _against_decoding(
            run, "a real tower's pictures as video", footage.real_takes(run), 1.0
        )


def still(run: Run) -> Iterator[Row]:
    theirs_s = cpu_of_yolo11s()
    towers = {"simulated": [footage.simulated_stills(run)]}
    if run.data:
        towers["real"] = footage.real_stills(run)
    for kind, folders in towers.items():
        measure = f"a {kind} 1080p still, against YOLO11s alone"
        yield times_less(measure, cpu_a_still(folders), theirs_s, 8)


def start(run: Run) -> Iterator[Row]:
    picture, spent = min(footage.simulated_stills(run).iterdir()), []
    for _ in range(5):
        started_s = time.monotonic()
        spent.append((cpu_of_detect(picture), time.monotonic() - started_s))
    cpu_s, wall_s = map(statistics.median, zip(*spent, strict=True))
    result = f"{wall_s:.2f} s; {cpu_s:.2f} s of CPU"
    yield Row("`detect` on one 1080p still, start-up included", result, "1.5 s", wall_s <= 1.5)


def cpu_a_still(folders: list[Path]) -> float:
    """Less the start-up, which a run on the first still alone gives."""
    stills = [still for folder in folders for still in sorted(folder.iterdir())]
    start_s = min(cpu_of_detect(stills[0]) for _ in range(2))
    return (cpu_of_detect("--interval=60", *folders) - start_s) / (len(stills) - 1)


def _against_decoding(run: Run, measure: str, takes: Path, target: float) -> Row:
    minutes = run.scaled(20)
    video = footage.recording(takes, minutes, run.scratch / "camera.mp4")
    ours_s = cpu_of_detect(video) / (60 * minutes)
    # The recording only repeats the takes, so a second of either costs the same to decode.
    with av.open(takes) as container:
        stream = container.streams.video[0]
        stream.thread_count = 1
        decoding_s = cpu_of_call(lambda: sum(1 for _ in container.decode(stream)))
        decoding_s /= stream.frames / footage.FPS
    megabits = video.stat().st_size * 8 / (60 * minutes) / 1e6
    share = ours_s / decoding_s
    result = (
        f"{share:.2f} of it: {milliseconds(ours_s)} a second against {milliseconds(decoding_s)}"
    )
    measure += f", {megabits:.1f} Mbit/s, against decoding it"
    return Row(measure, result, f"{target} of it", share <= target)
