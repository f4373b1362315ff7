"""The two pictures by which a person judges an alarm."""

import io
from collections.abc import Iterator
from contextlib import suppress

import PIL.Image

from plumewatch.alarm_manager.confirmation import Sighting
from plumewatch.media.pictures import decode_lead_in, decode_picture
from plumewatch.runtime.store import MediaStore
from plumewatch.v1.events_pb2 import KeyframeEvent
from plumewatch.vision.arrays import Image
from plumewatch.vision.boxes import grown
from plumewatch.vision.drawing import with_box
from plumewatch.vision.resizing import resize_to_width, size_of
from plumewatch.vision.tubes import window_around

_LOOP_WIDTH = 320
_LOOP_MINUTES = 12


def annotated_jpeg(store: MediaStore, sighting: Sighting) -> bytes:
    image = decode_picture(store.get(sighting.verdict.keyframe.picture.key))
    drawn = with_box(image, sighting.box_xyxy, f"{sighting.kind} {sighting.score:.2f}")
    output = io.BytesIO()
    PIL.Image.fromarray(drawn).save(output, "JPEG", quality=90)
    return output.getvalue()


def looping_gif(store: MediaStore, sighting: Sighting) -> bytes:
    """The place over the last minutes or, in video with no such past, the last seconds."""
    keyframe = sighting.verdict.keyframe
    is_fast = keyframe.lead_in_key and len(keyframe.history) < 2
    frames = (
        decode_lead_in(store.get(keyframe.lead_in_key)) if is_fast else _minutes(store, keyframe)
    )
    box = grown(sighting.box_xyxy, 0.02 * sighting.verdict.width)
    crops = [
        PIL.Image.fromarray(resize_to_width(frame[window_around(box, size_of(frame))], _LOOP_WIDTH))
        for frame in frames
    ]
    # The present is held, so that the eye finds where the loop ends.
    durations_ms = [100 if is_fast else 250] * (len(crops) - 1) + [900]
    output = io.BytesIO()
    crops[0].save(
        output, "GIF", save_all=True, append_images=crops[1:], duration=durations_ms, loop=0
    )
    return output.getvalue()


def _minutes(store: MediaStore, keyframe: KeyframeEvent) -> Iterator[Image]:
    for past in keyframe.history[-_LOOP_MINUTES:]:
        with suppress(FileNotFoundError):
            yield decode_picture(store.get(past.key))
    yield decode_picture(store.get(keyframe.picture.key))
