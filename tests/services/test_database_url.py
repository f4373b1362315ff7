"""The database's URL holds a password, which no message may show."""

import pytest

from plumewatch.alarm_manager.database import Database
from plumewatch.errors import InputError


@pytest.mark.parametrize("password", ["my@hunter2", "my@hunter2/x", "my@hunter2?x"])
def test_a_password_is_not_taken_for_the_host(password):
    with pytest.raises(InputError, match="%40") as caught:
        Database(f"postgresql://plumewatch:{password}@127.0.0.1/alarms")
    assert "hunter2" not in str(caught.value)
    Database(f"postgresql://plume@watch:{password.replace('@', '%40')}@127.0.0.1/alarms").close()
