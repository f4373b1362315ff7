"""Runs `detect` over its sources, and says what it finds."""

import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import datetime, timedelta
from pathlib import Path
from threading import Lock
from weakref import WeakSet

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from plumewatch.alarm_manager.confirmation import Fire
from plumewatch.alarm_manager.evidence import annotated_jpeg, looping_gif
from plumewatch.alarm_manager.rules import Rule
from plumewatch.errors import InputError
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.media.sources import Source, open_source, source_name
from plumewatch.media.urls import parse_url
from plumewatch.pipeline import Pipeline, alarms
from plumewatch.runtime.store import MediaStore
from plumewatch.tube_builder.detector import MODEL as DETECTOR
from plumewatch.v1.events_pb2 import VerdictEvent
from plumewatch.vision.boxes import whole_pixels


class DetectRun:
    def __init__(
        self, bundle: Bundle, rule: Rule, interval_s: float | None, as_json: bool, out: Path | None
    ) -> None:
        self._bundle = bundle
        self._rule = rule
        self._inference = OnnxInference(bundle)
        bundle.check_pair()
        self._inference.load(DETECTOR, bundle.encoder_model, bundle.verifier_model)
        self._interval_s = interval_s
        self._as_json = as_json
        self._out = out
        self._all_good = True
        self._is_stopping = False
        self._open: WeakSet[Source] = WeakSet()
        self._speaking = Lock()
        console = Console(stderr=True)
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            redirect_stdout=Console().is_terminal,
            disable=not console.is_terminal,
        )

    def run(self, sources: list[str]) -> bool:
        """Whether every input could be used."""
        # A camera never ends, so each is watched beside the others. Files take turns.
        groups = [[source] for source in sources if parse_url(source)]
        groups.append([source for source in sources if not parse_url(source)])
        with self._progress, ThreadPoolExecutor(len(groups)) as pool:
            try:
                for done in as_completed([pool.submit(self._watch_each, g) for g in groups]):
                    done.result()
            finally:
                self._is_stopping = True
                for source in list(self._open):
                    source.stop()
        return self._all_good

    def _watch_each(self, arguments: list[str]) -> None:
        for argument in arguments:
            if not self._is_stopping:
                self._watch(argument)

    def _watch(self, argument: str) -> None:
        name = source_name(argument)

        def report(problem: str) -> None:
            self._all_good = False
            self._warn(f"{name}: {problem}")

        try:
            with open_source(argument, self._interval_s, report) as source:
                self._open.add(source)
                if self._is_stopping:
                    return
                for note in source.notes:
                    self._warn(f"{name}: {note}")
                pipeline = Pipeline(self._inference, self._bundle)
                verdicts = self._counted(source, pipeline.verdicts(source, report))
                count = 0
                for fire in alarms(verdicts, self._rule):
                    count += 1
                    self._announce(source, fire)
                    self._save(source, fire, pipeline.store)
            found = {0: "no alarm", 1: "1 alarm"}.get(count, f"{count} alarms")
            span = f" in {_clock(source.duration_s)}" if source.duration_s else ""
            self._say(f"{name}: {found}{' until stopped' if self._is_stopping else span}")
        except InputError as error:
            report(str(error))

    def _counted(self, source: Source, verdicts: Iterator[VerdictEvent]) -> Iterator[VerdictEvent]:
        task = self._progress.add_task(source.name, total=source.duration_s or None)
        count = moves = 0
        try:
            for verdict in verdicts:
                count, moves = count + 1, moves + verdict.keyframe.moved
                self._progress.update(task, completed=verdict.keyframe.picture.time_s)
                yield verdict
        finally:
            self._progress.remove_task(task)
        if moves > (count - 1) / 2 and Path(source.name).is_dir():
            raise InputError(
                "these stills show different scenes, but a folder is read as one camera's view: "
                "to judge each by itself, name the files instead"
            )

    def _announce(self, source: Source, fire: Fire) -> None:
        seen = fire.first
        confidence = self._rule.confidence(seen.score)
        frame, box = seen.verdict.keyframe.frame, list(whole_pixels(seen.box_xyxy))
        if self._as_json:
            line = {"source": source.name, "frame": frame, "time_s": round(seen.time_s, 3)}
            line |= {"kind": seen.kind, "box": box, "score": round(confidence, 2)}
            with self._speaking:
                print(json.dumps(line), flush=True)
        when = (
            f"{datetime.fromtimestamp(seen.time_s):%F %T}" if source.live else _clock(seen.time_s)
        )
        self._say(
            f"{source.name}: ALARM {seen.kind} at {when} (frame {frame}), "
            f"box {box}, score {confidence:.2f}"
        )

    def _save(self, source: Source, fire: Fire, store: MediaStore) -> None:
        if not self._out:
            return
        label = re.sub(r"\W+", "-", Path(source.name).stem, flags=re.ASCII).strip("-")[:40]
        # The id's ends keep sources with one name, and fires in one frame, apart.
        stem = f"{label or 'source'}-{fire.first.verdict.keyframe.frame:06}-{fire.id[-8:]}"
        try:
            (self._out / f"{stem}.jpg").write_bytes(annotated_jpeg(store, fire.first))
            (self._out / f"{stem}.gif").write_bytes(looping_gif(store, fire.first))
            self._say(f"  saved {self._out / stem}.jpg and .gif")
        except OSError as error:
            # A full disk must not stop the watch.
            self._all_good = False
            self._warn(f"{self._out}: cannot save the alarm's pictures: {error.strerror}")

    def _say(self, line: str) -> None:
        if not self._as_json:
            with self._speaking:
                print(line, flush=True)

    def _warn(self, line: str) -> None:
        self._progress.console.out(f"plumewatch: {line}", highlight=False)


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
