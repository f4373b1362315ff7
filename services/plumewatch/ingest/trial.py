"""Tries a camera once, as ingest would read it."""

import time
from datetime import timedelta

from plumewatch.errors import InputError
from plumewatch.ingest.patrol import Patrol, lookalikes, read_references
from plumewatch.ingest.watcher import WatchedFolder
from plumewatch.media.frames import Frame
from plumewatch.media.pictures import decode_preview
from plumewatch.media.sources import open_source
from plumewatch.runtime.site import Camera


def try_camera(camera: Camera) -> str:
    """What was found. Raises InputError, naming the field, if the camera cannot be used."""
    references = read_references(camera)
    for first, second in lookalikes(references):
        raise InputError(f"views {first} and {second}: their references show the same scene")
    if camera.push:
        return f"takes frames at /api/v1/cameras/{camera.name}/frames"
    picture, origin = _pull(camera) if camera.url else _newest_file(camera)
    width, height = decode_preview(picture)[1]
    found = f"{width}x{height} {origin}"
    if references:
        view = Patrol(references).view_of(Frame(0, 0, picture))
        found += f", at view {view}" if view else ", matching no view's reference just now"
    return found


def _pull(camera: Camera) -> tuple[bytes, str]:
    url = camera.url_with_login()
    try:
        with open_source(url, camera.interval_s, lambda _: None) as source:
            frame = next(iter(source))
    except InputError as error:
        raise InputError(camera.redact(f"url: {error}")) from None
    return frame.picture, "video" if frame.lead_in else "snapshots"


def _newest_file(camera: Camera) -> tuple[bytes, str]:
    folder = WatchedFolder(camera.watch)
    cause = "it holds no still yet"
    # The very newest may still be uploading.
    for file in folder.files()[:-3:-1]:
        age = timedelta(seconds=round(max(0, time.time() - file.modified_s)))
        try:
            return folder.read(file), f"stills, the newest {age} old"
        except InputError as error:
            cause = f"{file.key!r}: {error}"
    raise InputError(f"watch: {camera.watch}: {cause}")
