"""How to reach Kafka, and the topics that must be there."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import (
    KafkaError,
    KafkaTimeoutError,
    MessageSizeTooLargeError,
    TopicAlreadyExistsError,
)

from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.topics import DEAD_LETTERS, TOPICS

TIMEOUT_MS = 15_000
_DAY_MS = 24 * 3600 * 1000
# A dead letter wraps an event that may itself be as large as a topic takes.
_EVENT_BYTES, _LETTER_BYTES = 2**20, 2**21


class KafkaCluster:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._connection = _connection(settings)

    def full_name(self, topic: str) -> str:
        return f"{self._settings.kafka_prefix}.{topic}"

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except MessageSizeTooLargeError:
            raise ValueError(f"an event may be at most {_EVENT_BYTES} bytes") from None
        except (KafkaError, OSError) as error:
            raise Unavailable(f"Kafka at {self._settings.kafka_brokers}: {error}") from None

    def admin(self) -> KafkaAdminClient:
        try:
            return KafkaAdminClient(**self._connection)
        except KafkaTimeoutError:
            # The library gives this one error for all three causes.
            raise ConnectionError(
                "no answer, or it refused our TLS or SASL settings "
                "(PLUMEWATCH_LOG_LEVEL=debug shows which)"
            ) from None

    def producer(self) -> KafkaProducer:
        return KafkaProducer(
            **self._connection,
            acks="all",
            # Repeats are harmless, and an idempotent producer can fail for good after an outage.
            enable_idempotence=False,
            max_in_flight_requests_per_connection=1,
            allow_auto_create_topics=False,
            max_request_size=_LETTER_BYTES,
            max_block_ms=TIMEOUT_MS,
            delivery_timeout_ms=TIMEOUT_MS + 1000,
        )

    def consumer(self, topic: str) -> KafkaConsumer:
        """A member of the topic's one group, which bears the topic's name."""
        return KafkaConsumer(
            **self._connection,
            group_id=self.full_name(topic),
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
            # A dead replica's share moves after this, and one more heartbeat.
            session_timeout_ms=10_000,
            heartbeat_interval_ms=2000,
            # Little is fetched ahead, since events are taken one by one.
            max_partition_fetch_bytes=16 * 1024,
            metrics_enabled=False,
        )

    def create_topics(self) -> None:
        """Topics that exist are left as they are, so a cluster's owner may create them first."""
        with closing(self.admin()) as admin:
            present = set(admin.list_topics())
            replicas = min(3, len(admin.describe_cluster()["brokers"]))
            for name in TOPICS:
                if self.full_name(name) not in present:
                    self._create(admin, name, replicas)

    def _create(self, admin: KafkaAdminClient, name: str, replicas: int) -> None:
        dead = name == DEAD_LETTERS.name
        topic = {
            "num_partitions": 1 if dead else self._settings.kafka_partitions,
            "replication_factor": replicas,
            "configs": {
                "min.insync.replicas": str(max(1, replicas - 1)),
                "retention.ms": str((30 if dead else 7) * _DAY_MS),
                "max.message.bytes": str(_LETTER_BYTES if dead else _EVENT_BYTES),
            },
        }
        with suppress(TopicAlreadyExistsError):
            admin.create_topics({self.full_name(name): topic}, wait_for_metadata=True)


def _connection(settings: Settings) -> dict[str, Any]:
    files = {
        "ssl_cafile": settings.kafka_ca_file,
        "ssl_certfile": settings.kafka_cert_file,
        "ssl_keyfile": settings.kafka_key_file,
    }
    # A password crosses the network in the clear only when that is asked for by name.
    implied = "SASL_SSL" if settings.kafka_username else "SSL" if any(files.values()) else None
    connection = {
        "bootstrap_servers": [broker.strip() for broker in settings.kafka_brokers.split(",")],
        "client_id": "plumewatch",
        "request_timeout_ms": TIMEOUT_MS,
        "bootstrap_timeout_ms": 5000,
        "reconnect_backoff_max_ms": 2000,
        "security_protocol": settings.kafka_security_protocol or implied or "PLAINTEXT",
        **{name: str(path) for name, path in files.items() if path},
    }
    if settings.kafka_username:
        connection["sasl_mechanism"] = settings.kafka_sasl_mechanism
        connection["sasl_plain_username"] = settings.kafka_username
        connection["sasl_plain_password"] = settings.kafka_password.get_secret_value()
    return connection
