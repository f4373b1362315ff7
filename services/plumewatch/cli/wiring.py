"""Connects each service to its back ends, and runs it."""

import signal
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import replace
from threading import Event

from plumewatch.alarm_manager.rules import Rule
from plumewatch.cli.back_ends import BackEnds
from plumewatch.errors import InputError
from plumewatch.inference.bundle import Bundle
from plumewatch.pipeline import Pipeline, alarms
from plumewatch.runtime import process
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.logs import set_up_logs
from plumewatch.runtime.messages import KINDS, box_message, duration
from plumewatch.runtime.metrics import gauge
from plumewatch.runtime.service import Service
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.site import Site
from plumewatch.v1.events_pb2 import VerdictEvent
from plumewatch.v1.tubes_pb2 import ConfirmedFire

_RUNNING = gauge("running", "1 for each service in this process.", "component", "bundle")


def run_services(names: Collection[str], site: Site, settings: Settings, bundle: Bundle) -> None:
    """Until SIGTERM or Ctrl-C. A second one ends the process at once."""
    stopping = Event()

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stopping.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    set_up_logs(settings.log_level)
    bundle = replace(bundle, encoder=settings.encoder, verifier=settings.verifier)
    bundle.check_pair()
    for name in names:
        _RUNNING.labels(name, bundle.version).set(1)
    with ExitStack() as closing:
        back_ends = BackEnds(settings, bundle, closing)
        try:
            services = [SERVICES[name](back_ends, site, stopping) for name in names]
        except Unavailable as error:
            raise InputError(str(error)) from None
        process.run(services, back_ends.probes, settings, stopping)


def _ingest(back: BackEnds, site: Site, _: Event) -> Service:
    from plumewatch.ingest.service import ingest_service

    return ingest_service(site.cameras, back.settings, back.store, back.bus)


def _tube_builder(back: BackEnds, *_: object) -> Service:
    from plumewatch.tube_builder.service import tube_builder_service
    from plumewatch.tube_builder.verify import Stages

    rule, spare = Rule.of(back.bundle), back.spare_inference

    def fires(verdicts: list[VerdictEvent]) -> list[ConfirmedFire]:
        return [
            ConfirmedFire(
                frame=seen.verdict.keyframe.frame,
                time=duration(seen.time_s),
                box=box_message(seen.box_xyxy),
                kind=KINDS[seen.kind],
                score=rule.confidence(seen.score),
            )
            for seen in (fire.first for fire in alarms(verdicts, rule))
        ]

    stages = Stages(
        lambda frames, report: Pipeline(spare, back.bundle).verdicts(frames, report),
        fires,
        rule.in_a_row,
    )
    return tube_builder_service(
        back.bundle, back.inference, spare, back.store, back.bus, stages, back.settings.max_calls
    )


def _alarm_manager(back: BackEnds, site: Site, stopping: Event) -> Service:
    from plumewatch.alarm_manager.service import alarm_manager_service

    return alarm_manager_service(
        back.bundle, site, back.settings, back.database, back.store, back.bus, stopping
    )


def _quadtree(back: BackEnds, *_: object) -> Service:
    from plumewatch.quadtree.service import quadtree_service

    return quadtree_service(
        back.bundle, back.spare_inference, back.store, back.bus, back.settings.max_calls
    )


SERVICES: dict[str, Callable[[BackEnds, Site, Event], Service]] = {
    "ingest": _ingest,
    "tube-builder": _tube_builder,
    "quadtree": _quadtree,
    "alarm-manager": _alarm_manager,
}
