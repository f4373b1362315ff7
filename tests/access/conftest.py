import pytest
import yaml

from plumewatch.runtime.access import ROLES, SCOPES
from tests.access.people import add_key, add_user
from tests.stack.deployments import Plumewatch
from tests.stack.processes import free_port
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
    # A camera and a receiver that are down, so that their URLs may be quoted in errors.
    down = f"127.0.0.1:{free_port()}"
    login = {"username": "viewer", "password_env": "CAMERA_PASSWORD"}
    cameras = [
        {"name": "ridge", "push": True},
        {"name": "down", "url": f"rtsp://{down}/a", **login},
    ]
    hook = {"name": "dispatch", "webhook_env": "HOOK", "secret_env": "HOOK_KEY"}
    secrets = {"CAMERA_PASSWORD": "camera-secret", "HOOK_KEY": "c2lnbmluZyBrZXkgb2YgMjQgYnl0ZXMh"}
    env |= secrets | {"HOOK": f"http://{down}/hook-secret"}
    site = folder / "site.yaml"
    site.write_text(yaml.safe_dump({"cameras": cameras, "notices": {"receivers": [hook]}}))
    with Plumewatch(folder, "up", site, env=env, key=keys["admin"]) as process:
        process.keys, process.secrets = keys, [*keys.values(), *secrets.values(), "hook-secret"]
        yield process
