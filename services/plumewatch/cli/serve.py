"""`plumewatch serve` and `plumewatch up`."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import quote

import typer

from plumewatch.cli.options import Models
from plumewatch.errors import InputError
from plumewatch.inference.bundle import SHIPPED, Bundle

if TYPE_CHECKING:
    from plumewatch.runtime.settings import Settings
    from plumewatch.runtime.site import Site

Host = Annotated[str | None, typer.Option(show_default="127.0.0.1", help="The address to bind.")]
HttpPort = Annotated[int | None, typer.Option(min=1, max=65535, show_default="8080")]
GrpcPort = Annotated[int | None, typer.Option(min=1, max=65535, show_default="50051")]

# Without these, a service would quietly use a back end that no other process can see.
_CLUSTER_SETTINGS = {
    "ingest": [],
    "tube-builder": ["triton_address"],
    "quadtree": ["triton_address"],
    "alarm-manager": ["database_url"],
}
_REAL_SITE_SETTINGS = ("kafka_brokers", "media_url", "database_url", "canary_ping_url")


def serve(
    name: Annotated[
        Literal["ingest", "tube-builder", "quadtree", "alarm-manager"], typer.Argument()
    ],
    site: Annotated[
        Path | None,
        typer.Option(
            metavar="SITE.yaml",
            envvar="PLUMEWATCH_SITE",
            help="Ingest and the alarm manager need it.",
        ),
    ] = None,
    host: Host = None,
    http_port: HttpPort = None,
    grpc_port: GrpcPort = None,
    models: Models = SHIPPED,
) -> None:
    """Run one service of a cluster, on Kafka, Triton, S3 and PostgreSQL."""
    from plumewatch.cli.wiring import run_services
    from plumewatch.runtime.settings import variable
    from plumewatch.runtime.site_file import read_site

    described = read_site(site)
    options = {"host": host, "http_port": http_port, "grpc_port": grpc_port}
    settings = _settings(described, options)
    needed = ["kafka_brokers", "media_url", *_CLUSTER_SETTINGS[name]]
    missing = [variable(setting) for setting in needed if not getattr(settings, setting)]
    if name in ("ingest", "alarm-manager") and not site:
        missing.append("PLUMEWATCH_SITE")
    if missing:
        raise InputError(f"{name} needs {', '.join(missing)}; `plumewatch up` needs no servers")
    run_services([name], described, settings, Bundle(models))


def up(
    site: Annotated[
        Path | None,
        typer.Argument(metavar="[SITE.yaml]", envvar="PLUMEWATCH_SITE", help="The cameras."),
    ] = None,
    data_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            show_default="plumewatch-data",
            help="Alarms and media are kept here.",
        ),
    ] = None,
    host: Host = None,
    http_port: HttpPort = None,
    grpc_port: GrpcPort = None,
    simulate: Annotated[
        bool,
        typer.Option(
            "--simulate", help="Watch five simulated cameras on three towers, which see one fire."
        ),
    ] = False,
    models: Models = SHIPPED,
) -> None:
    """Run all four services in one process, with no server to install."""
    from pydantic import SecretStr

    from plumewatch.cli.simulated_site import simulated_site
    from plumewatch.cli.wiring import SERVICES, run_services
    from plumewatch.runtime.site_file import read_site

    if site and simulate:
        raise InputError("give a site file or --simulate, not both")
    with ExitStack() as held:
        described = simulated_site(held) if simulate else read_site(site)
        options = {"host": host, "http_port": http_port, "grpc_port": grpc_port}
        if simulate:
            # A simulated fire must not reach the records that the environment names.
            data_dir = data_dir or Path(held.enter_context(TemporaryDirectory()))
            options |= dict.fromkeys(_REAL_SITE_SETTINGS, "")
        settings = _settings(described, options | {"data_dir": data_dir})
        held.enter_context(_locked(settings.data_dir))
        settings.media_url = settings.media_url or str(settings.data_dir / "media")
        database = quote(str(settings.data_dir / "alarms.sqlite"))
        settings.database_url = settings.database_url or SecretStr(f"sqlite:///{database}")
        run_services(SERVICES, described, settings, Bundle(models))


def _settings(site: "Site", options: Mapping[str, object]) -> "Settings":
    """Mistakes in access are refused here, before any back end is touched."""
    from plumewatch.runtime.access_gate import Gate
    from plumewatch.runtime.settings import load_settings
    from plumewatch.runtime.tls import Certificate

    settings = load_settings(site.settings, options)
    Gate(settings)
    Certificate.of(settings)
    return settings


def _locked(folder: Path) -> AbstractContextManager[object]:
    """The lock ends with the process, however that ends."""
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(folder / "up.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder} is in use by another `plumewatch up`") from None
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
