"""SQLite or PostgreSQL, brought up to date when first used."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import alembic.command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, Engine, Table, create_engine, event, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError, TimeoutError

from plumewatch.alarm_manager.tables import revisions
from plumewatch.errors import InputError
from plumewatch.runtime.faults import Unavailable

_MIGRATION_LOCK = int.from_bytes(b"plume")
# Alembic keeps its context in a global.
_ALEMBIC = Lock()
# Of two connections that switch a new file to WAL together, one fails instead of waiting.
_JOURNAL = Lock()
_POSTGRES_OPTIONS = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 10}


class Database:
    def __init__(self, url: str) -> None:
        self._engine = _engine(url)
        self._is_sqlite = self._engine.name == "sqlite"
        self._migrating, self._migrated = Lock(), False

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[Connection]:
        with self._migrating:
            if not self._migrated:
                self._migrate()
        with self._begin(writes) as connection:
            yield connection

    def insert_new(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An insert that leaves an existing row as it is."""
        if self._is_sqlite:
            return sqlite.insert(table).on_conflict_do_nothing()
        return postgresql.insert(table).on_conflict_do_nothing()

    def check(self) -> None:
        # Asking for a row's lock also fails on a standby, which takes no writes.
        with self.transaction(writes=False) as connection:
            connection.execute(select(revisions).with_for_update(skip_locked=True))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _begin(self, writes: bool) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                if self._is_sqlite:
                    # A writer that began as a reader would fail instead of waiting its turn.
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                elif writes:
                    # A replica that freezes must not keep the others from raising alarms.
                    connection.exec_driver_sql(
                        "SET LOCAL idle_in_transaction_session_timeout = '20s'"
                    )
                yield connection
        except (DataError, IntegrityError):
            raise
        except (DBAPIError, TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            raise Unavailable(f"the database: {cause}") from None

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "plumewatch.alarm_manager:migrations")
        with self._begin(writes=True) as connection:
            if not self._is_sqlite:
                # Replicas that start together take turns.
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            config.attributes["connection"] = connection
            try:
                with _ALEMBIC:
                    alembic.command.upgrade(config, "head")
            except CommandError as error:
                raise Unavailable(f"the database is from a newer Plumewatch: {error}") from None
        self._migrated = True


def _engine(text: str) -> Engine:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = make_url("unknown://")
    if url.get_backend_name() in ("postgresql", "postgres"):
        # The rest of such a password would be taken for the host, which errors quote.
        if re.match(r"[^:]+://[^:/]*:[^@]*@.*@", text):
            raise InputError("PLUMEWATCH_DATABASE_URL: write each @ in the password as %40")
        url = url.set(drivername="postgresql+psycopg")
        return create_engine(url, pool_pre_ping=True, connect_args=_POSTGRES_OPTIONS)
    if url.get_backend_name() != "sqlite" or not url.database:
        raise InputError("PLUMEWATCH_DATABASE_URL must be postgresql://... or sqlite:///FILE")
    engine = create_engine(url, connect_args={"timeout": 20, "isolation_level": None})
    event.listen(engine, "connect", _set_up_sqlite)
    return engine


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    with _JOURNAL:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
