"""Faults in a seeded order, each striking while a fire's frames are on their way."""

import os
import random
from itertools import product
from statistics import median

from tests.chaos.cluster import CHECKS, ONE_OF_EACH, Cluster
from tests.chaos.promises import check_promises, errors_logged, report
from tests.chaos.striking import drained, frozen, killed, strike
from tests.chaos.world import World

REPLICAS = dict.fromkeys(ONE_OF_EACH, 2) | {"quadtree": 1}
FAULTS = [*product([killed, frozen], [*CHECKS, *REPLICAS]), *product([drained], REPLICAS)]
SEED = int(os.environ.get("CHAOS_SEED", "1"))
# Kafka drops a silent consumer after 10 s, and PostgreSQL a silent transaction after 20 s.
LONGEST_HOLD_S = {killed: 12, frozen: 24, drained: 1}


def test_many_faults(stack, tmp_path):
    count, chance, faults = int(os.environ.get("CHAOS_FAULTS", "100")), random.Random(SEED), []
    while len(faults) < count:
        faults += chance.sample(FAULTS, len(FAULTS))
    world = stack.enter_context(World(polled=max(1, count // 10), pushing=count))
    cluster = Cluster(stack, tmp_path, world, REPLICAS)
    world.start_operator(cluster["alarm-manager"])

    recoveries_s, unlit = [], list(world.cameras.values())
    for number, (fault, target) in enumerate(faults[:count]):
        if number % 10 == 3 and unlit:
            unlit.pop().ignite(lasting_s=120)
        hold_s = chance.uniform(0, LONGEST_HOLD_S[fault])
        recoveries_s.append(strike(cluster, chance, fault, target, hold_s))

    alarms = check_promises(world, cluster.services, cluster["alarm-manager"][0])
    report(
        seed=SEED,
        faults=count,
        fires=len(world.fires()),
        alarms=len(alarms),
        acknowledged=len(world.acknowledged),
        repeated_notices=sum(sum(each.values()) - 1 for each in world.notices.values()),
        median_recovery_s=round(median(recoveries_s), 1),
        longest_recovery_s=round(max(recoveries_s), 1),
    )
    assert errors_logged(cluster.services) == []
