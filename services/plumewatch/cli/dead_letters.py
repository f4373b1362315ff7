"""`plumewatch dead-letters`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from plumewatch.errors import InputError


def dead_letters(
    action: Annotated[
        Literal["list", "replay", "discard"],
        typer.Argument(help="Print each as JSON, send all back to their topics, or drop all."),
    ],
    site: Annotated[
        Path | None,
        typer.Option(metavar="SITE.yaml", envvar="PLUMEWATCH_SITE", help="For its settings."),
    ] = None,
) -> None:
    """Inspect or replay the events that a cluster's services set aside."""
    from plumewatch.runtime.dead_letters import described, replay, waiting_letters
    from plumewatch.runtime.faults import Unavailable
    from plumewatch.runtime.kafka_cluster import KafkaCluster
    from plumewatch.runtime.logs import set_up_logs
    from plumewatch.runtime.settings import load_settings
    from plumewatch.runtime.site_file import read_site

    settings = load_settings(read_site(site).settings, {})
    if not settings.kafka_brokers:
        raise InputError("dead letters are kept in Kafka: set PLUMEWATCH_KAFKA_BROKERS")
    set_up_logs(settings.log_level)
    cluster = KafkaCluster(settings)
    try:
        if action == "replay":
            typer.echo(f"replayed {replay(cluster)}")
            return
        for letter in waiting_letters(cluster, settle=action == "discard"):
            typer.echo(json.dumps(described(letter)))
    except Unavailable as error:
        raise InputError(str(error)) from None
