"""The events that wait in one process's queues, kept in an SQLite file so as to outlive a crash."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plumewatch.runtime.faults import Unavailable

# The exclusive lock keeps a second process out, and needs no file that a full disk could refuse.
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT, key TEXT, published_s REAL, payload BLOB,
    begun INTEGER DEFAULT 0
);
"""


class Journal:
    """For one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._settled: list[int] = []
        with self._disk():
            self._db = sqlite3.connect(path, 2, isolation_level=None, check_same_thread=False)
            self._db.executescript(_SCHEMA)

    def waiting(self) -> list[tuple[int, str, str]]:
        """The id, topic and key of each event, oldest first."""
        with self._disk():
            return self._db.execute("SELECT id, topic, key FROM events ORDER BY id").fetchall()

    def add(self, topic: str, key: str, published_s: float, payload: bytes, sync: bool) -> int:
        """With `sync`, the event outlives a power cut too."""
        with self._disk():
            self._db.execute(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
            row = topic, key, published_s, payload
            added = self._db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, 0)", row)
            return added.lastrowid or 0

    def begin(self, event_id: int) -> tuple[float, bytes, int]:
        """When it was published, the event, and how often the process has died with it in hand."""
        with self._disk():
            query = "SELECT published_s, payload, begun FROM events WHERE id = ?"
            published_s, payload, crashes = self._db.execute(query, (event_id,)).fetchone()
        self._note("UPDATE events SET begun = begun + 1 WHERE id = ?", event_id)
        return published_s, payload, crashes

    def put_back(self, event_id: int) -> None:
        self._note("UPDATE events SET begun = 0 WHERE id = ?", event_id)

    def settle(self, event_id: int) -> None:
        """A full disk refuses even this, so it is then left for the next time."""
        self._settled.append(event_id)
        while self._settled and self._note("DELETE FROM events WHERE id = ?", self._settled[-1]):
            self._settled.pop()

    def close(self) -> None:
        if self._settled:
            self.settle(self._settled.pop())
        self._db.close()

    def _note(self, statement: str, event_id: int) -> bool:
        with suppress(sqlite3.Error):
            self._db.execute("PRAGMA synchronous = NORMAL")
            self._db.execute(statement, (event_id,))
            return True
        return False

    @contextmanager
    def _disk(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            is_taken = "locked" in str(error)
            cause = "another `plumewatch up` is using this folder" if is_taken else error
            raise Unavailable(f"{self._path}: {cause}") from None
