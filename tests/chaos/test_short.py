"""The part of the chaos tests that CI runs. Both tests share one cluster."""

import random
from contextlib import ExitStack, closing

import pytest

from plumewatch.runtime.kafka_bus import KafkaBus
from plumewatch.runtime.kafka_cluster import KafkaCluster
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.topics import DEAD_LETTERS, KEYFRAMES, TOPICS
from plumewatch.v1.events_pb2 import KeyframeEvent, Picture
from tests.chaos.cluster import Cluster
from tests.chaos.promises import check_promises
from tests.chaos.striking import killed, strike
from tests.chaos.world import World
from tests.stack.processes import eventually


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack, World(pushing=4) as world:
        cluster = Cluster(stack, tmp_path_factory.mktemp("chaos"), world, canary_interval_s=20)
        world.start_operator(cluster["alarm-manager"])
        yield cluster


def test_each_fire_has_one_alarm_and_its_notice_although_things_are_killed(cluster):
    chance = random.Random(1)
    for target in ("tube-builder", "postgres", "alarm-manager"):
        strike(cluster, chance, killed, target, hold_s=0)
    eventually(lambda: len(cluster.world.acknowledged) == 3)
    eventually(lambda: cluster.metric("canary_passed_timestamp_seconds"))
    check_promises(cluster.world, cluster.services, cluster["alarm-manager"][0])


def test_a_poison_event_on_any_topic_becomes_a_dead_letter_and_blocks_nothing(cluster):
    def dead(topic):
        return cluster.metric("events_total", topic=topic, outcome="dead")

    # The poison goes ahead of the next fire, in its partitions.
    camera = cluster.world.pushing[len(cluster.world.pushed_fires)]
    view, topics = f"{camera}/main", TOPICS.keys() - {DEAD_LETTERS.name}
    settings = Settings(kafka_brokers=cluster["kafka"][0].address)
    with closing(KafkaBus(KafkaCluster(settings))) as bus:
        for topic in topics:
            for key in (camera, view):
                bus.publish_bytes(topic, key, b"\xff not an event")
        lost = Picture(key="working/never-stored", time_s=1)
        bus.publish(KEYFRAMES, view, KeyframeEvent(id="lost", view=view, picture=lost))

    cluster.world.push_fire(cluster["ingest"])
    eventually(lambda: all(dead(topic) >= 2 + (topic == "late-keyframes") for topic in topics))
    check_promises(cluster.world, cluster.services, cluster["alarm-manager"][0])
    cluster.wait_until_sound()
