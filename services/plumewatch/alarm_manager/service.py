"""The alarm manager service."""

from functools import partial
from threading import Event

from plumewatch.alarm_manager.api import AlarmApi
from plumewatch.alarm_manager.confirmation import FORGOTTEN_AFTER_S
from plumewatch.alarm_manager.database import Database
from plumewatch.alarm_manager.follow_up import follow_up
from plumewatch.alarm_manager.raising import Raiser
from plumewatch.alarm_manager.records import Records
from plumewatch.alarm_manager.routes import alarm_routes
from plumewatch.alarm_manager.rules import Rule
from plumewatch.alarm_manager.verdict_log import VerdictLog
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.service import Service, every
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.store import MediaStore
from plumewatch.runtime.topics import SEGMENTATIONS, VERDICTS
from plumewatch.v1 import alarms_pb2
from plumewatch.v1.alarms_pb2_grpc import add_AlarmServiceServicer_to_server


def alarm_manager_service(
    rule: Rule, settings: Settings, database: Database, store: MediaStore, bus: Bus, stopping: Event
) -> Service:
    records, raiser = Records(database), Raiser(database, rule)
    api = AlarmApi(records, store, stopping)
    # The latest keyframe that can still be judged needs the verdicts from before it.
    verdict_life_s = settings.working_hours * 3600 + FORGOTTEN_AFTER_S
    return Service(
        alarms_pb2.DESCRIPTOR,
        partial(add_AlarmServiceServicer_to_server, api),
        workers={
            "verdicts": partial(bus.consume, VERDICTS, raiser.take_verdict),
            "follow-up": every(0.2, partial(follow_up, records, store, bus)),
            "segmentations": partial(bus.consume, SEGMENTATIONS, raiser.take_segmentation),
            "verdict retention": every(120, lambda _: VerdictLog(database).expire(verdict_life_s)),
        },
        routes=alarm_routes(api),
    )
