"""`plumewatch export`."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from plumewatch.errors import InputError


def export(
    out: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    site: Annotated[
        Path | None,
        typer.Option(metavar="SITE.yaml", envvar="PLUMEWATCH_SITE", help="For its settings."),
    ] = None,
    data_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", show_default="plumewatch-data", help="That of `up`."),
    ] = None,
) -> None:
    """Write labelled alarms as footage that `plumewatch train` can fine-tune on."""
    from plumewatch.alarm_manager.database import Database
    from plumewatch.alarm_manager.export import Exporter
    from plumewatch.alarm_manager.records import Records
    from plumewatch.runtime.faults import Unavailable
    from plumewatch.runtime.settings import load_settings
    from plumewatch.runtime.site_file import read_site
    from plumewatch.runtime.store import open_store

    settings = load_settings(read_site(site).settings, {"data_dir": data_dir})
    url, file = settings.database_url.get_secret_value(), settings.data_dir / "alarms.sqlite"
    if not url and not file.is_file():
        raise InputError(f"{file} does not exist: give --data-dir, or set PLUMEWATCH_DATABASE_URL")
    try:
        if out.exists() and any(out.iterdir()):
            raise InputError(f"{out} is not empty")
        store = open_store(settings.media_url or str(settings.data_dir / "media"))
        with closing(Database(url or f"sqlite:///{quote(str(file))}")) as database:
            exporter = Exporter(Records(database), store, out)
            rows = exporter.run()
    except Unavailable as error:
        raise InputError(str(error)) from None
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}") from None

    for reason, count in exporter.left_out.items():
        typer.echo(f"left out {count}: {reason}", err=True)
    if not rows:
        raise InputError("no labelled alarm has frames to export")
    counts = Counter((row["split"], row["label"]) for row in rows)
    for split in ("train", "val"):
        typer.echo(f"{split}: {counts[split, 'smoke']} smoke, {counts[split, 'clear']} clear")
    typer.echo(f"wrote {out / 'sequences.jsonl'}")
