"""Each camera's state, kept in the media store so that any replica can list or resume it."""

from contextlib import suppress

from google.protobuf.message import DecodeError

from plumewatch.runtime.store import MediaStore
from plumewatch.v1.ingest_pb2 import CameraCheckpoint


def load_checkpoint(store: MediaStore, camera: str) -> CameraCheckpoint:
    # Without one, a camera only has its history to build again.
    with suppress(FileNotFoundError, DecodeError):
        return CameraCheckpoint.FromString(store.get(_key(camera)))
    return CameraCheckpoint()


def save_checkpoint(store: MediaStore, camera: str, checkpoint: CameraCheckpoint) -> None:
    store.put(_key(camera), checkpoint.SerializeToString())


def _key(camera: str) -> str:
    return f"state/cameras/{camera}"
