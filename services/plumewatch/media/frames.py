"""What every source is, and what it yields."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from threading import Event
from typing import Self, TypeAlias

from plumewatch.media.pictures import Size, decode_preview
from plumewatch.vision.arrays import Array

Report: TypeAlias = Callable[[str], None]
"""Hears of problems that do not stop a source."""


@dataclass(frozen=True)
class Frame:
    """A frame that is worth screening, still compressed."""

    index: int
    """Its number among all the frames of its source, from 0."""
    time_s: float
    picture: bytes
    """For `decode_picture`."""
    lead_in: Callable[[], bytes] | None = None
    """Video only: packs the 3 s that end with this frame, for `decode_lead_in`."""
    preview: tuple[Array, Size] | None = field(default=None, compare=False)
    """What `decode_preview` gives, if the source has had to check the picture."""

    def previewed(self) -> tuple[Array, Size]:
        return self.preview or decode_preview(self.picture)


class Source(ABC):
    """Frames in time order. Iterate once, inside `with`."""

    live = False
    is_down = False
    """A camera has failed, and has not yet been reached again."""

    def __init__(self, name: str) -> None:
        self.name = name
        """As the user gave it, less any password."""
        self.duration_s: float | None = None
        self.frame_count = 0
        """As a video's header has it, if it does."""
        self.notes: list[str] = []
        """What was assumed about the input."""
        self.dropped = 0
        """How many frames a camera has lost because they were not taken in time."""
        self._stopped = Event()

    @abstractmethod
    def _frames(self) -> Iterator[Frame]: ...

    def __iter__(self) -> Iterator[Frame]:
        for frame in self._frames():
            if self._stopped.is_set():
                return
            yield frame

    def stop(self) -> None:
        """Ends the iteration. Any thread may call it."""
        self._stopped.set()

    def close(self) -> None:
        self.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
