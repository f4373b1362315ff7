import shutil
from contextlib import closing

import pytest

from plumewatch.alarm_manager.database import Database
from plumewatch.runtime.store import FolderStore
from tests.alarms.region import Region


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Copying it is quicker than migrating again."""
    path = tmp_path_factory.mktemp("empty") / "alarms.sqlite"
    with closing(Database(f"sqlite:///{path}")) as database:
        database.check()
    return path


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path / "media")


@pytest.fixture
def region_of(empty_database, tmp_path, store, request):
    def region_of(*cameras, **site):
        path = shutil.copy(empty_database, tmp_path / "alarms.sqlite")
        database = Database(f"sqlite:///{path}")
        request.addfinalizer(database.close)
        return Region(database, list(cameras), store, **site)

    return region_of
