"""Whether ten times the work costs at most ten times as much. `rtsp` and `console` add to this."""

from collections.abc import Iterator
from functools import partial

from benchmarks import footage
from benchmarks.cameras import cpu_a_still
from benchmarks.meters import cpu_of_call, cpu_of_detect
from benchmarks.run import Row, Run
from benchmarks.search import warm_segmenter
from plumewatch.evaluation.segmentation_data import read_image
from plumewatch.vision.resizing import resize

_TENTH_OF_FULL_HD, _TENTH_OF_UHD = (608, 342), (1214, 683)


def growth(measure: str, less: float, more: float, work: float = 10) -> Row:
    return Row(measure, f"{more / less:.1f}x the cost", f"{work:.3g}x", more / less <= work)


def ten_times(run: Run) -> Iterator[Row]:
    small = footage.simulated_stills(run, _TENTH_OF_FULL_HD)
    costs = (cpu_a_still([folder]) for folder in (small, footage.simulated_stills(run)))
    yield growth("`detect`, from 0.2 to 2 megapixels", *costs)

    segmenter = warm_segmenter()
    large = read_image(max(footage.simulated_stills(run, footage.UHD, 4, ignition_s=60).iterdir()))
    images = resize(large, _TENTH_OF_UHD), large
    costs = (cpu_of_call(partial(segmenter.segment, image), 3) for image in images)
    yield growth("`segment`, from 0.8 to 8 megapixels", *costs)

    # A tube is 30 minutes long, so even the shorter history fills it.
    stills, costs = sorted(small.iterdir()), []
    for count in (run.scaled(60), run.scaled(600)):
        (folder := run.scratch / str(count)).mkdir()
        for minute in range(count):
            (folder / f"{minute}.jpg").symlink_to(footage.to_and_fro(stills, minute))
        costs.append(cpu_of_detect("--interval=60", folder))
    yield growth("`detect`, from 1 to 10 hours of a view's history, start-up included", *costs)
