"""The alarm manager service."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Event

from fastapi import APIRouter

from plumewatch.alarm_manager.api import AlarmApi
from plumewatch.alarm_manager.canary import Canary
from plumewatch.alarm_manager.confirmation import FORGOTTEN_AFTER_S
from plumewatch.alarm_manager.console.pages import console_pages
from plumewatch.alarm_manager.console.routes import console_routes
from plumewatch.alarm_manager.coverage.service import Coverage
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.expiry import Expiry
from plumewatch.alarm_manager.follow_up import FollowUp
from plumewatch.alarm_manager.ledger import Ledger
from plumewatch.alarm_manager.muting.routes import exclusion_routes, silence_routes
from plumewatch.alarm_manager.names import LABELS
from plumewatch.alarm_manager.notices.service import Notices
from plumewatch.alarm_manager.raising import Raiser
from plumewatch.alarm_manager.records import Records
from plumewatch.alarm_manager.routes import alarm_routes
from plumewatch.alarm_manager.rules import Rule
from plumewatch.alarm_manager.verdict_log import VerdictLog
from plumewatch.inference.bundle import Bundle
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.canary import is_canary
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.metrics import gauge
from plumewatch.runtime.service import Service, every
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.site import Site
from plumewatch.runtime.store import MediaStore
from plumewatch.runtime.topics import SEGMENTATIONS, VERDICTS
from plumewatch.v1 import alarms_pb2
from plumewatch.v1.alarms_pb2_grpc import add_AlarmServiceServicer_to_server
from plumewatch.v1.events_pb2 import VerdictEvent

_EVIDENCE_SHARE = 0.5  # of media_gb
_RECENT = gauge("recent_alarms", "Alarms of the last 7 days, by operators' label.", "label")


def alarm_manager_service(
    bundle: Bundle,
    site: Site,
    settings: Settings,
    database: Database,
    store: MediaStore,
    bus: Bus,
    stopping: Event,
) -> Service:
    notices = Notices(site, database, store)
    coverage = Coverage(site, database, store, bus, notices.outbox)
    ledger = Ledger(database, site, notices.alarm_changed)
    raiser = Raiser(ledger, rules_by_view(bundle, site))
    canary = Canary(database, Rule.of(bundle), settings)
    api = AlarmApi(ledger, store, stopping)

    def take_verdict(event: VerdictEvent) -> None:
        (canary if is_canary(event.keyframe.view) else raiser).take_verdict(event)

    routes = APIRouter()
    own = alarm_routes(api), exclusion_routes(api), silence_routes(api)
    for router in (*own, notices.routes, coverage.routes, console_routes(site, settings)):
        routes.include_router(router)
    # The latest keyframe that can still be judged needs the verdicts from before it.
    verdict_life_s = settings.working_hours * 3600 + FORGOTTEN_AFTER_S
    expiry = Expiry(ledger, store, _EVIDENCE_SHARE * settings.media_gb * 1e9)
    return Service(
        alarms_pb2.DESCRIPTOR,
        partial(add_AlarmServiceServicer_to_server, api),
        workers={
            "verdicts": partial(bus.consume, VERDICTS, take_verdict),
            "follow-up": every(0.2, FollowUp(ledger, store, bus).run),
            "segmentations": partial(bus.consume, SEGMENTATIONS, raiser.take_segmentation),
            "held alarms": every(5, lambda _: raiser.release_held()),
            "verdict retention": every(120, lambda _: VerdictLog(database).expire(verdict_life_s)),
            "alarm retention": every(300, expiry.run),
            "alarm metrics": partial(_keep_counting, ledger),
            "canary ping": canary.ping,
            **notices.workers,
            **coverage.workers,
        },
        routes=routes,
        pages=console_pages(settings.tile_url),
    )


def rules_by_view(bundle: Bundle, site: Site) -> Callable[[str], Rule]:
    # Read now, so that a bundle that lacks a sensitivity stops the start and not a view.
    names = *site.views, *(camera.name for camera in site.cameras)
    levels = {site.sensitivity, *map(site.sensitivity_of, names)}
    rules = {level: Rule.of(bundle, level) for level in levels}
    return lambda view: rules[site.sensitivity_of(view)]


def _keep_counting(ledger: Ledger, stop: Event) -> None:
    def count(_: Event) -> None:
        counts = Records(ledger.database).count_labels(ledger.clock() - 7 * 86400)
        for label in LABELS:
            _RECENT.labels(label or "none").set(counts.get(label, 0))

    with suppress(Unavailable):
        count(stop)
    every(30, count)(stop)
