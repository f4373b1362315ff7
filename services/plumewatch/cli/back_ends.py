"""The back ends that the settings choose. Each is made when a service first asks for it."""

import uuid
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.inference.priority import SpareInference
from plumewatch.quadtree.networks import CLASSIFIER, SEGMENTER
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.local_bus import LocalBus
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.store import WORKING, ListableStore, open_store
from plumewatch.tube_builder.detector import MODEL as DETECTOR

if TYPE_CHECKING:
    from plumewatch.alarm_manager.database import Database


class BackEnds:
    def __init__(self, settings: Settings, bundle: Bundle, closing: ExitStack) -> None:
        self.settings, self.bundle, self._closing = settings, bundle, closing
        self.probes: dict[str, Callable[[], None]] = {}
        """The checks of readiness, for the back ends that are in use."""

    @cached_property
    def bus(self) -> Bus:
        bus: Bus
        if self.settings.kafka_brokers:
            from plumewatch.runtime.kafka_bus import KafkaBus
            from plumewatch.runtime.kafka_cluster import KafkaCluster

            bus = KafkaBus(KafkaCluster(self.settings))
        else:
            bus = LocalBus(self.settings.data_dir / "events.sqlite")
        self.probes["events"] = bus.check
        self._closing.callback(bus.close)
        return bus

    @cached_property
    def store(self) -> ListableStore:
        store, key = open_store(self.settings.media_url), f"{WORKING}/{uuid.uuid4().hex}.probe"

        def probe() -> None:
            # Only a write shows a full disk or a read-only key.
            store.put(key, b"ready?")
            store.delete(key)

        self.probes["media"] = probe
        return store

    @cached_property
    def inference(self) -> Inference:
        settings = self.settings
        if settings.triton_address:
            from plumewatch.inference.triton import TritonInference

            triton = TritonInference(self.bundle, settings.triton_address, settings.triton_ca_file)
            self.probes["inference"] = triton.check
            return triton
        from plumewatch.inference.embedded import OnnxInference

        embedded = OnnxInference(self.bundle, settings.threads)
        pair = self.bundle.encoder_model, self.bundle.verifier_model
        embedded.load(DETECTOR, *pair, CLASSIFIER, SEGMENTER)
        return embedded

    @cached_property
    def spare_inference(self) -> SpareInference:
        return SpareInference(self.inference)

    @cached_property
    def database(self) -> "Database":
        from plumewatch.alarm_manager.database import Database

        database = Database(self.settings.database_url.get_secret_value())
        self.probes["records"] = database.check
        self._closing.callback(database.close)
        return database
