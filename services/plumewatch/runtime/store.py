"""Where keyframes and evidence are kept. docs/storage.md describes the keys."""

import math
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from plumewatch.runtime.faults import Unavailable

WORKING = "working"
"""Keys below this expire. All others are kept."""

# Room for the database, the queues and the frames that come between two sweeps.
_RESERVE_BYTES, _RESERVE_SHARE = 1e9, 0.1
# Snapshots, thumbnails and bins. Only the system may read some, and others repeat every still.
_VOLUMES_OWN = re.compile(r"[.@#$]|lost\+found$|System Volume Information$")


class MediaStore(Protocol):
    def put(self, key: str, data: bytes) -> None:
        """Store `data` durably and whole, in place of what was there: a repeat is harmless."""

    def get(self, key: str) -> bytes:
        """Raises FileNotFoundError for a key that was never stored or has expired."""

    def delete(self, key: str) -> None:
        """A missing key is not an error."""


@dataclass(frozen=True, slots=True)
class Stored:
    key: str
    size: int
    modified_s: float
    target: str = ""
    """For a symbolic link, the key that it leads to."""


class ListableStore(MediaStore, Protocol):
    """Each method raises Unavailable when the disk or the server fails."""

    def list(self, folder: str = "") -> Iterator[Stored]:
        """Everything below `folder`, at any depth, in no particular order."""

    def shortfall(self) -> float:
        """How many bytes must go for the disk to have its reserve again. Often negative."""


def open_store(location: str) -> ListableStore:
    """`location` is a folder, or s3://BUCKET/PREFIX."""
    if location.startswith("s3://"):
        from plumewatch.runtime.s3 import S3Store

        return S3Store(location)
    return FolderStore(Path(location))


def evidence_key(alarm_id: str, name: str) -> str:
    return f"evidence/{alarm_id}/{name}"


def check_key(key: str) -> str:
    if {"", ".", ".."} & set(key.split("/")):
        raise ValueError(f"{key!r} is not a key of the media store")
    return key


class FolderStore:
    def __init__(self, root: Path) -> None:
        self._root = root

    def put(self, key: str, data: bytes) -> None:
        path = self._root / check_key(key)
        draft = path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise Unavailable(f"{self._root}: {error.strerror}") from error

    def get(self, key: str) -> bytes:
        with self._disk():
            return (self._root / check_key(key)).read_bytes()

    def delete(self, key: str) -> None:
        with self._disk():
            (self._root / check_key(key)).unlink(missing_ok=True)

    def list(self, folder: str = "") -> Iterator[Stored]:
        with self._disk(), suppress(FileNotFoundError), os.scandir(self._root / folder) as entries:
            for entry in entries:
                key = f"{folder}/{entry.name}".lstrip("/")
                if entry.is_dir(follow_symlinks=False):
                    if not _VOLUMES_OWN.match(entry.name):
                        yield from self.list(key)
                    continue
                with suppress(OSError):  # it has just gone, or is a broken link
                    if entry.is_file():
                        yield self._described(key, entry)

    def shortfall(self) -> float:
        with suppress(FileNotFoundError), self._disk():
            disk = shutil.disk_usage(self._root)
            return min(_RESERVE_BYTES, _RESERVE_SHARE * disk.total) - disk.free
        return -math.inf

    def check_writable(self) -> None:
        """As to rights only: a full disk may pass."""
        with self._disk():
            self._root.mkdir(parents=True, exist_ok=True)
        if not os.access(self._root, os.W_OK):
            raise Unavailable(f"{self._root}: it may not be written")

    def _described(self, key: str, entry: os.DirEntry[str]) -> Stored:
        status = entry.stat()
        if not entry.is_symlink():
            return Stored(key, status.st_size, status.st_mtime)
        modified_s = max(status.st_mtime, entry.stat(follow_symlinks=False).st_mtime)
        target = os.path.relpath(os.path.realpath(entry), self._root.resolve())
        return Stored(key, status.st_size, modified_s, target)

    @contextmanager
    def _disk(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise
        except OSError as error:
            raise Unavailable(f"{error.filename or self._root}: {error.strerror}") from error
