"""`plumewatch access`, and what a process refuses to start with."""

import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from plumewatch.errors import InputError
from plumewatch.runtime.access_file import Credential, Credentials, editing
from plumewatch.runtime.access_gate import Gate
from plumewatch.runtime.settings import Settings
from tests.access.people import PASSWORD, access, add_key, add_user
from tests.stack.deployments import PLUMEWATCH


def test_the_file_is_private_holds_no_secret_and_keeps_its_mode(file):
    key = add_key(file, "ridge camera", "push", "--camera", "ridge")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.chmod(0o640)
    add_user(file, "José O'Neil", "operator")
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    assert key[4:] not in file.read_text()
    assert PASSWORD not in file.read_text()
    rows = [line.split()[:-1] for line in access(file, "list").splitlines()[1:]]
    assert rows == [
        ["ridge", "camera", "key", "push", "ridge"],
        ["José", "O'Neil", "user", "operator"],
    ]


def test_mistakes_are_named_and_change_nothing(file):
    add_key(file, "dispatch", "viewer")
    before = file.read_bytes()
    mistakes = {
        "already exists": lambda: add_key(file, "Dispatch", "admin"),
        "a name is": lambda: add_key(file, "=cmd()", "admin"),
        "not `local`": lambda: add_key(file, "Local", "admin"),
        "needs --scope push": lambda: add_key(file, "new", "admin", "--camera", "ridge"),
        "at least 12": lambda: add_user(file, "new", "viewer", "short"),
        "no user or key": lambda: access(file, "revoke", "nobody"),
        "no user dispatch": lambda: access(file, "set-password", "dispatch", "--password-stdin"),
    }
    for cause, mistake in mistakes.items():
        with pytest.raises(InputError, match=cause):
            mistake()
    assert file.read_bytes() == before


def test_edits_at_once_lose_nothing(file):
    def add(number):
        with editing(file) as known:
            known.add(Credential(name=f"key {number}", kind="key", scopes=("push",)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    assert len(Credentials.read(file).credentials) == 12


def test_a_file_saved_on_windows_is_read_and_another_kind_of_file_is_refused(file):
    key = add_key(file, "dispatch", "viewer")
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert Gate(Settings(credentials_file=file)).identify(key).name == "dispatch"
    file.write_text("cameras: []")
    with pytest.raises(InputError, match="not a credentials file"):
        Gate(Settings(credentials_file=file))


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_any_address_but_loopback_needs_credentials(host, file):
    with pytest.raises(InputError, match="PLUMEWATCH_CREDENTIALS_FILE"):
        Gate(Settings(host=host))
    add_key(file, "dispatch", "viewer")
    assert Gate(Settings(host=host, credentials_file=file)).has_login


def test_the_commands_refuse_that_before_they_touch_anything(tmp_path):
    # No machine has this address, so even a broken check would not listen on it.
    for command in (["up"], ["serve", "quadtree"]):
        options = {"cwd": tmp_path, "timeout": 180, "text": True}
        words = [PLUMEWATCH, *command, "--host", "192.0.2.1"]
        result = subprocess.run(words, capture_output=True, **options)
        assert (result.returncode, "callers must log in" in result.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == []
