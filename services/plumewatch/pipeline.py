"""Ingest, the tube builder and confirmation in a row, for one source and with no queue."""

from collections.abc import Callable, Iterable, Iterator

from plumewatch.alarm_manager.confirmation import Confirmer, Fire
from plumewatch.alarm_manager.rules import Rule
from plumewatch.errors import InputError
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.ingest.screener import Screener
from plumewatch.media.frames import Frame
from plumewatch.tube_builder.judge import Judge
from plumewatch.v1.events_pb2 import KeyframeEvent, VerdictEvent

# Confirmation looks back over a few verdicts, and its evidence needs their media.
_KEPT_KEYFRAMES = 4


class MemoryStore:
    def __init__(self) -> None:
        self._data: dict[str, bytes] = {}

    def put(self, key: str, data: bytes) -> None:
        self._data[key] = data

    def get(self, key: str) -> bytes:
        if key not in self._data:
            raise FileNotFoundError(key)
        return self._data[key]

    def delete(self, key: str) -> None:
        self._data.pop(key, None)

    def keep_only(self, events: list[KeyframeEvent]) -> None:
        named = {picture.key for event in events for picture in (event.picture, *event.history)}
        named |= {event.lead_in_key for event in events}
        self._data = {key: data for key, data in self._data.items() if key in named}


class Pipeline:
    def __init__(self, inference: Inference, bundle: Bundle) -> None:
        self.store = MemoryStore()
        self._screener = Screener("source", self.store)
        self._judge = Judge(inference, self.store, bundle, one_view=True)
        self._recent: list[KeyframeEvent] = []

    def verdicts(
        self, frames: Iterable[Frame], report: Callable[[str], None]
    ) -> Iterator[VerdictEvent]:
        """One for each keyframe. A damaged frame is reported and passed over."""
        passed_over: Frame | None = None

        def screened(frame: Frame, is_final: bool = False) -> KeyframeEvent | None:
            nonlocal passed_over
            try:
                event = self._screener.screen(frame, is_final)
            except InputError as error:
                report(f"frame {frame.index}: {error}")
                return None
            passed_over = None if event else frame
            return event

        yield from map(self._judged, filter(None, map(screened, frames)))
        # The last frame is the last chance to confirm a fire that starts near the end.
        if passed_over and (event := screened(passed_over, is_final=True)):
            yield self._judged(event)

    def _judged(self, event: KeyframeEvent) -> VerdictEvent:
        self._recent = [*self._recent, event][-_KEPT_KEYFRAMES:]
        self.store.keep_only(self._recent)
        return self._judge.judge(event)


def alarms(verdicts: Iterable[VerdictEvent], rule: Rule) -> Iterator[Fire]:
    """Each fire of a source, as soon as it is confirmed."""
    confirmer = Confirmer(rule)
    for verdict in verdicts:
        yield from confirmer.add(verdict)
    yield from confirmer.finish()
