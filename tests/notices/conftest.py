from functools import partial

import pytest
from sqlalchemy import event

from plumewatch.alarm_manager.database import Database
from plumewatch.runtime.store import FolderStore
from tests.notices.agency import Agency
from tests.notices.receivers import SECRET, Hook, MailServer


@pytest.fixture
def database(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/alarms.sqlite")
    # A timeline makes thousands of commits, and need not survive a power cut.
    event.listen(database._engine, "connect", lambda db, _: db.execute("PRAGMA synchronous = OFF"))
    yield database
    database.close()


@pytest.fixture
def open_agency(database, tmp_path, monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", SECRET)
    return partial(Agency, database, FolderStore(tmp_path / "media"))


@pytest.fixture
def hook():
    with Hook() as server:
        yield server


@pytest.fixture
def smtp():
    with MailServer() as server:
        yield server
