import pytest

from plumewatch.runtime.access import ROLES, SCOPES
from tests.access.people import add_key, add_user
from tests.stack.deployments import Plumewatch, write_site
from tests.stack.servers import certificate


@pytest.fixture
def file(tmp_path):
    return tmp_path / "credentials.json"


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    """`plumewatch up` with TLS, a user in each role and a key for each scope."""
    folder = tmp_path_factory.mktemp("secured")
    file = folder / "credentials.json"
    keys = {scope: add_key(file, f"{scope} key", scope) for scope in SCOPES}
    for role in ROLES:
        add_user(file, role, role)
    files = dict(zip(("TLS_CERT", "TLS_KEY"), certificate(folder), strict=True), CREDENTIALS=file)
    env = {f"PLUMEWATCH_{name}_FILE": str(path) for name, path in files.items()}
    env["PLUMEWATCH_LOG_LEVEL"] = "debug"
    place = {"latitude": 33.5, "longitude": -117, "azimuth_deg": 0, "fov_deg": 60}
    cameras = [{"name": name, "push": True, **place} for name in ("ridge", "valley")]
    site = write_site(folder, cameras)
    with Plumewatch(folder, "up", site, env=env, key=keys["admin"]) as process:
        process.keys, process.file = keys, file
        yield process
